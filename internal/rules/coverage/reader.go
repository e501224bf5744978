package coverage

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"glider/internal/lib/text"
	"glider/verify"
)

// Largest is the limit on the size of one check's reports together.
const Largest = 256 << 20

const (
	// longestPart is the limit on a line of a report, and on a tag or a text in XML.
	longestPart = 1 << 20
	// mostLines is the limit on the lines of all the files that the reports are about. Each takes two bits.
	mostLines = 100_000_000
)

var (
	errFormat   = errors.New("it is not LCOV, Cobertura, JaCoCo or a Go profile")
	errTooLarge = errors.New("the check's reports are over the limit of " + text.Size(Largest))
	errTooLong  = errors.New("it has a line or a tag of over " + text.Size(longestPart))
	errTooMany  = fmt.Errorf("it is about more than %d lines", mostLines)
)

// Reader reads the reports of one run of a check.
type Reader struct {
	tree    Tree
	dir     verify.Path
	roots   []string
	byBase  map[string][]verify.Path
	modules func() map[verify.Path]string

	coverage *Coverage
	// size is the bytes that have been read, marked the lines that they named, and held those that have a bit.
	size, marked, held int64
	isMatched          bool
}

// NewReader is for a check that ran in dir, with the tree checked out at a place that has those absolute names.
func NewReader(tree Tree, dir verify.Path, roots ...string) *Reader {
	r := &Reader{tree: tree, dir: verify.Path(path.Clean(string(dir))), roots: roots, coverage: newCoverage()}
	r.modules = sync.OnceValue(func() map[verify.Path]string { return Modules(tree) })
	r.byBase = map[string][]verify.Path{}
	for _, file := range tree.Paths() {
		name := path.Base(string(file))
		r.byBase[name] = append(r.byBase[name], file)
	}
	return r
}

// Coverage returns what has been read, or nil if that is about no file of the tree. It is of no use after an error.
func (r *Reader) Coverage() *Coverage {
	if !r.isMatched {
		return nil
	}
	return r.coverage
}

// Add reads a report of that size as a stream. report is its place in the tree.
func (r *Reader) Add(report verify.Path, content io.Reader, size int64) error {
	r.size += size
	if r.size > Largest {
		return errTooLarge
	}
	decoded := bufio.NewReader(transform.NewReader(io.LimitReader(content, size), unicode.BOMOverride(transform.Nop)))
	head, _ := decoded.Peek(512) // a later read gives the error again
	entries := &entries{names: names{Reader: r, report: report}}
	switch head = bytes.ToLower(bytes.TrimSpace(head)); {
	case bytes.HasPrefix(head, []byte("<")):
		return entries.readXML(decoded)
	case bytes.HasPrefix(head, []byte("mode:")):
		return entries.readGo(decoded)
	}
	return entries.readLCOV(decoded)
}

// entries takes in what one report says.
type entries struct {
	names

	// file is what the lines that come next are of. It is "" unless that is exactly one file of the tree.
	file verify.Path
}

// open starts on a file, given how to find what its name may stand for.
func (e *entries) open(name string, find func(string) []verify.Path) {
	name = path.Clean(strings.ReplaceAll(strings.TrimSpace(name), `\`, "/"))
	found := find(name)
	e.file = ""
	switch len(found) {
	case 0:
		found = e.alike(name)
	case 1:
		e.file = found[0]
		e.isMatched = true
	}
	// A file that may be meant is not one that the report leaves out.
	for _, file := range found {
		e.coverage.ran[file] = e.coverage.ran[file].grown(0)
	}
}

// watch notes that the tool would have listed others like the open file, below a folder, had a test loaded them.
func (e *entries) watch(folder verify.Path) {
	if e.file != "" {
		e.coverage.watched[area{folder, path.Ext(string(e.file))}] = true
	}
}

func (e *entries) mark(first, last int, ran bool) error {
	if e.file == "" || first < 1 || last < first {
		return nil
	}
	if last > mostLines {
		return errTooMany
	}
	c := e.coverage
	e.marked += int64(last - first)
	e.held += int64(max(0, last-8*len(c.listed[e.file])))
	if e.held > mostLines || e.marked > Largest {
		return errTooMany
	}
	c.listed[e.file] = c.listed[e.file].with(first, last)
	if ran {
		c.ran[e.file] = c.ran[e.file].with(first, last)
	}
	return nil
}
