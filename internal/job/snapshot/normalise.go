package snapshotjob

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"pullgate/internal/textfile"
)

// A normaliser brings a snapshot that was edited by hand back to the stored form:
// "3" becomes 3, "true" true, and "open" "OPEN". Unlike encoding/json, it can
// name the line of a value that fits no form.
type normaliser struct {
	text string
	// fields holds the types of each struct's fields, by their lower-case keys.
	fields map[reflect.Type]map[string]reflect.Type
}

// decodeSaved reads parsed JSON into a struct.
func decodeSaved(text string, value hujson.Value, into any) error {
	c := normaliser{text: text, fields: map[reflect.Type]map[string]reflect.Type{}}
	if err := c.normalise(&value, reflect.TypeOf(into), "the snapshot"); err != nil {
		return err
	}
	value.Minimize()
	return json.Unmarshal(value.Pack(), into)
}

func (c normaliser) normalise(value *hujson.Value, want reflect.Type, key string) error {
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	wanted, fits := expectation(want), false
	switch have := value.Value.(type) {
	case hujson.Literal:
		value.Value, fits = normaliseLiteral(have, want)
	case *hujson.Array:
		fits = wanted == "a list"
		for i := 0; fits && i < len(have.Elements); i++ {
			if err := c.normalise(&have.Elements[i], want.Elem(), key); err != nil {
				return err
			}
		}
	case *hujson.Object:
		if wanted == "an object" {
			return c.normaliseMembers(have, want)
		}
	}
	if !fits {
		found, _, _ := strings.Cut(c.text[value.StartOffset:value.EndOffset], "\n")
		return fmt.Errorf("line %d: %.60s must be %s, but is %.60s", textfile.LineAt(c.text, value.StartOffset), key, wanted, found)
	}
	return nil
}

// normaliseMembers passes over unknown keys, which a later pullgate may have added.
func (c normaliser) normaliseMembers(object *hujson.Object, want reflect.Type) error {
	for i := range object.Members {
		name, _ := object.Members[i].Name.Value.(hujson.Literal) // The parser allows only a string.
		key := name.String()
		if member := c.memberType(want, key); member != nil {
			if err := c.normalise(&object.Members[i].Value, member, key); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c normaliser) memberType(owner reflect.Type, key string) reflect.Type {
	if owner.Kind() == reflect.Map {
		return owner.Elem()
	}
	if c.fields[owner] == nil {
		c.fields[owner] = map[string]reflect.Type{}
		for _, field := range reflect.VisibleFields(owner) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name == "" {
				name = field.Name // A Fact's fields are named as they are stored.
			}
			c.fields[owner][strings.ToLower(name)] = field.Type
		}
	}
	return c.fields[owner][strings.ToLower(key)]
}

func expectation(want reflect.Type) string {
	switch kind := want.Kind(); {
	case want == reflect.TypeFor[time.Time]():
		return "a time such as 2026-03-02T12:00:00Z"
	case kind == reflect.Struct || kind == reflect.Map:
		return "an object"
	case kind == reflect.Slice:
		return "a list"
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.String:
		return "text in quotes"
	}
	return "a whole number"
}

func normaliseLiteral(have hujson.Literal, want reflect.Type) (normalised hujson.Literal, fits bool) {
	if have.Kind() == 'n' || want == reflect.TypeFor[string]() {
		return have, have.Kind() == 'n' || have.Kind() == '"'
	}
	switch text, kind := strings.TrimSpace(have.String()), want.Kind(); {
	case want == reflect.TypeFor[time.Time]():
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
			if moment, err := time.Parse(layout, strings.Replace(strings.ToUpper(text), " ", "T", 1)); err == nil {
				encoded, err := moment.MarshalJSON()
				return encoded, err == nil
			}
		}
	case kind == reflect.String:
		// Every named text type in a snapshot is an enumeration in upper case.
		return hujson.String(strings.ToUpper(text)), have.Kind() == '"'
	case kind == reflect.Bool:
		return hujson.Bool(strings.EqualFold(text, "true")), strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
	case kind == reflect.Int || kind == reflect.Int64:
		number, err := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 10, want.Bits())
		return hujson.Int(number), err == nil
	}
	return have, false
}
