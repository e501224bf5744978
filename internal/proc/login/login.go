// Package login keeps a CLI's login file and its copy in the sandbox in step. A refresh token can often be spent
// only once, so one that a task has renewed has to reach the user's own file, or the user is logged out.
package login

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"glider/internal/lib/durable"
	"glider/internal/lib/lock"
)

// Copy is a login file that a CLI in the sandbox reads and writes in the place of the user's.
type Copy struct {
	// Original is the user's own file. It need not exist.
	Original string `json:"original"`
	// Path is in a folder that delegates can write to, so nothing in it is trusted.
	Path string `json:"path"`
	// Ledger is a folder of Glider's own that has a record of every copy.
	Ledger string `json:"ledger"`
}

// record tells a token that the user has changed from one that a task has.
type record struct {
	Copy

	// Agreed has the digest that each grant had when both files last held the same.
	Agreed map[string]string `json:"agreed"`
}

const (
	pollInterval = 50 * time.Millisecond
	// savePatience is how long a CLI that writes in place may leave its file half written.
	savePatience = 2 * time.Second
)

// Keep brings the copy up to date, and carries each change either way until release is called.
// The last to release a copy removes it.
func (c Copy) Keep() (release func() error, err error) {
	if err := os.MkdirAll(c.Ledger, 0o700); err != nil {
		return nil, err
	}
	share, err := lock.Share(c.entry(".users"))
	if err != nil {
		return nil, err
	}
	if err := c.locked(c.exchange); err != nil {
		share.Release()
		return nil, err
	}
	done, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		c.follow(done)
	}()
	return func() error {
		close(done)
		<-ended
		return c.locked(func() error {
			share.Release()
			return c.retire()
		})
	}, nil
}

func (c Copy) follow(done <-chan struct{}) {
	for tick := time.Tick(pollInterval); ; {
		select {
		case <-done:
			return
		case <-tick:
		}
		original, _ := os.ReadFile(c.Original)
		if copied, _ := readPlain(c.Path); !bytes.Equal(original, copied) {
			_ = c.locked(c.exchange) // it is tried again, and release reports what lasts
		}
	}
}

// Recover gives the user every token that was renewed by a task whose supervisor was killed.
func Recover(ledger string) error {
	entries, _ := os.ReadDir(ledger) // there is none before the first task
	var problems []error
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		if saved, _ := durable.ReadJSON[record](filepath.Join(ledger, entry.Name())); saved != nil {
			problems = append(problems, saved.locked(saved.recover))
		}
	}
	return errors.Join(problems...)
}

func (c Copy) recover() error {
	if durable.Exists(filepath.Dir(c.Path)) {
		return c.collect()
	}
	return os.RemoveAll(c.entry(".json"))
}

func (c Copy) entry(extension string) string {
	digest := sha256.Sum256([]byte(c.Path))
	return filepath.Join(c.Ledger, fmt.Sprintf("%x%s", digest[:8], extension))
}

func (c Copy) locked(do func() error) error {
	held, err := lock.Wait(filepath.Join(c.Ledger, "lock"))
	if err != nil {
		return err
	}
	defer held.Release()
	err = do()
	for start := time.Now(); errors.Is(err, errChanged) && time.Since(start) < savePatience; err = do() {
		time.Sleep(pollInterval)
	}
	if err != nil {
		return fmt.Errorf("the login in %s could not be kept in step with its copy, %s: %w; "+
			"see that the first is whole, and that you can write to both", c.Original, c.Path, err)
	}
	return nil
}

// exchange takes the copy's renewed tokens, and then undoes any other change to it.
func (c Copy) exchange() error {
	copied, saved := readPlain(c.Path)
	if err := c.collect(); err != nil {
		return err
	}
	original, err := readIfThere(c.Original)
	if err != nil {
		return err
	}
	isBeingSaved := copied != nil && parse(copied) == nil && time.Since(saved).Abs() < savePatience
	if isBeingSaved {
		return nil
	}
	if err := replace(c.Path, copied, original); err != nil && !errors.Is(err, errChanged) {
		return err
	}
	copied, _ = readPlain(c.Path)
	return c.noteAgreement(parse(original), parse(copied))
}

// collect writes the copy's renewed tokens into the user's file. It never makes that file, nor adds a login to it.
func (c Copy) collect() error {
	copied, _ := readPlain(c.Path)
	if copied == nil {
		return nil
	}
	content, err := readIfThere(c.Original)
	if err != nil {
		return err
	}
	original, renewed := parse(content), parse(copied)
	if content != nil && original == nil && len(renewed.grants()) > 0 {
		return errChanged
	}
	if !original.take(renewed, c.agreed()) {
		return nil
	}
	if err := save(c.Original, content, original.encode()); err != nil {
		return err
	}
	return c.noteAgreement(original, renewed)
}

// retire removes a copy that no task uses, once nothing in it can be lost.
func (c Copy) retire() error {
	if err := c.collect(); err != nil {
		return err
	}
	alone, err := lock.Try(c.entry(".users"))
	if alone == nil {
		return err
	}
	defer alone.Discard()
	copied, _ := readPlain(c.Path)
	return replace(c.Path, copied, nil)
}

func (c Copy) agreed() map[string]string {
	if saved, _ := durable.ReadJSON[record](c.entry(".json")); saved != nil && saved.Agreed != nil {
		return saved.Agreed
	}
	return map[string]string{}
}

func (c Copy) noteAgreement(original, copied document) error {
	before := c.agreed()
	now := maps.Clone(before)
	copies := copied.grants()
	for place, grant := range original.grants() {
		if grant.digest() == copies[place].digest() {
			now[place] = grant.digest()
		}
	}
	if maps.Equal(before, now) {
		return nil
	}
	return durable.WriteJSON(c.entry(".json"), record{Copy: c, Agreed: now})
}
