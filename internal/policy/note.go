package policy

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A Note says that a layer does not do what its author may think.
type Note struct {
	Kind NoteKind `json:"kind"`
	Key  string   `json:"key"`
	// Text is the whole message, with the file and line.
	Text string `json:"text"`

	// change is the file and the value that it tried, which stay the same when lines move.
	change string
}

// A NoteKind says what a [Note] is about.
type NoteKind string

// The kinds of note.
const (
	// Ignored is an attempt to change a locked value.
	Ignored NoteKind = "ignored"
	// Tried is a locked value that a trial has changed.
	Tried NoteKind = "tried"
	// Replaced is an unlocked list that has lost items of the organisation's or the server's.
	Replaced NoteKind = "replaced"
	// Ineffective is a lock that holds nothing up.
	Ineffective NoteKind = "ineffective"
)

// Notes returns what the user should know of how the layers combined.
func (p *Policy) Notes() []Note { return slices.Clone(p.notes) }

// AttemptsSince returns the attempts to change a locked value that an earlier policy did not make.
func (p *Policy) AttemptsSince(earlier *Policy) []Note {
	return slices.DeleteFunc(p.Notes(), func(note Note) bool {
		return note.Kind != Ignored || slices.ContainsFunc(earlier.notes, func(old Note) bool { return old.Key == note.Key && old.change == note.change })
	})
}

// attempt notes a change to a locked value, and reports whether it is made all the same.
func (d *decoder) attempt(held hold, key string, at Origin, tried any, outcome string) bool {
	note := Note{Kind: Ignored, Key: key, change: fmt.Sprintf("%s %v", at.Source, tried)}
	if d.layer.trial {
		note.Kind, outcome = Tried, "is changed for this trial only, and would be ignored when publishing or merging"
	}
	note.Text = fmt.Sprintf("%s: %s %s: %s", at.forUser(), slot{path: key}, outcome, held.cause(key))
	d.notes = append(d.notes, note)
	return d.layer.trial
}

// noteReplaced notes the items that a list loses, if the organisation or the server gave them.
func (d *decoder) noteReplaced(items []*node, at Origin, list reflect.Type, into slot) {
	if _, locked := d.holdOn(into); into.inList || locked && d.layer.trial {
		return
	}
	values, _ := valuesOf(items, list, into) // Setting the items reports a mistake.
	var lost []string
	var from Origin
	for i, item := range d.lists[into.path] {
		tier := d.tiers[item]
		if tier == builtInTier || tier >= d.layer.tier {
			continue
		}
		if old, _ := valuesOf(d.lists[into.path][i:i+1], list, into); len(without(old, values)) > 0 {
			lost, from = append(lost, itemName(item)), item.at
		}
	}
	if len(lost) > 0 {
		d.notes = append(d.notes, Note{Kind: Replaced, Key: into.path, Text: fmt.Sprintf(
			"%s: %s replaces the list in %s, and so drops %s: repeat what should stay, or lock the list there",
			at.forUser(), into, from.Source, strings.Join(lost, ", "))})
	}
}

// itemName names a list's item: by its text, its id or its first value.
func itemName(item *node) string {
	if id := item.find("id"); id.kind == scalar {
		return id.String()
	}
	if len(item.entries) > 0 {
		return item.entries[0].value.String()
	}
	return item.String()
}

// noteShadow warns of shadow mode that a layer has turned on after a lock.
func (p *Policy) noteShadow() {
	if at := p.Origin("shadow"); p.Shadow && len(p.locks) > 0 && at.layer > p.locks[0].layer && !p.Locked("shadow") {
		p.notes = append(p.notes, Note{Kind: Ineffective, Key: "shadow", Text: fmt.Sprintf(
			"%s: shadow makes every result pass, whatever %s locks: add shadow to that list to prevent this", at.forUser(), p.locks[0].From)})
	}
}
