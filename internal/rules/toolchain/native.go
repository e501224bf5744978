package toolchain

import (
	"slices"
	"strings"

	"glider/internal/lib/text"
)

// compilers are the words by which a Makefile builds C or C++ by itself.
var compilers = []string{"cc", "gcc", "cxx", "clang", "cflags", "cxxflags"}

// suggestNative picks one of CMake and Meson, since a project that has both builds the same tests with them.
func suggestNative(t tree) Suggestion {
	if suggestion := suggestCMake(t); len(suggestion.Checks) > 0 {
		return suggestion
	}
	return suggestMeson(t)
}

var (
	cmakeProject = text.Pattern(`(?im)^\s*project\s*\(`)
	cmakeTests   = text.Pattern(`(?im)^\s*(enable_testing\s*\(|include\s*\(\s*CTest\s*\))`)
	cmakeOption  = text.Pattern(`(?im)^\s*option\s*\(\s*(\w+)\s+"[^"]*"\s*(\w*)`)
	// testSwitch is an option for a project's plain tests, and not for those that need a GPU or a network.
	testSwitch = text.Pattern(`(?i)^([a-z\d]+[_-]|([\w-]+[_-])?(build|enable|with)[_-]?)?(unit[_-]?)?test(s|ing)?$`)
	offSwitch  = text.Pattern(`(?i)(^|[_-])(no|disable|skip|without|install)[_-]`)
)

func switchesTestsOn(option string) bool {
	return testSwitch().MatchString(option) && !offSwitch().MatchString(option)
}

func suggestCMake(t tree) Suggestion {
	top := t.read("CMakeLists.txt")
	if !cmakeProject().MatchString(top) {
		return Suggestion{}
	}
	lists := top + "\n" + t.readAll("cmake/*.cmake")
	build, prepare := t.outputFolder("build")
	// ctest sees only the tests below the folder that enables them.
	tested := build
	if !cmakeTests().MatchString(lists) {
		below := t.glob("test/CMakeLists.txt", "tests/CMakeLists.txt")
		if len(below) == 0 || !cmakeTests().MatchString(t.read(below[0])) {
			return Suggestion{}
		}
		tested += "/" + strings.TrimSuffix(below[0], "/CMakeLists.txt")
	}
	var switches []string
	for _, option := range cmakeOption().FindAllStringSubmatch(lists, -1) {
		if switchesTestsOn(option[1]) && !strings.EqualFold(option[2], "ON") {
			switches = append(switches, "-D"+option[1]+"=ON")
		}
	}
	run := prepare + command("cmake -S . -B "+build, slices.Compact(switches)...) +
		" && cmake --build " + build + " --parallel 4" +
		" && ctest --test-dir " + tested + " --output-on-failure --no-tests=error"
	return Suggestion{Name: "CMake", Checks: []Check{{Run: run}}}
}

var (
	mesonProject = text.Pattern(`(?m)^\s*project\s*\(`)
	mesonTest    = text.Pattern(`(?m)^\s*test\s*\(`)
	mesonOption  = text.Pattern(`(?m)^\s*option\s*\(\s*'([\w-]+)'([^)]*)`)
	mesonOff     = text.Pattern(`value\s*:\s*'?(false|disabled)`)
)

func suggestMeson(t tree) Suggestion {
	builds := t.readAll("meson.build", "*/meson.build", "*/*/meson.build")
	if !mesonProject().MatchString(t.read("meson.build")) || !mesonTest().MatchString(builds) {
		return Suggestion{}
	}
	opposite := map[string]string{"false": "true", "disabled": "enabled"}
	var switches []string
	for _, option := range mesonOption().FindAllStringSubmatch(t.readAll("meson.options", "meson_options.txt"), -1) {
		if off := mesonOff().FindStringSubmatch(option[2]); off != nil && switchesTestsOn(option[1]) {
			switches = append(switches, "-D"+option[1]+"="+opposite[off[1]])
		}
	}
	// Meson itself tells git to ignore the folder.
	run := command("meson setup "+buildFolder, switches...) + " && meson test -C " + buildFolder + " --print-errorlogs"
	return Suggestion{Name: "Meson", Checks: []Check{{Run: run, Report: buildFolder + "/meson-logs/testlog.junit.xml"}}}
}
