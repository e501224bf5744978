package queue

// Issue is the issue on a forge that a task was queued from, and that its pull request closes.
type Issue struct {
	Number int    `json:"number" yaml:"number"`
	URL    string `json:"url"    yaml:"url"`
	// GaveTitle is true if the task's title is the issue's, and not the user's.
	GaveTitle bool `json:"-" yaml:"gave_title,omitempty"`
}

// PullRequest is the request that holds a task's change, as Glider last saw it.
type PullRequest struct {
	Number int          `json:"number" yaml:"number"`
	URL    string       `json:"url"    yaml:"url"`
	State  RequestState `json:"state"  yaml:"state"`
	Draft  bool         `json:"draft"  yaml:"draft,omitempty"`
	// Branch is on the remote, and would be merged into Base.
	Branch Branch `json:"branch" yaml:"branch"`
	Base   Branch `json:"base"   yaml:"base"`
	// Head is the branch's tip, and CI how its checks stand there, or "" if it has none.
	Head Commit  `json:"head" yaml:"head,omitempty"`
	CI   CIState `json:"ci"   yaml:"ci,omitempty"`
	// Result is the result of the task that the branch has.
	Result Commit `json:"result" yaml:"result,omitempty"`
	// Rounds is how many times comments, failed CI or a conflict have gone back to the delegate.
	Rounds int `json:"rounds" yaml:"rounds,omitempty"`
}

// IsOpen reports whether there is a request, and it is neither merged nor closed.
func (r *PullRequest) IsOpen() bool { return r != nil && r.State == RequestOpen }

// IsMerged reports whether there is a request, and it is merged. The local branch has it only after a pull.
func (r *PullRequest) IsMerged() bool { return r != nil && r.State == RequestMerged }

// RequestState is where a pull request is in its life.
type RequestState string

// The states of a pull request.
const (
	RequestOpen   RequestState = "open"
	RequestMerged RequestState = "merged"
	RequestClosed RequestState = "closed"
)

// CIState is how a forge's checks stand. One that was skipped has passed, and one that was cancelled is still pending.
type CIState string

// The states of CI.
const (
	CIPending CIState = "pending"
	CIPassed  CIState = "passed"
	CIFailed  CIState = "failed"
)
