package durable

import (
	"os"
	"path/filepath"
	"testing"
)

func TestALinkerCopiesAFileOfManyNamesOnce(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	var linker Linker
	for _, err := range []error{
		Write(at("first"), []byte("first")), Write(at("other"), []byte("other")),
		linker.Add(at("first"), at("second")),
		linker.addCopy(at("first"), at("copy")), linker.addCopy(at("second"), at("again")),
		linker.Add(at("other"), at("copy")), new(Linker).addCopy(at("other"), at("copy")),
		linker.Replace(at("other"), at("second")), linker.Replace(at("other"), at("second")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	isSame := func(a, b string) bool {
		one, _ := os.Stat(at(a))
		other, _ := os.Stat(at(b))
		return os.SameFile(one, other)
	}
	if isSame("first", "copy") || !isSame("copy", "again") || !isSame("other", "second") {
		t.Error("the names do not lead to the files that they were given to")
	}
	content, _ := os.ReadFile(at("copy"))
	if left, _ := os.ReadDir(dir); string(content) != "first" || len(left) != 5 {
		t.Errorf("the copy has %q, and the folder %v", content, left)
	}
}
