package github

import (
	"reflect"
	"time"
)

// clone copies a world, or a part of one, leaving out the server's private
// state. It keeps the difference between nil and empty, which defaults rely on.
func clone[T any](original T) (copied T) {
	copyInto(reflect.ValueOf(&copied).Elem(), reflect.ValueOf(original))
	return copied
}

func copyInto(target, source reflect.Value) {
	switch kind := source.Kind(); {
	case source.IsZero() || !target.CanSet():
	case kind == reflect.Pointer:
		target.Set(reflect.New(source.Type().Elem()))
		copyInto(target.Elem(), source.Elem())
	case kind == reflect.Slice:
		target.Set(reflect.MakeSlice(source.Type(), source.Len(), source.Len()))
		for i := range source.Len() {
			copyInto(target.Index(i), source.Index(i))
		}
	case kind == reflect.Map:
		target.Set(reflect.MakeMap(source.Type()))
		for key, value := range source.Seq2() {
			copied := reflect.New(value.Type()).Elem()
			copyInto(copied, value)
			target.SetMapIndex(key, copied)
		}
	case kind == reflect.Struct && source.Type() != reflect.TypeFor[time.Time]():
		for i := range source.NumField() {
			copyInto(target.Field(i), source.Field(i))
		}
	default:
		target.Set(source)
	}
}
