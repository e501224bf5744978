package git

import (
	"strings"

	"glider/queue"
)

// Logged is a commit as the log describes it.
type Logged struct {
	Commit  queue.Commit
	Parents []queue.Commit
	Message string
	// Trailers holds the values of the message's trailers by lower-case key.
	Trailers map[string][]string
}

// Log returns the commits that tip has and none of the excluded commits has, oldest first.
func (r *Repo) Log(tip queue.Commit, excluded ...queue.Commit) ([]Logged, error) {
	revisions := string(tip) + "\n"
	for _, commit := range excluded {
		revisions += "^" + string(commit) + "\n"
	}
	return r.git.withInput(revisions).log("--stdin")
}

func (c command) log(args ...string) ([]Logged, error) {
	const format = "--format=%H %P%x00%(trailers:only,unfold)%x00%B%x00"
	out, err := c.withConfig("trailer.separators=:").output(append([]string{"rev-list", "--reverse", "--topo-order", "--no-commit-header", "--encoding=UTF-8", format}, args...)...)
	var commits []Logged
	for fields := strings.Split(out, "\x00"); len(fields) > 3; fields = fields[3:] {
		hashes := strings.Fields(fields[0])
		logged := Logged{Commit: queue.Commit(hashes[0]), Message: fields[2], Trailers: map[string][]string{}}
		for _, parent := range hashes[1:] {
			logged.Parents = append(logged.Parents, queue.Commit(parent))
		}
		for line := range strings.Lines(fields[1]) {
			key, value, _ := strings.Cut(line, ":")
			key = strings.ToLower(strings.TrimSpace(key))
			logged.Trailers[key] = append(logged.Trailers[key], strings.TrimSpace(value))
		}
		commits = append(commits, logged)
	}
	return commits, err
}
