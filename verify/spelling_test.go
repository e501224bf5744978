package verify

import (
	"slices"
	"testing"
)

func TestNamesMatchInEitherUnicodeSpelling(t *testing.T) {
	spellings := []Path{"caf\u00e9", "cafe\u0301"}
	for _, typed := range spellings {
		entry := Pattern(typed)
		for _, onDisk := range spellings {
			file := onDisk + "/menu"
			for _, c := range []struct {
				scope Scope
				want  []Violation
			}{
				{Scope{Allowed: []Pattern{entry}}, nil},
				{Scope{Allowed: []Pattern{"cafe"}}, []Violation{{file, OutsideScope}}},
				{Scope{Allowed: []Pattern{Everything}, Denied: []Pattern{entry}}, []Violation{{file, DeniedPath}}},
				{Scope{Allowed: []Pattern{Everything}, Denied: []Pattern{"CAF" + entry[3:]}}, []Violation{{file, DeniedPath}}},
				{Scope{Allowed: []Pattern{Everything}, Protected: []Pattern{entry}}, []Violation{{file, ProtectedPath}}},
			} {
				got := c.scope.Judge([]Change{{Path: file, After: File}}, nil)
				if !slices.Equal(got, c.want) {
					t.Errorf("%+q under %+v: got %+q, want %+q", file, c.scope, got, c.want)
				}
			}
			if !typed.Overlaps(file) {
				t.Errorf("%+q does not overlap %+q", typed, file)
			}
			if !escapes("link", map[Path]string{"link": string(typed) + "/..", onDisk: "."}) {
				t.Errorf("a link through %+q, which is %+q in the tree, was not followed", typed, onDisk)
			}
		}
	}
}
