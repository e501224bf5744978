package testdiff

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"glider/internal/lib/text"
	"glider/verify"
)

// wholeFile reads all of a file but its comments and layout.
func wholeFile(file verify.Path, content string) []string {
	settings, ok := structured(file, content)
	lang := languageOf(file)
	switch {
	case ok:
		return settings
	case lang != nil:
		return lines(lang.read(content).plain)
	case strings.HasPrefix(path.Ext(string(file)), ".json"):
		return lines(javascript.read(content).plain)
	}
	return lines(shellScript.read(content).plain)
}

// structured returns "key.subkey = value" for each value of a data file.
func structured(file verify.Path, content string) ([]string, bool) {
	var data map[string]any
	var err error
	switch path.Ext(string(file)) {
	case ".json":
		err = json.Unmarshal([]byte(content), &data)
	case ".toml", "":
		err = toml.Unmarshal([]byte(content), &data)
	case ".yml", ".yaml":
		err = yaml.Unmarshal([]byte(content), &data)
	case ".ini", ".cfg":
		data = parseINI(content)
	default:
		return nil, false
	}
	return flatten("", data), err == nil
}

func flatten(key string, value any) (settings []string) {
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			settings = append(settings, flatten(strings.TrimPrefix(key+"."+name, "."), value[name])...)
		}
	case []any:
		for _, item := range value {
			settings = append(settings, flatten(key, item)...)
		}
	default:
		settings = append(settings, key+" = "+strings.Join(strings.Fields(fmt.Sprint(value)), " "))
	}
	return settings
}

func parseINI(content string) map[string]any {
	data := map[string]any{}
	section, key := "", ""
	for line := range strings.Lines(content) {
		trimmed := strings.TrimSpace(line)
		switch {
		case trimmed == "" || trimmed[0] == '#' || trimmed[0] == ';':
		case line[0] == '[':
			section, key = strings.Trim(trimmed, "[]"), ""
		case key != "" && (line[0] == ' ' || line[0] == '\t'):
			data[key] = fmt.Sprint(data[key], " ", trimmed)
		default:
			name, value, _ := strings.Cut(trimmed, "=")
			key = section + "." + strings.TrimSpace(name)
			data[key] = value
		}
	}
	return data
}

// These come with new tests or new versions, and choose nothing.
var harmlessSetting = text.Pattern(`^\S*\.(markers|minversion|log_\w+|console_output_style|cache_dir) =`)

// keys reads the settings under some keys of a data file.
func keys(expression string) reader {
	wanted := text.Pattern(`^(` + expression + `)(\.| =)`)
	return func(file verify.Path, content string) []string {
		settings, _ := structured(file, content)
		return slices.DeleteFunc(settings, func(s string) bool {
			return !wanted().MatchString(s) || harmlessSetting().MatchString(s)
		})
	}
}

var xmlComment = text.Pattern(`(?s)<!--.*?-->`)

// matching reads the lines that match.
func matching(expression string) reader {
	wanted := text.Pattern(expression)
	return func(_ verify.Path, content string) []string {
		return slices.DeleteFunc(lines(xmlComment().ReplaceAllString(content, "")), func(line string) bool {
			return line[0] == '#' || !wanted().MatchString(line)
		})
	}
}

// sections reads the blocks of a program that start with a match, which ends at their opening brace.
func sections(expression string) reader {
	start := text.Pattern(expression)
	return func(file verify.Path, content string) (settings []string) {
		c := languageOf(file).read(content)
		for _, at := range start().FindAllStringIndex(c.plain, -1) {
			settings = append(settings, lines(c.plain[at[1]:max(at[1], closing(c.bare, at[1]-1)-1)])...)
		}
		return settings
	}
}

var (
	mavenPlugin   = text.Pattern(`(?s)<plugin>.*?</plugin>`)
	mavenElement  = text.Pattern(`<([\w.]+)>([^<]*)</`)
	mavenUnneeded = text.Pattern(`(?s)<dependencies>.*?</dependencies>|<(version|groupId|artifactId)>[^<]*</\w+>`)
	mavenProperty = text.Pattern(`^(skip(Tests|ITs)|maven\.test\.\w+(\.\w+)?|testFailureIgnore|test|(excludedG|g)roups|` +
		`testSourceDirectory|surefire\.(exclude|include|skip)\w*)$`)
)

func mavenSettings(_ verify.Path, content string) (settings []string) {
	content = xmlComment().ReplaceAllString(content, "")
	add := func(xml string, wanted func(string) bool) {
		for _, element := range mavenElement().FindAllStringSubmatch(xml, -1) {
			if wanted(element[1]) {
				settings = append(settings, element[1]+" = "+strings.TrimSpace(element[2]))
			}
		}
	}
	for _, plugin := range mavenPlugin().FindAllString(content, -1) {
		if strings.Contains(plugin, "maven-surefire-plugin") || strings.Contains(plugin, "maven-failsafe-plugin") {
			add(mavenUnneeded().ReplaceAllString(plugin, ""), func(string) bool { return true })
		}
	}
	add(mavenPlugin().ReplaceAllString(content, ""), mavenProperty().MatchString)
	return settings
}

var (
	gradleBlocks = sections(`(\btest|\b(named|getByName|withType)\b[^{\n]*\b[tT]est\b[^{\n]*)\s*\{`)
	gradleLines  = matching(`\btest\.(enabled|onlyIf|exclude|include|ignoreFailures|filter)|\bexcludedTaskNames\b`)
)

func gradleSettings(file verify.Path, content string) []string {
	return append(gradleBlocks(file, content), gradleLines(file, java.read(content).plain)...)
}
