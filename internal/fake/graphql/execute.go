package graphql

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
)

// Interceptor sees the value of each field before it is used, and returns the
// value to use. It is how a fake refuses or breaks fields.
type Interceptor func(typeName, field string, value any) any

// Execute answers the operation from root. intercept may be nil. The error
// reports mistakes of the fake itself, such as a field that an Object lacks.
func (o *Operation) Execute(root Object, intercept Interceptor) (Response, error) {
	run := &execution{Operation: o, intercept: intercept}
	if !run.object(root, o.Root(), o.Definition.SelectionSet) {
		run.null(0)
	}
	return Response{Data: run.out.Bytes(), Errors: run.errors}, errors.Join(run.mistakes...)
}

// execution writes the reply as it goes. Its methods return false for a null,
// and the nearest caller that may hold one rewinds the output to its own start.
type execution struct {
	*Operation
	intercept Interceptor
	out       bytes.Buffer
	path      []any
	errors    []Error
	mistakes  []error
}

func (e *execution) object(object Object, definition *ast.Definition, selections ast.SelectionSet) bool {
	complete := true
	e.out.WriteByte('{')
	for i, field := range e.Collect(selections, definition) {
		if i > 0 {
			e.out.WriteByte(',')
		}
		e.out.WriteString(`"` + field.Alias + `":`)
		if field.Name == "__typename" {
			e.out.WriteString(`"` + definition.Name + `"`)
			continue
		}
		e.path = append(e.path, field.Alias)
		fieldType := definition.Fields.ForName(field.Name).Type
		complete = e.value(e.resolve(object, definition, field), fieldType, field) && complete
		e.path = e.path[:len(e.path)-1]
	}
	e.out.WriteByte('}')
	return complete
}

func (e *execution) resolve(object Object, definition *ast.Definition, field *ast.Field) any {
	value, modelled := object[field.Name]
	if !modelled {
		return e.mistake("%s.%s is not modelled", definition.Name, field.Name)
	}
	switch resolver := value.(type) {
	case func() any:
		value = resolver()
	case func(Args) any:
		value = resolver(e.Args(field))
	}
	if e.intercept != nil {
		value = e.intercept(definition.Name, field.Name, value)
	}
	return value
}

// value writes one field or list item, and reports whether its parent survives.
func (e *execution) value(value any, valueType *ast.Type, field *ast.Field) bool {
	if valueType.NonNull && isNull(value) {
		value = e.mistake("%v is null, but its type is %s", e.path, valueType)
	}
	start := e.out.Len()
	if !isNull(value) && e.present(value, valueType, field) {
		return true
	}
	e.null(start)
	return !valueType.NonNull
}

func (e *execution) present(value any, valueType *ast.Type, field *ast.Field) bool {
	if err, failed := value.(error); failed {
		e.report(err, field)
		return false
	}
	if valueType.Elem != nil {
		return e.list(reflect.ValueOf(value), valueType.Elem, field)
	}
	definition := e.Schema.Types[valueType.NamedType]
	if definition.IsLeafType() {
		return e.scalar(value, field)
	}
	object, _ := value.(Object)
	if definition.IsAbstractType() {
		definition = e.Schema.Types[Args(object).String("__typename")]
	}
	if object == nil || definition == nil {
		e.report(e.mistake("%v is not an Object of a known type", e.path), field)
		return false
	}
	return e.object(object, definition, field.SelectionSet)
}

func (e *execution) list(items reflect.Value, itemType *ast.Type, field *ast.Field) bool {
	complete := true
	e.out.WriteByte('[')
	for i := range items.Len() {
		if i > 0 {
			e.out.WriteByte(',')
		}
		e.path = append(e.path, i)
		complete = e.value(items.Index(i).Interface(), itemType, field) && complete
		e.path = e.path[:len(e.path)-1]
	}
	e.out.WriteByte(']')
	return complete
}

func (e *execution) scalar(value any, field *ast.Field) bool {
	if moment, isTime := value.(time.Time); isTime {
		value = moment.UTC().Format(time.RFC3339)
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		e.report(e.mistake("%v: %w", e.path, err), field)
		return false
	}
	e.out.Write(encoded)
	return true
}

func (e *execution) null(start int) {
	e.out.Truncate(start)
	e.out.WriteString("null")
}

func (e *execution) report(err error, field *ast.Field) {
	entry := Error{Message: err.Error()}
	errors.As(err, &entry)
	e.errors = append(e.errors, entry.At(field.Position, slices.Clone(e.path)))
}

func (e *execution) mistake(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	e.mistakes = append(e.mistakes, err)
	return err
}

func isNull(value any) bool {
	switch value := value.(type) {
	case Object:
		return value == nil
	case time.Time:
		return value.IsZero()
	}
	return value == nil
}
