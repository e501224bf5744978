package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"glider/queue"
)

// A task gets no key of git-crypt's, as that would open every version on every branch, and those still to come.
// Its git dir has both forms of the files that it can read anyway, and a filter that swaps one for the other.
// The filter passes anything else as it is. That never lands, since Glider's own git stores the task's files.
const (
	swapFolder = "glider-decrypted"
	// Each form's folder has its files under the hash of the other form.
	plainForm, storedForm = "plain", "stored"

	swapScript = `given=$(mktemp "${TMPDIR:-/tmp}/glider-swap-XXXXXX") || exit
trap 'rm -f "$given"' EXIT
cat >"$given" && hash=$(git hash-object --no-filters --stdin <"$given") || exit
other=${0%/*}/$1/$hash
if [ -f "$other" ]; then cat "$other"; else cat "$given"; fi
`
)

// keylessFilters returns the settings that take the place of git-crypt's in a private git dir.
func keylessFilters(settings Settings, gitDir string) Settings {
	script := filepath.Join(gitDir, swapFolder, "swap")
	swapTo := func(form string) string {
		// git takes %f in a filter's command for the file's name.
		return strings.ReplaceAll(shellquote.Join("sh", script, form), "%", "%%")
	}
	keyless := Settings{}
	for _, name := range settings.cryptFilters() {
		keyless["filter."+name+".clean"] = swapTo(storedForm)
		keyless["filter."+name+".smudge"] = swapTo(plainForm)
		// git has smudged what it converts.
		keyless["diff."+name+".textconv"] = "cat"
	}
	return keyless
}

// lendDecrypted gives a private git dir the encrypted files of its head. If that is a task's result,
// it adds those of the task's start.
func (r *Repo) lendDecrypted(ctx context.Context, gitDir string, head queue.Commit) error {
	if !r.Decrypts() {
		return nil
	}
	start, err := r.BelowSnapshots(ctx, head)
	if err != nil {
		return err
	}
	if start == "" {
		start = head
	}
	texts, err := r.DecryptedIn(ctx, head, start)
	if err != nil {
		return err
	}
	return r.lend(ctx, gitDir, texts)
}

// LendDecrypted gives a git dir that InitPrivate made the encrypted files of the checkout's index as well.
func (c Checkout) LendDecrypted(ctx context.Context, gitDir string) error {
	if !c.repo.Decrypts() {
		return nil
	}
	texts := map[Hash]string{}
	if err := c.decryptInto(ctx, texts); err != nil {
		return err
	}
	return c.repo.lend(ctx, gitDir, texts)
}

func (r *Repo) lend(ctx context.Context, gitDir string, texts map[Hash]string) error {
	folder := filepath.Join(gitDir, swapFolder)
	write := func(name, content string) error {
		file := filepath.Join(folder, name)
		return errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(content), 0o600))
	}
	for blob, plain := range texts {
		stored, readErr := r.ReadBlob(ctx, blob, largestDecrypted)
		hash, hashErr := r.git.withInput(plain).line(ctx, "hash-object", "--no-filters", "--stdin")
		if err := errors.Join(readErr, hashErr); err != nil {
			return err
		}
		plainErr := write(filepath.Join(plainForm, string(blob)), plain)
		if err := errors.Join(plainErr, write(filepath.Join(storedForm, hash), stored)); err != nil {
			return err
		}
	}
	return write("swap", swapScript)
}
