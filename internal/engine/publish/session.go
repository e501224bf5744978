// Package publish puts tasks into pull requests, and brings what happens there back to them.
package publish

import (
	"context"
	"errors"
	"os"
	"slices"

	"glider/internal/data/store"
	"glider/internal/engine/project"
	"glider/internal/lib/lock"
	"glider/internal/proc/forge"
	"glider/internal/rules/secrets"
	"glider/queue"
)

// News is one thing that happened to a request, or that keeps something from happening.
type News struct {
	Tasks []queue.ID
	// Number is 0 while there is no request.
	Number int
	URL    string
	// Text is one line that is safe to print. It is "" if Err is set.
	Text string
	// IsOpened is true for the news that the tasks have their request, and IsWarning for what the user should look at.
	IsOpened, IsWarning bool
	Err                 error
	// Preview is set in a dry run.
	Preview *Preview
}

// Preview is a request that would be opened or updated.
type Preview struct {
	Tasks  []queue.ID   `json:"tasks"`
	Remote string       `json:"remote"`
	Branch queue.Branch `json:"branch"`
	Base   queue.Branch `json:"base"`
	Title  string       `json:"title"`
	Body   string       `json:"body"`
}

// Report is the outcome of one look at the requests.
type Report struct {
	News []News
	// Open is how many requests are still followed. Tasks are theirs, of which a worker has yet to finish Waiting.
	Open           int
	Tasks, Waiting []queue.ID
}

// Session keeps its connections, and what it has said, from one look to the next.
type Session struct {
	// Tell, if set, hears each piece of news at once, and Progress what takes long.
	Tell     func(News)
	Progress func(stage string)
	// Signoff has each request that is synced signed off from then on.
	Signoff bool

	p           *project.Project
	connections map[forge.Choice]*forge.Connection
	finder      *secrets.Finder
	said        map[string]bool
	// stuck holds the errors of pushes that could not be proven, by all that went into them.
	stuck map[string]error
	// unsent holds, in the same way, the drafts that were proven and could not be pushed.
	unsent map[string]*draft
	// logs holds the failing parts of CI's logs, for failures that wait to be sent.
	logs map[string]string

	records []*record
	report  Report
	dryRun  bool
	// listens is true if delegates may be given turns, and rounds is how many each task may have.
	listens bool
	rounds  int
}

// NewSession connects to nothing yet.
func NewSession(p *project.Project) *Session {
	return &Session{
		p: p, connections: map[forge.Choice]*forge.Connection{}, said: map[string]bool{}, stuck: map[string]error{},
		unsent: map[string]*draft{}, logs: map[string]string{},
		finder: &secrets.Finder{Known: secrets.InEnvironment(os.Environ())},
	}
}

// look runs do as the only process that publishes from this repository.
func (s *Session) look(ctx context.Context, do func() error) (Report, error) {
	if err := project.MustBePrimary(); err != nil {
		return Report{}, err
	}
	held, err := lock.WaitContext(ctx, s.p.Store.LockFile(store.Publishing))
	if err != nil {
		return Report{}, err
	}
	defer held.Release()
	s.report = Report{}
	if s.records, err = readRecords(s.p.Store); err != nil {
		return Report{}, err
	}
	err = do()
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return s.report, err
}

func (s *Session) connect(ctx context.Context, choice forge.Choice) (*forge.Connection, error) {
	if known := s.connections[choice]; known != nil {
		return known, nil
	}
	connection, err := forge.Connect(ctx, s.p.Repo, choice)
	if err != nil {
		return nil, err
	}
	s.connections[choice] = connection
	s.connections[forge.Choice{Remote: connection.Remote.Name, Push: connection.Push.Name}] = connection
	return connection, nil
}

// tell says each thing once, so that a watcher does not repeat what still stands.
func (s *Session) tell(news News) {
	if errors.Is(news.Err, context.Canceled) {
		return
	}
	key := news.URL + news.Text
	if news.Err != nil {
		key += news.Err.Error()
	}
	if s.said[key] && news.Preview == nil {
		return
	}
	s.said[key] = true
	s.report.News = append(s.report.News, news)
	if s.Tell != nil {
		s.Tell(news)
	}
}

func (s *Session) named(name queue.ID) *record {
	return s.find(func(r *record) bool { return r.Name == name })
}

// holding returns the request that is still followed and has the task, or nil.
func (s *Session) holding(id queue.ID) *record {
	return s.find(func(r *record) bool { return !r.Done && r.member(id) != nil })
}

func (s *Session) find(matches func(*record) bool) *record {
	if i := slices.IndexFunc(s.records, matches); i >= 0 {
		return s.records[i]
	}
	return nil
}
