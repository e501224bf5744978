package coverage

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"strings"
	"unicode"

	"github.com/sergi/go-diff/diffmatchpatch"

	"glider/verify"
)

// lineSet has a bit for each line's number.
type lineSet []byte

func (s lineSet) has(n int) bool { return n/8 < len(s) && s[n/8]&(1<<(n%8)) != 0 }

func (s lineSet) grown(size int) lineSet { return append(s, make(lineSet, max(0, size-len(s)))...) }

// with adds the lines from first to last, as append would.
func (s lineSet) with(first, last int) lineSet {
	s = s.grown(last/8 + 1)
	for n := first; n <= last; n++ {
		s[n/8] |= 1 << (n % 8)
	}
	return s
}

// union adds the other's lines, as append would.
func (s lineSet) union(other lineSet) lineSet {
	s = s.grown(len(other))
	for i, bits := range other {
		s[i] |= bits
	}
	return s
}

func (s lineSet) holds(other lineSet) bool {
	for i, bits := range other {
		if bits != 0 && (i >= len(s) || bits&^s[i] != 0) {
			return false
		}
	}
	return true
}

// codeLines leaves out blank lines, comments and lone brackets, which some tools count.
func codeLines(content string) (numbers []int) {
	for i, line := range strings.Split(content, "\n") {
		line = strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF"))
		isComment := strings.HasPrefix(line, "//") || strings.HasPrefix(line, "/*") ||
			strings.HasPrefix(line, "* ") || strings.HasPrefix(line, "# ")
		if !isComment && strings.ContainsFunc(line, isOfWord) {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

func isOfWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isGo(file verify.Path) bool { return path.Ext(string(file)) == ".go" }

// runnable returns the lines that a tool might list of a file that it has not seen.
func runnable(file verify.Path, content string) (lines lineSet) {
	if isGo(file) {
		return goFunctions(content)
	}
	// With no function and no call, it only declares things.
	if strings.HasSuffix(string(file), ".d.ts") || !strings.Contains(content, "(") {
		return nil
	}
	return lines.with(1, strings.Count(content, "\n")+1)
}

func goFunctions(content string) (lines lineSet) {
	positions := token.NewFileSet()
	parsed, err := parser.ParseFile(positions, "", content, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	lineOf := func(at token.Pos) int { return positions.PositionFor(at, false).Line }
	ast.Inspect(parsed, func(node ast.Node) bool {
		body, isBody := node.(*ast.BlockStmt)
		if isBody && len(body.List) > 0 {
			lines = lines.with(lineOf(body.Lbrace), lineOf(body.Rbrace))
		}
		return !isBody
	})
	return lines
}

// changedLines returns the lines of after that a diff from before adds. Line endings make no difference.
func changedLines(before, after string) (lines lineSet) {
	// go-diff compares characters, so each distinct line is given one.
	const pastSurrogates = 0xE000
	letters := map[string]rune{}
	spell := func(content string) (spelt []rune) {
		for line := range strings.Lines(content) {
			line = strings.TrimRight(line, "\r\n")
			if letters[line] == 0 {
				letters[line] = pastSurrogates + rune(len(letters))
			}
			spelt = append(spelt, letters[line])
		}
		return spelt
	}
	passed := 0
	for _, diff := range diffmatchpatch.New().DiffMainRunes(spell(before), spell(after), false) {
		count := len([]rune(diff.Text))
		if diff.Type == diffmatchpatch.DiffInsert {
			lines = lines.with(passed+1, passed+count)
		}
		if diff.Type != diffmatchpatch.DiffDelete {
			passed += count
		}
	}
	return lines
}
