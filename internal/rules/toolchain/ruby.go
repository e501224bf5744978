package toolchain

import (
	"strings"

	"glider/internal/lib/text"
)

// The user's gems may be enough. They cannot be added to, so otherwise the bundle goes into the worktree.
const (
	bundleInstall = "bundle check || (bundle config set --local path .bundle/gems && bundle install)"
	// With no lockfile, that check would look for newer gems than the installed ones.
	bundleLock = "bundle lock --local; "
)

var (
	rakeTestTask = text.Pattern(`(?m)^[^#\n]*(TestTask\.(new|create)[ (]*(do\b|\{|$|[:"']test\b)|\btask[ (]+[:"']?test\b|` +
		`Hoe\.spec)`)
	rakeGem = text.Pattern(`["' ]rake["' ]`)
)

func suggestRuby(t tree) Suggestion {
	if !t.has("Gemfile", "Rakefile", "rakefile") && len(t.glob("*.gemspec")) == 0 {
		return Suggestion{}
	}
	suggestion, inBundle := Suggestion{Name: "Ruby"}, ""
	if t.has("Gemfile") {
		suggestion.Setup, inBundle = []string{bundleInstall}, "bundle exec "
		if !t.has("Gemfile.lock") {
			suggestion.Setup = []string{bundleLock + bundleInstall}
		}
	}
	if t.sub("spec").hasAnywhere("*_spec.rb") && usesRSpec(t) {
		suggestion.Checks = append(suggestion.Checks, Check{Run: inBundle + "rspec"})
	}
	if run := rubyTests(t, inBundle, len(suggestion.Checks) > 0); run != "" {
		suggestion.Checks = append(suggestion.Checks, Check{Run: run})
	}
	return suggestion
}

func usesRSpec(t tree) bool {
	return t.has(".rspec") || strings.Contains(t.readAll("Gemfile*", "*.gemspec", "[Rr]akefile"), "rspec")
}

// rubyTests returns the command for minitest or test-unit, which name each test only when they are verbose.
func rubyTests(t tree, inBundle string, hasRSpec bool) string {
	hasTests := t.sub("test").hasAnywhere("test_*.rb", "*_test.rb")
	hasRake := inBundle == "" || rakeGem().MatchString(t.readAll("Gemfile*", "*.gemspec"))
	switch {
	case !hasTests && (hasRSpec || !t.hasAnywhere("test_*.rb", "*_test.rb", "*_spec.rb", "spec_*.rb")):
		return ""
	case t.has("bin/rails") && t.has("config/application.rb"):
		return inBundle + "rails test --verbose"
	case hasRake && rakeTestTask().MatchString(t.readAll("[Rr]akefile", "rakelib/*.rake")):
		return inBundle + "rake test TESTOPTS=-v"
	case hasTests:
		return inBundle + `ruby -Ilib -Itest -e 'Dir["./test/**/{test_*,*_test}.rb"].sort.each { |f| require f }' -- -v`
	}
	return ""
}
