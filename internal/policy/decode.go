package policy

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A decoder lays one layer after another over a Go value: mappings merge by
// key, lists and scalars replace. Every value is set through it, so this is where locks hold.
type decoder struct {
	// layer is the one that is being applied, and count its number.
	layer   layer
	count   int
	origins map[string]Origin
	// lists holds each list's present items, and additions those that no layer replaces.
	lists, additions map[string][]*node
	// tiers says which tier gave each item of a list.
	tiers map[*node]tier
	locks []Lock
	notes []Note
}

func newDecoder() *decoder {
	return &decoder{origins: map[string]Origin{}, lists: map[string][]*node{}, additions: map[string][]*node{}, tiers: map[*node]tier{}}
}

// apply lays a layer over a document.
func (d *decoder) apply(next layer, merged *document) error {
	d.layer = next
	d.count++
	if err := d.decode(next.root, reflect.ValueOf(merged).Elem(), slot{}); err != nil {
		return err
	}
	// These describe one file, so the next file's do not replace them.
	delete(d.lists, "extends")
	delete(d.lists, "locked")
	return d.addLocks(&merged.Policy)
}

// A slot is where a value goes: its path, and the tag of the field that holds it.
type slot struct {
	path string
	tag  reflect.StructTag
	// inList marks an item of a list, or a part of one.
	inList bool
}

func (s slot) child(key string, tag reflect.StructTag) slot {
	return slot{path: strings.TrimPrefix(s.path+"."+key, "."), tag: tag, inList: s.inList}
}

func (s slot) item(index int) slot {
	return slot{path: s.path + "[" + strconv.Itoa(index) + "]", tag: s.tag, inList: true}
}

// String names the slot in an error. A path can hold a file's own keys, so it is escaped.
func (s slot) String() string {
	if s.path == "" {
		return "the file"
	}
	return strings.Trim(strconv.Quote(s.path), `"`)
}

func (s slot) mismatch(value *node, wanted string) error {
	return value.at.errorf("%s must be %s, but is %s", s, wanted, value)
}

func (d *decoder) decode(value *node, target reflect.Value, into slot) error {
	var decodeSection func(*node, reflect.Value, slot) error
	switch target.Kind() {
	case reflect.Struct:
		decodeSection = d.decodeStruct
	case reflect.Map:
		decodeSection = d.decodeMap
	case reflect.Slice:
		decodeSection = d.decodeList
	default:
		if allowed, err := d.mayChangeScalar(value, target, into); !allowed {
			return err
		}
		d.record(into, value.at)
		return decodeScalar(value, target, into)
	}
	// A section whose lines are all commented out changes nothing.
	if value.kind == empty {
		return nil
	}
	return decodeSection(value, target, into)
}

func (d *decoder) record(into slot, at Origin) {
	at.layer = d.count
	d.origins[into.path] = at
}

// keysOf returns the keys of a struct and the fields that they set.
func keysOf(section reflect.Type) (keys []string, fields []reflect.StructField) {
	for _, field := range reflect.VisibleFields(section) {
		if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key != "" {
			keys, fields = append(keys, key), append(fields, field)
		}
	}
	return keys, fields
}

func (d *decoder) decodeStruct(value *node, target reflect.Value, into slot) error {
	entries, err := distinctEntries(value, into, fold)
	if err != nil {
		return err
	}
	d.record(into, value.at)
	keys, fields := keysOf(target.Type())
	for _, entry := range entries {
		index := slices.Index(keys, entry.key)
		if index < 0 {
			index = slices.IndexFunc(keys, func(key string) bool { return fold(key) == fold(entry.key) })
		}
		if index < 0 {
			return entry.at.errorf("unknown key %s in %s: %s", quote(entry.key), into, Suggest(entry.key, keys))
		}
		field := fields[index]
		if err := d.decode(entry.value, target.FieldByIndex(field.Index), into.child(keys[index], field.Tag)); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) decodeMap(value *node, target reflect.Value, into slot) error {
	spelling := func(key string) string { return key }
	if into.tag.Get("keys") == "lower" {
		spelling = strings.ToLower
	}
	entries, err := distinctEntries(value, into, spelling)
	if err != nil {
		return err
	}
	d.record(into, value.at)
	for _, entry := range entries {
		key, element := reflect.New(target.Type().Key()).Elem(), reflect.New(target.Type().Elem()).Elem()
		name := spelling(entry.key)
		if err := decodeScalar(&node{kind: scalar, at: entry.at, text: name}, key, slot{path: "a key of " + into.path}); err != nil {
			return err
		}
		if present := target.MapIndex(key); present.IsValid() {
			element.Set(present)
		}
		child := into.child(name, into.tag)
		if err := d.decode(entry.value, element, child); err != nil {
			return err
		}
		// A lock may have left a new entry with nothing in it.
		if _, locked := d.holdOn(child); !locked {
			d.record(child, entry.at)
		} else if element.IsZero() {
			continue
		}
		if target.IsNil() {
			target.Set(reflect.MakeMap(target.Type()))
		}
		target.SetMapIndex(key, element)
	}
	return nil
}

// distinctEntries returns a mapping's entries, of which no two may have the same spelling.
func distinctEntries(value *node, into slot, spelling func(string) string) ([]entry, error) {
	if value.kind != mapping {
		return nil, into.mismatch(value, "a mapping of keys to values")
	}
	var entries []entry
	lines := map[string]int{}
	for _, entry := range value.entries {
		name := spelling(entry.key)
		if first, seen := lines[name]; !seen {
			lines[name] = entry.at.Line
			entries = append(entries, entry)
		} else if !entry.inherited {
			return nil, entry.at.errorf("duplicate key %s in %s: it is already set on line %d", quote(entry.key), into, first)
		}
	}
	return entries, nil
}

func (d *decoder) decodeList(value *node, target reflect.Value, into slot) error {
	if value.kind == mapping {
		return into.mismatch(value, "a list")
	}
	for _, item := range value.asList() {
		d.tiers[item] = d.layer.tier
	}
	before := d.lists[into.path]
	items := slices.Concat(d.additions[into.path], value.asList())
	if value.adds {
		items = slices.Concat(before, value.items)
	}
	items, changes, err := d.permittedItems(items, value.at, target, into)
	if !changes {
		return err
	}
	if value.adds {
		d.additions[into.path] = append(d.additions[into.path], value.items...)
	}
	if len(before) > 0 {
		d.noteReplaced(items, value.at, target.Type(), into)
		d.forget(into.path + "[")
	}
	d.record(into, value.at)
	d.lists[into.path] = items
	return d.setItems(items, target, into)
}

func (d *decoder) setItems(items []*node, target reflect.Value, into slot) error {
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for index, item := range items {
		if item.kind == empty || item.kind == scalar && strings.TrimSpace(item.text) == "" {
			return item.at.errorf("%s has an empty item", into)
		}
		if err := d.decode(item, target.Index(index), into.item(index)); err != nil {
			return err
		}
	}
	return nil
}

// forget drops the origins of values that were replaced.
func (d *decoder) forget(prefix string) {
	for path := range d.origins {
		if strings.HasPrefix(path, prefix) {
			delete(d.origins, path)
			delete(d.lists, path)
		}
	}
}
