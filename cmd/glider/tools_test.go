//go:build clis

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestTools runs Glider with the real hook managers and actionlint, which `task test:tools` installs.
func TestTools(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	params := scriptParams("testdata/tools", "node", "bash")
	isolated := params.Setup
	params.Setup = func(env *testscript.Env) error {
		if err := isolated(env); err != nil {
			return err
		}
		env.Setenv("PROJECT", root)
		for _, program := range []string{"npm/node_modules/.bin/husky", "npm/node_modules/.bin/lefthook", "conda/bin/pre-commit", "conda/bin/actionlint"} {
			installed := filepath.Join(root, ".tools", "hooks", program)
			if _, err := os.Stat(installed); err != nil {
				return err
			}
			if err := os.Symlink(installed, filepath.Join(env.WorkDir, "bin", filepath.Base(program))); err != nil {
				return err
			}
		}
		return os.Symlink(filepath.Join(root, ".tools/git-crypt/usr/bin/git-crypt"), filepath.Join(env.WorkDir, "bin", "git-crypt"))
	}
	testscript.Run(t, params)
}
