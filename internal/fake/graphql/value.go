package graphql

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
)

// Object holds the fields of one object by name. Behind an interface or a
// union it also holds "__typename". A field's value is one of:
//
//   - nil, a nil Object or a zero time.Time, which give null;
//   - an Object, a slice of values, or a scalar that encodes as JSON;
//   - an error, which gives null and an entry in the reply's errors;
//   - a func() any or a func(Args) any, which is called only if it is asked for.
type Object map[string]any

// Args holds the arguments of a field. Absent ones read as zero values.
type Args map[string]any

// Has reports whether the argument was given and is not null.
func (a Args) Has(name string) bool { return a[name] != nil }

// String returns a string, ID or enum argument.
func (a Args) String(name string) string {
	text, _ := a[name].(string)
	return text
}

// Bool returns a Boolean argument.
func (a Args) Bool(name string) bool { return a[name] == true }

// Int returns an Int argument, whether it was a literal or a variable.
func (a Args) Int(name string) int {
	number, _ := strconv.Atoi(fmt.Sprint(a[name]))
	return number
}

// Input returns an input object.
func (a Args) Input(name string) Args {
	input, _ := a[name].(map[string]any)
	return input
}

// Strings returns a list argument. A single value counts as a list of one.
func (a Args) Strings(name string) []string {
	switch value := a[name].(type) {
	case string:
		return []string{value}
	case []string:
		return value
	case []any:
		texts := make([]string, len(value))
		for i, item := range value {
			texts[i] = fmt.Sprint(item)
		}
		return texts
	}
	return nil
}

// Error is one entry in a reply's errors. Type is an addition of GitHub's.
type Error struct {
	Type       string         `json:"type,omitempty"`
	Path       []any          `json:"path,omitempty"`
	Extensions map[string]any `json:"extensions,omitempty"`
	Locations  []Location     `json:"locations,omitempty"`
	Message    string         `json:"message"`
}

func (e Error) Error() string { return e.Message }

// At returns the error with its place in the query and in the reply.
func (e Error) At(position *ast.Position, path []any) Error {
	e.Locations = []Location{{Line: position.Line, Column: position.Column}}
	e.Path = path
	return e
}

// Location is a place in the text of a query.
type Location struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// Response is the body of a reply. A refused request has no Data.
type Response struct {
	Data   json.RawMessage `json:"data,omitempty"`
	Errors []Error         `json:"errors,omitempty"`
}
