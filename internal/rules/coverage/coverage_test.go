package coverage

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"glider/verify"
)

type files map[verify.Path]string

func (f files) Paths() []verify.Path { return slices.Sorted(maps.Keys(f)) }

func (f files) Read(file verify.Path) (string, bool) {
	content, found := f[file]
	return content, found
}

const threeLines = "a()\nb()\nc()\n"

// shop is the sources from which the real tools made the reports in testdata.
var shop = files{
	"go.mod":         "module example.com/shop\n",
	"cmd/main.go":    "package main\n\nfunc main() {\n\tprintln(1)\n}\n",
	"price/total.go": "package price\n\nfunc Total(n int) int {\n\tif n < 0 {\n\t\treturn 0\n\t}\n\treturn n * 2\n}\n",
	"src/total.js":   "exports.total = function (n) {\n  if (n < 0) {\n    return 0;\n  }\n  return n * 2;\n};\n",

	"src/shop/total.py": "def total(n):\n    if n < 0:\n        return 0\n    return n * 2\n",
	"src/main/java/com/shop/Total.java": "package com.shop;\n\npublic class Total {\n  public static int of(int n) {\n" +
		"    if (n < 0) {\n      return 0;\n    }\n    return n * 2;\n  }\n}\n",
}

func read(t *testing.T, tree files, dir, report verify.Path, content string) *Coverage {
	t.Helper()
	reader := NewReader(tree, dir, "/worktree")
	if err := reader.Add(report, strings.NewReader(content), int64(len(content))); err != nil {
		t.Fatal(err)
	}
	return reader.Coverage()
}

// untested takes every file for a new one.
func untested(c *Coverage, tree files) string {
	if c == nil {
		return "unknown"
	}
	var all []string
	for _, file := range tree.Paths() {
		if lines := c.Untested(file, "", tree[file]); len(lines) > 0 {
			all = append(all, fmt.Sprint(file, lines))
		}
	}
	return strings.Join(all, " ")
}

func TestReportsOfRealTools(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	for sample, want := range map[string]string{
		"go.out":          "cmd/main.go[3 4] price/total.go[5]",
		"jest.info":       "src/total.js[3]",
		"node.info":       "src/total.js[3]",
		"pytest-cov.info": "src/shop/total.py[3]",
		"pytest-cov.xml":  "src/shop/total.py[3]",
		"jacoco.xml":      "src/main/java/com/shop/Total.java[3 6]",
	} {
		content, err := os.ReadFile("testdata/" + sample)
		if err != nil {
			t.Fatal(err)
		}
		wide, _ := utf16.NewEncoder().String(string(content))
		for way, saved := range map[string]string{
			"plain": string(content), "UTF-16": wide,
			"BOM, spaces and CRLF": "\uFEFF" + strings.ReplaceAll(string(content), "\n", " \r\n\r\n "),
		} {
			if got := untested(read(t, shop, "", "out/report", saved), shop); got != want {
				t.Errorf("%s, %s: got %q, want %q", sample, way, got, want)
			}
		}
	}
}

func lcov(name string, counts ...int) string {
	record := "SF:" + name + "\n"
	for i, count := range counts {
		record += fmt.Sprintf("DA:%d,%d\n", i+1, count)
	}
	return record + "end_of_record\n"
}

func TestNames(t *testing.T) {
	const jacoco = `<report><package name="p"><sourcefile name="A.java"><line nr="2" ci="0"/></sourcefile></package></report>`
	const cobertura = `<coverage><sources><source>a</source><source>/worktree/b</source></sources>` +
		`<class filename="x.py"><line number="2" hits="0"/></class></coverage>`
	for name, c := range map[string]struct {
		files         string
		dir, report   verify.Path
		content, want string
	}{
		"absolute":             {"a/x.js", "", "r", lcov("/worktree/a/x.js", 1, 0), "a/x.js[2]"},
		"in another checkout":  {"a/x.js", "", "r", lcov("/other/a/x.js", 1, 0), "unknown"},
		"from the check":       {"a/x.js", "a", "r", lcov(`.\x.js`, 1, 0), "a/x.js[2]"},
		"from a workspace":     {"a/x.js", "", "a/coverage/r", lcov("x.js", 1, 0), "a/x.js[2]"},
		"from either":          {"a/x.js x.js y.js", "", "a/r", lcov("x.js", 1, 0) + lcov("y.js", 0), "y.js[1]"},
		"from nobody knows":    {"a/x.js y.js", "", "r", lcov("x.js", 1, 0) + lcov("y.js", 1), ""},
		"in one source":        {"b/x.py", "", "r", cobertura, "b/x.py[2]"},
		"in two sources":       {"a/x.py b/x.py", "", "r", cobertura, "unknown"},
		"a class of a module":  {"a/src/p/A.java b/src/p/A.java", "", "b/target/r", jacoco, "b/src/p/A.java[2]"},
		"a class of two":       {"a/src/p/A.java b/src/p/A.java", "", "target/r", jacoco, "unknown"},
		"part of a package":    {"src/top/A.java", "", "r", jacoco, "unknown"},
		"a file nobody loaded": {"a/x.js a/y.js a/z.py b/y.js", "a", "r", lcov("x.js", 1), "a/y.js[1 2 3]"},
	} {
		tree := files{}
		for file := range strings.FieldsSeq(c.files) {
			tree[verify.Path(file)] = threeLines
		}
		if got := untested(read(t, tree, c.dir, c.report, c.content), tree); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOfAGoFileThatIsLeftOutOnlyFunctionsCount(t *testing.T) {
	tree := files{
		"m/go.mod": "module a.b/m/v2", "m/a.go": "", "m/types.go": "package m\n\nvar (\n\tA = f()\n)\n",
		"m/a_plan9.go": "package m\n\nimport \"os\"\n\nfunc f() {\n\t// why\n\tos.Exit(1)\n}\n",
		"other/go.mod": "module other", "other/a.go": shop["cmd/main.go"],
	}
	got := untested(read(t, tree, "", "r", "mode: set\na.b/m/v2/a.go:1.1,1.2 1 1\n"), tree)
	if want := "m/a_plan9.go[5 7]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyChangedLinesThatNoCheckRanAreUntested(t *testing.T) {
	tree := files{"x.js": "a()\r\nnew()\r\nb()\r\nnewer()\r\n"}
	sum := Sum(read(t, tree, "", "r", lcov("x.js", 0, 0, 0, 0)), nil, read(t, tree, "", "r", lcov("x.js", 0, 7, 0, 0)))
	if got := sum.Untested("x.js", "gone()\na()\nb()", tree["x.js"]); !slices.Equal(got, []int{4}) {
		t.Errorf("got %v, want line 4", got)
	}
}

func TestAStartIsComparedAfterItWasStored(t *testing.T) {
	tree := files{"same.js": threeLines, "more.js": threeLines, "loaded.js": threeLines, "unmeasured.go": threeLines}
	stored, err := json.Marshal(read(t, tree, "", "r", lcov("same.js", 1)+lcov("more.js", 1, 0, 0)))
	var start *Coverage
	if err != nil || json.Unmarshal(stored, &start) != nil {
		t.Fatalf("%s did not come back: %v", stored, err)
	}
	now := read(t, tree, "", "r", lcov("same.js", 1)+lcov("more.js", 1, 0, 1)+lcov("loaded.js", 1)+lcov("unmeasured.go", 1))
	got := ""
	for _, file := range now.NewlyRan(Sum(start)) {
		got += fmt.Sprint(file, now.NewLines(start, file, tree[file]))
	}
	if want := "loaded.js[1]more.js[3]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBadReports(t *testing.T) {
	for content, want := range map[string]string{
		"":                                      "not LCOV",
		`{"total": 1}`:                          "not LCOV",
		"<testsuite/>":                          "not LCOV",
		"<!-- -->":                              "not LCOV",
		"<coverage><project/></coverage>":       "not LCOV",
		"<coverage><class>":                     "unexpected EOF",
		strings.Repeat("<report>", 200):         "not LCOV",
		"SF:x.js\nDA:1,1\n":                     "middle of a record",
		"SF:x.js\nDA:1\n":                       "line 2: a line's number",
		"mode: set\nx.js:1.1,2":                 "line 2: a line's number",
		"SF:x.js\nDA:999999999999,1\n":          "more than",
		strings.Repeat("a", 2<<20):              "a line or a tag",
		"<report " + strings.Repeat("a", 2<<20): "a line or a tag",
	} {
		err := NewReader(files{"x.js": ""}, "").Add("r", strings.NewReader(content), int64(len(content)))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", content, err, want)
		}
	}
	var unread io.Reader
	if err := NewReader(files{}, "").Add("r", unread, Largest+1); err == nil {
		t.Error("a report over the limit was not refused")
	}
}

func TestGoPackages(t *testing.T) {
	tree := files{"go.mod": "module m", "sub/go.mod": "module s", "testdata/go.mod": "module t", "a.go": ""}
	changed := []verify.Path{"a.go", "p1/a_test.go", "p2/README.md", "sub/a.go", "sub/b/a.go", "testdata/a.go"}
	if got := fmt.Sprint(GoPackages(tree, changed)); got != "[m/... s/...]" {
		t.Errorf("a small project has %s measured", got)
	}
	for n := range mostPackages {
		tree[verify.Path(fmt.Sprintf("p%d/a.go", n))] = ""
	}
	if got := fmt.Sprint(GoPackages(tree, changed)); got != "[m m/p1 s s/b]" {
		t.Errorf("a large project has %s measured", got)
	}
}
