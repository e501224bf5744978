package relay

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/data/config"
	"glider/internal/front/trailing"
	"glider/internal/lib/durable"
	"glider/internal/ops"
	"glider/internal/proc/adapter"
)

// memory is what lasts from one hook of a conversation to the next.
type memory struct {
	// Workspace is the folder that /workspace chose.
	Workspace string `json:"workspace,omitempty"`
	// Delegated identifies the person's flagged message in this turn, so that the model's echo of it starts nothing.
	Delegated string `json:"delegated,omitempty"`
	// Held is the model's flagged message, for a CLI that does not tell its stop hook.
	Held string `json:"held,omitempty"`
}

type conversation struct {
	Message
	memory
	saved memory
}

func recallConversation(m Message) *conversation {
	c := &conversation{Message: m}
	// A damaged file is as good as none, and is replaced.
	if saved, _ := durable.ReadJSON[memory](c.file()); saved != nil {
		c.memory, c.saved = *saved, *saved
	}
	return c
}

func (c *conversation) file() string {
	digest := sha256.Sum256([]byte(cmp.Or(c.Conversation, c.Dir)))
	return filepath.Join(config.StateFolder(), "conversations", fmt.Sprintf("%s-%x.json", c.Front, digest[:12]))
}

func (c *conversation) save() (err error) {
	switch c.memory {
	case c.saved:
	case memory{}:
		err = durable.Remove(c.file())
	default:
		if err = os.MkdirAll(filepath.Dir(c.file()), 0o700); err == nil {
			err = durable.WriteJSON(c.file(), c.memory)
		}
	}
	if err == nil {
		c.saved = c.memory
	}
	return err
}

// Hold keeps the model's latest message for Release, if it may be flagged.
func Hold(m Message) error {
	c := recallConversation(m)
	c.Held = ""
	if trailing.EndsInFlag(m.Text) {
		c.Held = m.Text
	}
	return c.save()
}

// Release returns the message that Hold kept, once.
func Release(m Message) (string, error) {
	c := recallConversation(m)
	held := c.Held
	c.Held = ""
	return held, c.save()
}

// folder resolves a typed path from the CLI's own folder, so that `. /workspace` always leads back.
// With nothing typed it is the conversation's workspace.
func (c *conversation) folder(typed string) string {
	if typed == "" {
		return cmp.Or(c.Workspace, c.Dir)
	}
	if rest, found := strings.CutPrefix(typed+"/", "~/"); found {
		return filepath.Join(config.Home(), rest)
	}
	if filepath.IsAbs(typed) {
		return filepath.Clean(typed)
	}
	return filepath.Join(c.Dir, typed)
}

func (c *conversation) IsFolder(typed string) bool {
	info, err := os.Stat(c.folder(typed))
	return err == nil && info.IsDir()
}

// IsAdapter knows the built-in names where no project opens, so that the reply can say what is wrong there.
func (c *conversation) IsAdapter(name, workspace string) bool {
	if slices.Contains(adapter.Names(nil), strings.ToLower(name)) {
		return true
	}
	client, err := ops.Open(context.Background(), c.folder(workspace), ops.Options{NoRecovery: true})
	return err == nil && slices.Contains(client.AdapterNames(), name)
}

// recordInstruction is silent where no project opens: the person has not asked for Glider.
func (c *conversation) recordInstruction(ctx context.Context) error {
	if client, err := ops.Open(ctx, c.folder(""), ops.Options{NoRecovery: true}); err == nil {
		return client.RecordInstruction(c.Conversation, c.Text)
	}
	return nil
}
