package githooks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"glider/internal/lib/text"
	"glider/queue"
	"glider/verify"
)

// Push is a move of a remote's branch.
type Push struct {
	Remote, URL string
	Branch      queue.Branch
	// From is "" for a new branch.
	From, To queue.Commit
}

const pushedFile verify.Path = ".git/pushed"

var login = text.Pattern(`^(https?://)[^/]*@`)

// Admit runs pre-push, in a checkout of what is to be pushed. It may fail with a *Refusal.
func (h *Hooks) Admit(ctx context.Context, push Push) error {
	if !h.Has(PrePush) {
		return nil
	}
	s := repoState{files: push.To, head: push.To, staged: push.To, branch: push.Branch}
	return h.asCheck(ctx, s, func(c *checkout) error {
		from := cmp.Or(string(push.From), strings.Repeat("0", len(push.To)))
		line := fmt.Sprintf("refs/heads/%[1]s %[2]s refs/heads/%[1]s %[3]s\n", push.Branch, push.To, from)
		if err := c.writeText(pushedFile, line); err != nil {
			return err
		}
		result, err := c.run(ctx, PrePush, "", h.pushCommand(push))
		if err != nil || result.Passed() {
			return err
		}
		return refusalOf(PrePush, result)
	})
}

func (h *Hooks) pushCommand(push Push) string {
	arguments := shellquote.Join(push.Remote, login().ReplaceAllString(push.URL, "$1"))
	if slices.ContainsFunc(h.scripts[PrePush], func(s script) bool { return s.path == "" }) {
		return fmt.Sprintf("git hook run --to-stdin=%s %s -- %s", pushedFile, PrePush, arguments)
	}
	// Before 2.40, `git hook run` gives a hook no input.
	return fmt.Sprintf("%s %s <%s", shellquote.Join("./"+string(join(h.folder, PrePush))), arguments, pushedFile)
}
