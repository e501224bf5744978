package toolchain

import "encoding/json"

type composerJSON struct {
	RequireDev map[string]string `json:"require-dev"`
	Scripts    struct {
		Test json.RawMessage `json:"test"`
	} `json:"scripts"`
}

func suggestPHP(t tree) Suggestion {
	if !t.has("composer.json") {
		return Suggestion{}
	}
	var manifest composerJSON
	_ = json.Unmarshal([]byte(t.read("composer.json")), &manifest)
	install := "composer install --no-interaction"
	if !t.has("composer.lock") {
		install += " && rm -f composer.lock"
	}
	return Suggestion{Name: "PHP", Setup: []string{install}, Checks: phpChecks(t, manifest)}
}

func phpChecks(t tree, manifest composerJSON) []Check {
	hasSettings := t.has("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")
	var runner string
	switch {
	case manifest.RequireDev["pestphp/pest"] != "":
		runner = "vendor/bin/pest"
	case manifest.RequireDev["phpunit/phpunit"] != "" && (hasSettings || t.sub("tests").hasAnywhere("*Test.php")):
		runner = "vendor/bin/phpunit"
	case manifest.Scripts.Test != nil:
		return []Check{{Run: "composer test"}}
	case hasSettings:
		// Another package may bring it, or it is installed for all projects.
		runner = `PATH="vendor/bin:$PATH" phpunit`
	default:
		return nil
	}
	folder, prepare := t.outputFolder("vendor")
	report := folder + "/junit.xml"
	run := prepare + runner + " --log-junit " + report
	if !hasSettings {
		run += " tests"
	}
	return []Check{{Run: run, Report: report}}
}
