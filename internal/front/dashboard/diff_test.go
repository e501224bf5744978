package dashboard

import (
	"slices"
	"testing"

	"glider/internal/engine/review"
	"glider/internal/front/dashboard/syntax"
)

func TestOverlay(t *testing.T) {
	words := []review.Span{{Text: `return "a `}, {Text: "b", Changed: true}, {Text: `"`}}
	keyword := syntax.Token{Text: "return", Class: syntax.Keyword}
	for name, test := range map[string]struct {
		tokens []syntax.Token
		want   []span
	}{
		"a changed word inside a token": {
			[]syntax.Token{keyword, {Text: " "}, {Text: `"a b"`, Class: syntax.String}},
			[]span{{"return", syntax.Keyword, false}, {" ", "", false}, {`"a `, syntax.String, false}, {"b", syntax.String, true}, {`"`, syntax.String, false}},
		},
		"a lexer that altered the text": {
			[]syntax.Token{keyword, {Text: "other", Class: syntax.String}},
			[]span{{"return", syntax.Keyword, false}, {` "a `, "", false}, {"b", "", true}, {`"`, "", false}},
		},
	} {
		if got := overlay(words, test.tokens); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
