package pr

import (
	"encoding/json"
	"errors"
)

// ErrNotRead is the cause of a [Fact] that nobody tried to read.
var ErrNotRead = errors.New("it was not read")

// A Fact is a value that was read, or the reason why it could not be.
// The zero Fact is unknown.
type Fact[T any] struct {
	value T
	known bool
	cause string
}

// Known returns a fact that was read in full.
func Known[T any](value T) Fact[T] {
	return Fact[T]{value: value, known: true}
}

// Unknown returns a fact that could not be read.
func Unknown[T any](cause error) Fact[T] {
	return Fact[T]{cause: cause.Error()}
}

// Partial returns a fact of which only a part could be read, such as a list
// that lacks a page. With a nil cause it is the same as [Known].
func Partial[T any](part T, cause error) Fact[T] {
	if cause == nil {
		return Known(part)
	}
	return Fact[T]{value: part, cause: cause.Error()}
}

// Get returns the value. With an error, the value is the part that was read:
// it can prove that something is wrong, never that all is well.
func (f Fact[T]) Get() (T, error) {
	switch {
	case f.known:
		return f.value, nil
	case f.cause == "":
		return f.value, ErrNotRead
	}
	return f.value, errors.New(f.cause)
}

// IsZero reports whether nobody tried to read the fact.
func (f Fact[T]) IsZero() bool { return !f.known && f.cause == "" }

type storedFact[T any] struct {
	Known bool   `json:"known"`
	Cause string `json:"cause,omitempty"`
	Value T      `json:"value,omitzero"`
}

// MarshalJSON implements [json.Marshaler].
func (f Fact[T]) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedFact[T]{Known: f.known, Cause: f.cause, Value: f.value})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (f *Fact[T]) UnmarshalJSON(data []byte) error {
	var stored storedFact[T]
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	*f = Fact[T]{value: stored.Value, known: stored.Known && stored.Cause == "", cause: stored.Cause}
	return nil
}
