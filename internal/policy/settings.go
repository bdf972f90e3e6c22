package policy

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
)

// A Setting is one value of a policy, and where it came from.
type Setting struct {
	Key   string `json:"key"`
	Value any    `json:"value"`
	From  string `json:"from"`
	// LockedBy is the file and line that lock it, if any do.
	LockedBy string `json:"locked_by,omitempty"`
}

// Settings lists every value of the policy. A list of plain values is one
// setting. Of bots, teams and other named entries, only what is set is listed.
func (p *Policy) Settings() []Setting {
	settings := p.settingsOf(reflect.ValueOf(*p), "", false)
	for i, setting := range settings {
		if lock := covering(p.locks, setting.Key); lock != nil {
			settings[i].LockedBy = lock.From
		}
	}
	return settings
}

func (p *Policy) settingsOf(value reflect.Value, key string, setOnly bool) []Setting {
	var all []Setting
	child := func(name string) string { return strings.TrimPrefix(key+"."+name, ".") }
	switch kind := value.Kind(); {
	case kind == reflect.Struct:
		keys, fields := keysOf(value.Type())
		for i, field := range fields {
			all = append(all, p.settingsOf(value.FieldByIndex(field.Index), child(keys[i]), setOnly)...)
		}
	case kind == reflect.Map:
		names := value.MapKeys()
		slices.SortFunc(names, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, name := range names {
			all = append(all, p.settingsOf(value.MapIndex(name), child(name.String()), true)...)
		}
	case kind == reflect.Slice && value.Type().Elem().Kind() == reflect.Struct:
		for i := range value.Len() {
			all = append(all, p.settingsOf(value.Index(i), fmt.Sprintf("%s[%d]", key, i), true)...)
		}
	case setOnly && p.Origin(key).Source == "":
	case kind == reflect.Slice && value.Len() == 0:
		all = []Setting{{Key: key, Value: []string{}, From: p.from(key, 0)}}
	case kind == reflect.Slice:
		all = []Setting{{Key: key, Value: value.Interface(), From: p.from(key, value.Len())}}
	default:
		all = []Setting{{Key: key, Value: value.Interface(), From: p.from(key, 0)}}
	}
	return all
}

// from names a value's sources: several for a list that layers add to. Only a
// file that the user can open comes with its line.
func (p *Policy) from(key string, items int) string {
	origins := []Origin{p.Origin(key)}
	for i := range items {
		item := p.Origin(fmt.Sprintf("%s[%d]", key, i))
		if item.Source != "" && !slices.ContainsFunc(origins, func(other Origin) bool { return other.Source == item.Source }) {
			origins = append(origins, item)
		}
	}
	names := make([]string, len(origins))
	for i, origin := range origins {
		names[i] = cmp.Or(origin.forUser(), defaultsSource)
	}
	return strings.Join(names, ", ")
}

// FromFile returns the sources of a policy made of one file, whose name says which kind it is.
func FromFile(file File) Sources {
	name := strings.ToLower(path.Base(strings.ReplaceAll(file.Name, `\`, "/")))
	for _, known := range compatibilityFiles() {
		if path.Ext(name) == path.Ext(known.path) && !strings.Contains(name, "pullgate") {
			return Sources{Files: map[string]string{known.path: file.Text}}
		}
	}
	return Sources{Config: &file}
}
