package policy

import "slices"

// A node is a value in a layer, whatever format the layer was written in.
type node struct {
	kind    kind
	at      Origin
	text    string  // of a scalar
	items   []*node // of a list
	entries []entry // of a mapping
	// adds marks a list that joins the lists of other layers instead of
	// replacing them or being replaced.
	adds bool
}

type kind int

const (
	empty kind = iota
	scalar
	list
	mapping
)

// An entry is a key of a mapping, and its value.
type entry struct {
	key   string
	at    Origin
	value *node
	// inherited marks an entry from a merge key, which gives way to an earlier one.
	inherited bool
}

// addition returns a list that adds to those of the other layers.
func addition(items []*node) *node {
	if len(items) == 0 {
		return &node{}
	}
	return &node{kind: list, at: items[0].at, items: items, adds: true}
}

// under returns a layer that holds only n, at the given keys.
func (n *node) under(keys ...string) *node {
	if n.kind == empty {
		return n
	}
	for _, key := range slices.Backward(keys) {
		n = &node{kind: mapping, at: n.at, entries: []entry{{key: key, at: n.at, value: n}}}
	}
	return n
}

// find returns the value of a key, which is empty if there is none.
func (n *node) find(key string) *node {
	for _, entry := range n.entries {
		if fold(entry.key) == fold(key) {
			return entry.value
		}
	}
	return &node{}
}

// asList returns the items, taking a lone scalar as a list of one.
func (n *node) asList() []*node {
	if n.kind == scalar {
		return []*node{n}
	}
	return n.items
}

// String describes the node in an error.
func (n *node) String() string {
	switch n.kind {
	case scalar:
		return quote(n.text)
	case list:
		return "a list"
	case mapping:
		return "a mapping"
	}
	return "empty"
}
