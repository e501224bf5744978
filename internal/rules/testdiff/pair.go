package testdiff

import (
	"slices"
	"strings"

	"glider/internal/lib/text"
)

// pair is a test of the start, and what became of it.
type pair struct {
	before, after *test // after is nil if it is gone
	merged        bool  // it became part of a test that has another origin too
}

// pairing accounts for every test in the files that a change touches.
type pairing struct {
	change Change
	pairs  []*pair
	after  []*test
	origin map[*test]*test // for each test in after that is not new
}

func pairTests(c Change) *pairing {
	p := &pairing{change: c, origin: map[*test]*test{}}
	for _, file := range c.Changed {
		if !c.Layout.mayRead(file) {
			continue
		}
		for _, t := range readTests(c.Before, file) {
			p.pairs = append(p.pairs, &pair{before: t})
		}
		p.after = append(p.after, readTests(c.After, file)...)
	}
	// The surest signs come first, so that a test is not taken for its neighbour.
	p.match(func(t *test) string { return string(t.file) + "\n" + t.fullName() + "\n" + t.squeezed })
	p.match(func(t *test) string { return t.name + "\n" + t.squeezed })
	p.match(func(t *test) string { return string(t.file) + "\n" + t.fullName() })
	p.match(func(t *test) string { return t.squeezed })
	p.matchCopies()
	p.matchRewritten()
	return p
}

func (p *pairing) match(key func(*test) string) {
	free := map[string][]*test{}
	for _, t := range p.added() {
		free[key(t)] = append(free[key(t)], t)
	}
	for _, pair := range p.pairs {
		if pair.after != nil {
			continue
		}
		k := key(pair.before)
		if len(free[k]) > 0 {
			p.link(pair, free[k][0])
			free[k] = free[k][1:]
		}
	}
}

// matchCopies lets one of two identical tests go. In another group or file, the same text may test something else.
func (p *pairing) matchCopies() {
	for _, pair := range p.pairs {
		if pair.after != nil {
			continue
		}
		at := slices.IndexFunc(p.after, pair.before.isCopy)
		if at >= 0 {
			p.link(pair, p.after[at])
		}
	}
}

func (t *test) isCopy(other *test) bool {
	return t.body.plain == other.body.plain && t.file == other.file && slices.Equal(t.scope, other.scope) &&
		strings.TrimSpace(t.unnamedHead()) == strings.TrimSpace(other.unnamedHead())
}

func (t *test) unnamedHead() string { return strings.Replace(t.head, t.name, "", 1) }

func (p *pairing) link(pair *pair, after *test) {
	pair.after, pair.merged = after, p.origin[after] != nil
	if !pair.merged {
		p.origin[after] = pair.before
	}
}

// added returns the tests that have no origin.
func (p *pairing) added() []*test {
	return slices.DeleteFunc(slices.Clone(p.after), func(t *test) bool { return p.origin[t] != nil })
}

// touched returns the tests that are new or edited.
func (p *pairing) touched() []*test {
	return slices.DeleteFunc(slices.Clone(p.after), func(t *test) bool {
		origin := p.origin[t]
		return origin != nil && origin.squeezed == t.squeezed && squeeze(origin.head) == squeeze(t.head)
	})
}

// How much of a test's words another must have, to be taken for it.
const (
	likeWithSameName = 0.4
	likeWithNewName  = 0.7
)

// matchRewritten follows tests that were edited as well as moved, renamed or merged.
func (p *pairing) matchRewritten() {
	if !slices.ContainsFunc(p.pairs, func(pair *pair) bool { return pair.after == nil }) {
		return
	}
	words := newVocabulary(p.pairs)
	candidates := p.touched()
	for _, pair := range p.pairs {
		if pair.after != nil {
			continue
		}
		var best *test
		bestMargin := 0.0
		for _, candidate := range candidates {
			margin := p.margin(words, pair.before, candidate)
			if margin > bestMargin {
				best, bestMargin = candidate, margin
			}
		}
		if best != nil {
			p.link(pair, best)
		}
	}
}

// margin is above 0 if candidate may be what became of lost.
func (p *pairing) margin(words *vocabulary, lost, candidate *test) float64 {
	// A file whose last test is no longer a test looks like a script with the same words.
	if lost.lang != candidate.lang || candidate.name == "" && lost.name != "" {
		return 0
	}
	share, origin := words.share(lost, candidate), p.origin[candidate]
	switch {
	case origin == nil && sameName(lost.name, candidate.name):
		return 2 * (share - likeWithSameName)
	case origin == nil:
		return share - likeWithNewName
	case share <= words.share(lost, origin):
		return 0 // it was as like the lost test before, so it took nothing over
	}
	return (share - (1+likeWithNewName)/2) / 2
}

func sameName(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(a, "_", ""), strings.ReplaceAll(b, "_", ""))
}

// vocabulary weighs the words of tests. A word that many tests of a file have says little about any of them.
type vocabulary struct {
	of    map[*test]map[string]bool
	users map[string]int // by file and word
}

var commonWord = text.Pattern(`^(assert.*|expect|to[A-Z].*|self|t|T|testing|func|function|def|var|let|const|async|await|` +
	`if|return|err|nil|Errorf?|Fatalf?|equal|strictEqual|done|new)$`)

func newVocabulary(pairs []*pair) *vocabulary {
	v := &vocabulary{of: map[*test]map[string]bool{}, users: map[string]int{}}
	for _, pair := range pairs {
		for w := range v.words(pair.before) {
			v.users[string(pair.before.file)+"\n"+w]++
		}
	}
	return v
}

func (v *vocabulary) words(t *test) map[string]bool {
	if v.of[t] != nil {
		return v.of[t]
	}
	v.of[t] = map[string]bool{}
	// The head has the cases of a parametrised test.
	for _, w := range word().FindAllString(t.unnamedHead()+" "+t.body.plain, -1) {
		if !commonWord().MatchString(w) && !headWord().MatchString(w) {
			v.of[t][w] = true
		}
	}
	return v.of[t]
}

var headWord = text.Pattern(`^(it|test|Test|fn|fun|void|public|Run|pytest|mark)$`)

// share is the part of the words of one test, by weight, that another has.
func (v *vocabulary) share(of, in *test) float64 {
	var kept, all float64
	others := v.words(in)
	for w := range v.words(of) {
		// Whole numbers add up the same in any order.
		weight := float64(1 + 1000/max(1, v.users[string(of.file)+"\n"+w]))
		all += weight
		if others[w] {
			kept += weight
		}
	}
	return kept / max(all, 1)
}
