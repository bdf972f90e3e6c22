package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// An Origin is the place where a value was set.
type Origin struct {
	// Source is a file's name, "the defaults" or "preset NAME".
	Source string
	// Line counts from 1. It is 0 for the source as a whole.
	Line int

	// layer counts from 1, in the order in which the layers were applied.
	layer int
}

// String returns "source:line".
func (o Origin) String() string {
	if o.Line == 0 {
		return o.Source
	}
	return o.Source + ":" + strconv.Itoa(o.Line)
}

// forUser gives a line only for a file that the user can open.
func (o Origin) forUser() string {
	if o.Source == defaultsSource || strings.HasPrefix(o.Source, "preset ") {
		return o.Source
	}
	return o.String()
}

// An Error is a mistake in one of a policy's sources.
type Error struct {
	At  Origin
	Err error
}

func (e *Error) Error() string { return e.At.String() + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

func (o Origin) errorf(format string, args ...any) error {
	return &Error{At: o, Err: fmt.Errorf(format, args...)}
}

// maxQuoted is how many characters of a value an error repeats.
const maxQuoted = 60

// quote makes a value from a file safe and short enough to print.
func quote(text string) string {
	quoted := fmt.Sprintf("%.*q", maxQuoted, text)
	if len([]rune(text)) > maxQuoted {
		quoted += "..."
	}
	return quoted
}

// Suggest says what to write instead of a name that is not among the valid ones.
func Suggest(name string, valid []string) string {
	if len(valid) == 0 {
		return "there are none"
	}
	if near, ok := nearest(name, valid); ok {
		return "did you mean " + quote(near) + "?"
	}
	return "use one of " + strings.Join(valid, ", ")
}

// nearest returns the valid name that name is most likely a misspelling of.
func nearest(name string, valid []string) (string, bool) {
	name = fold(name)
	length := utf8.RuneCountInString(name)
	if length > maxQuoted {
		return "", false
	}
	best, limit := "", max(2, length/3)+1
	for _, candidate := range valid {
		if distance := levenshtein.ComputeDistance(name, fold(candidate)); distance < min(limit, length) {
			best, limit = candidate, distance
		}
	}
	if best != "" || length < 4 {
		return best, best != ""
	}
	// A part of a name, such as "flaky" for "allow_flaky".
	if index := slices.IndexFunc(valid, func(candidate string) bool { return strings.Contains(fold(candidate), name) }); index >= 0 {
		return valid[index], true
	}
	return "", false
}

// fold reduces snake_case, kebab-case and camelCase to one spelling.
func fold(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	return strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", "")
}
