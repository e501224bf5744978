package publish

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"glider/internal/data/store"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/queue"
	"glider/verify"
)

// record is what Glider keeps of one request. It is saved before each step that reaches the forge or a task,
// so that the next command can finish that step, and does none twice.
type record struct {
	Format int `json:"format"`
	// Name is the id of its first task.
	Name    queue.ID  `json:"name"`
	Created time.Time `json:"created"`
	// Batch is set if later tasks of that batch join it.
	Batch  string       `json:"batch,omitempty"`
	Remote string       `json:"remote"`
	Push   string       `json:"push"`
	Branch queue.Branch `json:"branch"`
	// Repository is where Remote led when the request was opened.
	Repository string `json:"repository"`

	Number int                `json:"number,omitempty"`
	URL    string             `json:"url,omitempty"`
	State  queue.RequestState `json:"state"`
	Draft  bool               `json:"draft,omitempty"`
	Base   queue.Branch       `json:"base"`
	CI     queue.CIState      `json:"ci,omitempty"`
	Merge  queue.Commit       `json:"merge,omitempty"`
	// Replaces is an earlier request from the same branch, which the forge closed along with its base.
	Replaces int `json:"replaces,omitempty"`
	// Done is true once the request has ended and all of its tasks know.
	Done bool `json:"done,omitempty"`

	Title string `json:"title"`
	Body  string `json:"body"`
	// Signoff is true once the user has asked for their sign-off. Every later commit has it too.
	Signoff bool `json:"signoff,omitempty"`
	// Reviewers and Labels are those that have yet to be asked for.
	Reviewers []string `json:"reviewers,omitempty"`
	Labels    []string `json:"labels,omitempty"`

	content
	// Next is a push that may or may not have arrived.
	Next *content `json:"next,omitempty"`
	// Seen holds the comments and failed checks that have been dealt with.
	Seen []string `json:"seen,omitempty"`
}

// content is what the request's branch holds.
type content struct {
	Head queue.Commit `json:"head,omitempty"`
	// Floor is the base's commit that the branch was built on.
	Floor queue.Commit `json:"floor,omitempty"`
	// Parent is the request that this one is stacked on.
	Parent queue.ID `json:"parent,omitempty"`
	// Shared is true once anyone else has pushed, or two tasks' changes are mixed. From then on the branch only grows.
	Shared  bool     `json:"shared,omitempty"`
	Members []member `json:"members"`
}

// member is one task of a request.
type member struct {
	Task queue.ID `json:"task"`
	// Result is the task's result that was last pushed, and From..To is its change as the branch has it.
	Result queue.Commit `json:"result,omitempty"`
	From   queue.Commit `json:"from,omitempty"`
	To     queue.Commit `json:"to,omitempty"`
	Rounds int          `json:"rounds,omitempty"`
	// PushedIn is the branch's tip after that push.
	PushedIn queue.Commit `json:"pushed_in,omitempty"`
	// Changed is the files of Result, which the task itself lacks while it takes a turn.
	Changed []verify.Path `json:"changed,omitempty"`
	// Mixed is the files in which From..To has taken in others' work, which could not be told from its own.
	Mixed []verify.Path `json:"mixed,omitempty"`
	// Turn is a round that the task may not have been given yet.
	Turn *turn `json:"turn,omitempty"`
	// Remark tells the reviewers of Result, and may not have been posted yet.
	Remark string `json:"remark,omitempty"`
}

// turn has a reply and the name of its file, and a tasks.Move.
type turn struct {
	Name      string        `json:"name"`
	Text      string        `json:"text"`
	From      queue.Commit  `json:"from"`
	Start     queue.Commit  `json:"start"`
	Files     queue.Commit  `json:"files"`
	Conflicts []verify.Path `json:"conflicts,omitempty"`
}

func (c content) clone() content {
	c.Members = slices.Clone(c.Members)
	return c
}

// member returns nil for a task that is none.
func (c *content) member(id queue.ID) *member {
	i := slices.IndexFunc(c.Members, func(m member) bool { return m.Task == id })
	if i < 0 {
		return nil
	}
	return &c.Members[i]
}

func (c *content) ids() (ids []queue.ID) {
	for _, m := range c.Members {
		ids = append(ids, m.Task)
	}
	return ids
}

// The records are in the git folder, where `git clean` cannot reach them.
func recordFile(s *store.Store, name queue.ID) string {
	return filepath.Join(s.Private, "requests", string(name)+".json")
}

// readRecords returns them oldest first, so that each comes after the one that it is stacked on.
func readRecords(s *store.Store) (records []*record, _ error) {
	entries, err := os.ReadDir(filepath.Dir(recordFile(s, "")))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		name, isRecord := strings.CutSuffix(entry.Name(), ".json")
		if !isRecord || !queue.ID(name).Valid() {
			continue
		}
		file := recordFile(s, queue.ID(name))
		read, err := durable.ReadJSON[record](file)
		isRead := err == nil && read != nil
		if !isRead {
			return nil, fault.New(fault.Other, "the record of a pull request cannot be read: %w", cmp.Or(err, fs.ErrNotExist)).
				Next("fix %s, or remove it and finish that request by hand", file)
		}
		if read.Format > queue.FormatVersion {
			return nil, fault.New(fault.Other, "%s has format %d, and this Glider reads format %d",
				file, read.Format, queue.FormatVersion).Next("upgrade Glider")
		}
		records = append(records, read)
	}
	slices.SortFunc(records, func(a, b *record) int { return a.Created.Compare(b.Created) })
	return records, nil
}
