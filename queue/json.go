package queue

import "reflect"

// withEmptyLists returns the struct with each nil slice and map, embedded ones included, made empty.
func withEmptyLists[T any](value T) T {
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
