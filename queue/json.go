package queue

import (
	"encoding/json"
	"reflect"
)

// WithEmptyLists returns the struct with each nil slice and map, embedded ones included, made empty.
func WithEmptyLists[T any](value T) T {
	root := reflect.ValueOf(&value).Elem()
	for _, described := range reflect.VisibleFields(root.Type()) {
		field := root.FieldByIndex(described.Index)
		if field.Kind() == reflect.Slice && field.IsNil() {
			field.Set(reflect.MakeSlice(field.Type(), 0, 0))
		} else if field.Kind() == reflect.Map && field.IsNil() {
			field.Set(reflect.MakeMap(field.Type()))
		}
	}
	return value
}

// MarshalJSON writes an empty list as [].
func (l Lines) MarshalJSON() ([]byte, error) {
	type fields Lines
	return json.Marshal(WithEmptyLists(fields(l)))
}

// MarshalJSON writes an empty list as [].
func (o OldTests) MarshalJSON() ([]byte, error) {
	type fields OldTests
	return json.Marshal(WithEmptyLists(fields(o)))
}
