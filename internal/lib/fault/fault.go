// Package fault gives an error an exit code and a next step.
package fault

import (
	"errors"
	"fmt"

	"glider/internal/lib/advice"
)

// Code is a documented exit code.
type Code int

// The exit codes. Scripts depend on their values.
const (
	OK       Code = 0
	Other    Code = 1
	Usage    Code = 2
	Refused  Code = 3
	NoResult Code = 4
	Conflict Code = 5
	Pending  Code = 6
	// Interrupted is what shells report for Ctrl-C.
	Interrupted Code = 130
)

// Error says what happened and what to type next.
type Error struct {
	code       Code
	err        error
	what, next advice.Phrase
	field      advice.Field
}

// New formats an error as fmt.Errorf does.
func New(code Code, format string, args ...any) *Error {
	return &Error{code: code, err: fmt.Errorf(format, args...), what: advice.Sayf(format, args...)}
}

// Next sets what the user should do about the error. Steps and options go in as terms of package advice.
func (e *Error) Next(format string, args ...any) *Error {
	e.next = advice.Sayf(format, args...)
	return e
}

// About names the field of the request that is at fault.
func (e *Error) About(field advice.Field) *Error {
	e.field = field
	return e
}

// In says what happened, in the words of a front.
func (e *Error) In(wording advice.Wording) string { return e.what.In(wording) }

func (e *Error) Error() string { return e.err.Error() }

func (e *Error) Unwrap() error { return e.err }

// CodeOf returns the exit code for err.
func CodeOf(err error) Code {
	if err == nil {
		return OK
	}
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.code
	}
	return Other
}

// FieldOf returns the field that err is about, or "" if that is not known.
func FieldOf(err error) advice.Field {
	coded, ok := errors.AsType[*Error](err)
	switch {
	case !ok:
		return ""
	case coded.field != "":
		return coded.field
	}
	return FieldOf(coded.err)
}

// Blame ties bad input to a field, unless it is about one already. Any other error, and nil, stays as it is.
func Blame(field advice.Field, err error) error {
	if CodeOf(err) != Usage || FieldOf(err) != "" {
		return err
	}
	return New(Usage, "%w", err).About(field)
}

// Advice returns the outermost next step in err's chain, which may be empty.
func Advice(err error) advice.Phrase {
	coded, ok := errors.AsType[*Error](err)
	switch {
	case !ok:
		return advice.Phrase{}
	case coded.next.String() != "":
		return coded.next
	}
	return Advice(coded.err)
}

// NextStep is Advice for a command line.
func NextStep(err error) string { return Advice(err).String() }

// Explain says what happened and what to do next, in the words of a front.
func Explain(err error, wording advice.Wording) (what, next string) {
	return advice.Sayf("%v", err).In(wording), Advice(err).In(wording)
}
