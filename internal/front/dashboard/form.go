package dashboard

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"slices"

	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
)

// form is a request's fields, as they were sent.
type form map[advice.Field]json.RawMessage

// readForm decodes each field by itself, as the decoder does not say which one a value's own parser has refused.
func readForm[In any](body io.Reader) (in In, _ error) {
	var sent form
	if err := json.NewDecoder(body).Decode(&sent); err != nil {
		return in, unreadable(err)
	}
	for _, field := range slices.Sorted(maps.Keys(sent)) {
		alone, err := json.Marshal(form{field: sent[field]})
		if err != nil {
			return in, err
		}
		decoder := json.NewDecoder(bytes.NewReader(alone))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&in); err != nil {
			return in, unreadable(err).About(field)
		}
	}
	return in, nil
}

func unreadable(err error) *fault.Error {
	return fault.New(fault.Usage, "%w", err).Next("correct it, and send it again")
}
