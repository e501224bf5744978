package hosts

import (
	"slices"
	"strings"

	"glider/internal/lib/text"
)

// Registries are where each package manager fetches from unless it is set otherwise.
var Registries = []Destination{
	"registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "npm.jsr.io", "jsr.io", "nodejs.org",
	"proxy.golang.org", "sum.golang.org",
	"pypi.org", "files.pythonhosted.org", "conda.anaconda.org", "repo.anaconda.com",
	"index.crates.io", "static.crates.io", "static.rust-lang.org",
	"repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "plugins-artifacts.gradle.org",
	"services.gradle.org", "downloads.gradle.org", "maven.google.com", "dl.google.com",
	"rubygems.org", "index.rubygems.org", "api.nuget.org", "repo.packagist.org", "repo.hex.pm", "builds.hex.pm",
	"deno.land", "wrapdb.mesonbuild.com", "pub.dev", "cdn.cocoapods.org",
}

// Java's properties files put a backslash before the colon.
var anyURL = text.Pattern(`(?i)\b([a-z][a-z0-9]*)\\?://(?:[^\s/@"']*@)?([\w.-]+|\[[0-9a-f:]+\])(:\d+)?`)

// A comment, or the name of an XML schema, is no setting.
var notASetting = text.Pattern(`(?m)^\s*(#|;|// ).*$|(?s:<!--.*?-->)|(xmlns(:\w+)?|xsi:\w+)\s*=\s*"[^"]*"|"\$schema".*`)

// In returns the destination of every URL in a text, once each.
func In(settings string) []Destination { return find(settings, "") }

// OnTheWeb is In for http and https, by which packages and models are reached. A database's URL opens nothing.
func OnTheWeb(settings string) []Destination { return find(settings, "http") }

func find(settings, scheme string) []Destination {
	var found []Destination
	seen := map[string]bool{}
	for _, parts := range anyURL().FindAllStringSubmatch(notASetting().ReplaceAllString(settings, ""), -1) {
		address := strings.ToLower(parts[1]) + "://" + parts[2] + parts[3]
		if seen[address] || strings.HasPrefix(address, "file:") || !strings.HasPrefix(address, scheme) {
			continue
		}
		seen[address] = true
		if destination, err := Parse(address); err == nil && !slices.Contains(found, destination) {
			found = append(found, destination)
		}
	}
	return found
}

// A lockfile also has the home pages of its packages, and where to fund them.
var sourceLine = text.Pattern(`(?i)^\W*(resolved|resolution|tarball|registry|source|remote|url\s*=|sdist\s*=|` +
	`(extra-)?index-url|i )|registry[\w-]*\W*[=:]|^distributionUrl`)

// InLockfile is OnTheWeb for the lines of a project's file that say where packages come from.
func InLockfile(content string) []Destination {
	var sources strings.Builder
	last := ""
	for line := range strings.Lines(content) {
		before, after, hasURL := strings.Cut(line, "://")
		host, _, _ := strings.Cut(after, "/")
		// Thousands of lines in a row start alike.
		if start := before + host; hasURL && start != last {
			last = start
			if sourceLine().MatchString(line) {
				sources.WriteString(line + "\n")
			}
		}
	}
	return OnTheWeb(sources.String())
}
