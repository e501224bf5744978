package hermetic

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheWrapperChangesOnlyAPlainGoTest(t *testing.T) {
	const standIn = "#!/bin/sh\nif [ $1 = env ]; then echo \"$SETTINGS\"; else echo \"$PATH\" \"$@\"; fi\n"
	bin, folder := t.TempDir(), filepath.Join(t.TempDir(), "it's [a] $folder")
	for _, err := range []error{
		os.WriteFile(filepath.Join(bin, "go"), []byte(standIn), 0o777), os.Mkdir(folder, 0o777),
		WrapGo(folder, []string{"a/...", "b"}),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	added := regexp.MustCompile(` -coverprofile=` + regexp.QuoteMeta(folder) + `/\d+\.out -coverpkg=a/\.\.\.,b`)
	for _, c := range []struct {
		settings, arguments string
		isMeasured          bool
	}{
		{"go1.26.8\n-count=1", "test -count=2 ./...", true},
		{"go1.20", "test", true},
		{"go1.19.13", "test", false},
		{"go1.26.8\n-race", "test", false},
		{"go1.26.8", "test ./... --fuzz=F", false},
		{"go1.26.8", "test -c", false},
		{"go1.26.8", "build ./...", false},
	} {
		command := exec.Command(filepath.Join(folder, "go"), strings.Fields(c.arguments)...)
		command.Env = []string{"PATH=" + folder + ":" + bin + ":" + folder, "SETTINGS=" + c.settings}
		output, err := command.Output()
		rest := added.ReplaceAllString(string(output), "")
		if err != nil || added.Match(output) != c.isMeasured || rest != bin+" "+c.arguments+"\n" {
			t.Errorf("%q with %q ran as %q: %v", c.arguments, c.settings, output, err)
		}
	}
}
