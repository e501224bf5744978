package dashboard

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strconv"

	"glider/internal/engine/tasks"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/ops"
	"glider/queue"
)

// call is one request. Its project is opened afresh, so that it sees the config and the branch as they are now.
type call struct {
	*ops.Client

	request *http.Request
	// task is the one that the route names, if it names one.
	task *queue.Task
}

func (s *server) open(r *http.Request) (*call, error) {
	client, err := ops.Open(r.Context(), s.dir, ops.Options{})
	if err != nil {
		return nil, err
	}
	c := &call{Client: client, request: r}
	if id := r.PathValue("id"); id != "" {
		c.task, err = c.Find(id)
		return c, err
	}
	return c, nil
}

// number reads one from the address, where it may be left out for 0.
func (c *call) number(name string) (int64, error) {
	written := cmp.Or(c.request.URL.Query().Get(name), "0")
	number, err := strconv.ParseInt(written, 10, 64)
	if err != nil || number < 0 {
		return 0, fault.New(fault.Usage, "%s is %q, which is not a number", name, written).Next("fix the address")
	}
	return number, nil
}

// view serves something that only reads.
func view[Out any](s *server, read func(*call, context.Context) (Out, error)) http.Handler {
	return answer(func(r *http.Request) (out Out, _ error) {
		c, err := s.open(r)
		if err != nil {
			return out, err
		}
		return read(c, r.Context())
	})
}

// action serves a decision, whose input is the request's body.
func action[In any](ctx context.Context, s *server, do func(*call, context.Context, In) (outcome, error)) http.Handler {
	return http.MaxBytesHandler(view(s, func(c *call, _ context.Context) (outcome, error) {
		in, err := readForm[In](c.request.Body)
		if err != nil {
			return outcome{}, err
		}
		return do(c, ctx, in)
	}), tasks.MaxTaskFile)
}

type failure struct {
	Error string `json:"error"`
	Next  string `json:"next"`
	// Field is the part of the request that is at fault, if that is known.
	Field advice.Field `json:"field,omitempty"`
}

func answer[Out any](handle func(*http.Request) (Out, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		out, err := handle(r)
		if err == nil {
			writeJSON(w, http.StatusOK, out)
			return
		}
		status := http.StatusConflict
		what, next := fault.Explain(err, pageTerms{})
		switch fault.CodeOf(err) {
		case fault.Usage:
			status = http.StatusBadRequest
		case fault.Other:
			status, next = http.StatusInternalServerError, cmp.Or(next, "run `glider doctor`")
		}
		writeJSON(w, status, failure{Error: what, Next: next, Field: fault.FieldOf(err)})
	})
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // it fails when the page has gone
}
