package checks

import "testing"

func TestReadsHistory(t *testing.T) {
	for definition, want := range map[string]bool{
		"git show -s HEAD~1": true, "git cat-file -p HEAD^": true, "below=@~2": true, "git log --format=%s": true,
		"git -C a log -n 10": true, "git log -1 --skip=1": true, "sh -c 'git rev-list HEAD'": true,
		"npx commitlint --last": true, "cz check": true,

		"git describe --always": false, "git log -1 --format=%H": false, "git log -n 1": false,
		"git rev-list --count HEAD": false, "git rev-parse HEAD^{tree}": false, "echo git log": false,
		"npx tool@^1.2": false, "go test ./...": false,
	} {
		if readsHistory(definition) != want {
			t.Errorf("readsHistory(%q) is not %v", definition, want)
		}
	}
}
