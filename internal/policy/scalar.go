package policy

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"
	_ "time/tzdata" // Containers and Windows have no database of zones.

	"github.com/bmatcuk/doublestar/v4"
)

// An enumeration is a text type that allows only some values.
type enumeration interface{ Choices() []string }

// decodeScalar lets the Go type say what a scalar is, so quotes make no difference.
func decodeScalar(value *node, target reflect.Value, into slot) error {
	switch target.Kind() {
	case reflect.Bool:
		truth, ok := parseBool(value.text)
		if !ok {
			return into.mismatch(value, "true or false")
		}
		target.SetBool(truth)
	case reflect.Int:
		number, err := strconv.ParseInt(wholeNumber(value.text), 10, 32)
		if err != nil || number < 0 {
			return into.mismatch(value, fmt.Sprintf("a whole number from 0 to %d", math.MaxInt32))
		}
		target.SetInt(number)
	case reflect.String:
		if enum, ok := target.Interface().(enumeration); ok {
			return decodeChoice(value, target, into, enum.Choices())
		}
		if value.kind != scalar {
			return into.mismatch(value, "text")
		}
		target.SetString(value.text)
		return checkFormat(value, into)
	default:
		panic(fmt.Sprintf("policy: %s has the unsupported type %s", into, target.Type()))
	}
	return nil
}

// wholeNumber takes "5.0" for 5, but leaves "5.000", which some write for 5000.
func wholeNumber(text string) string { return strings.TrimSuffix(strings.TrimSpace(text), ".0") }

func parseBool(text string) (truth, ok bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}

func decodeChoice(value *node, target reflect.Value, into slot, choices []string) error {
	if value.kind != scalar {
		return into.mismatch(value, "one of "+strings.Join(choices, ", "))
	}
	truth, isBool := parseBool(value.text)
	index := slices.IndexFunc(choices, func(choice string) bool {
		meaning, isSwitch := parseBool(choice)
		return fold(choice) == fold(value.text) || isBool && isSwitch && meaning == truth
	})
	if index < 0 {
		return value.at.errorf("unknown value %s for %s: %s", value, into, Suggest(value.text, choices))
	}
	target.SetString(choices[index])
	return nil
}

func checkFormat(value *node, into slot) error {
	switch into.tag.Get("format") {
	case "glob":
		if !isGlob(strings.TrimPrefix(value.text, "!")) {
			return into.mismatch(value, "a glob, with each [ and { closed")
		}
	case "template":
		if _, err := template.New(into.String()).Parse(value.text); err != nil {
			return value.at.errorf("%w", err)
		}
	case "zone":
		if _, err := time.LoadLocation(value.text); err != nil {
			return into.mismatch(value, "a time zone, such as America/New_York")
		}
	case "period":
		if _, ok := parsePeriod(value.text); !ok {
			return into.mismatch(value, "a length of time such as 36h, 3d or 2w, or off")
		}
	case "regex":
		if _, err := syntax.Parse(value.text, syntax.Perl); err != nil {
			return value.at.errorf("%s is not a regular expression (RE2): %s", into, regexCause(err))
		}
	}
	return nil
}

func isGlob(text string) bool { return text != "" && doublestar.ValidatePattern(text) }

func regexCause(err error) string {
	if cause, ok := errors.AsType[*syntax.Error](err); ok {
		return fmt.Sprintf("%s in %s", cause.Code, quote(cause.Expr))
	}
	return err.Error()
}
