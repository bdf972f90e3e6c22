package github

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"unicode"
)

//go:embed queries/*.graphql
var queryFiles embed.FS

// A definition is a fragment or an operation from the queries folder, on one
// line and with every fragment that it spreads written out in place. Fragments
// cannot take arguments, and each pull request of a batch needs its own.
type definition struct {
	// on is a fragment's type.
	on string
	// text is a fragment's selections, or a whole operation.
	text string
	// keys are the names under which a fragment's selections are answered.
	keys []string
}

// mentions reports whether the definition uses a name.
func (d definition) mentions(name string) bool {
	return slices.Contains(strings.FieldsFunc(d.text, func(r rune) bool { return !unicode.IsLetter(r) }), name)
}

// definitions relies on the files' layout: a definition starts and ends in the
// first column, and its own selections are indented by two spaces.
var definitions = sync.OnceValue(func() map[string]definition {
	raw := map[string]definition{}
	names, _ := fs.Glob(queryFiles, "queries/*.graphql")
	for _, name := range names {
		source, _ := queryFiles.ReadFile(name)
		parseDefinitions(string(source), raw)
	}
	all := make(map[string]definition, len(raw))
	for name, found := range raw {
		found.text = inline(found.text, raw)
		all[name] = found
	}
	return all
})

func parseDefinitions(source string, into map[string]definition) {
	var name string
	var current definition
	for line := range strings.Lines(source) {
		words := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == '(' || r == ':' })
		switch {
		case len(words) == 0 || words[0][0] == '#':
		case strings.HasPrefix(line, "fragment "):
			name, current = words[1], definition{on: words[3]}
		case strings.HasPrefix(line, "query "), strings.HasPrefix(line, "mutation "):
			name, current = words[1], definition{text: line}
		case line[0] == '}':
			if current.on == "" {
				current.text += line
			}
			into[name] = current
		default:
			if unicode.IsLetter(rune(line[2])) {
				current.keys = append(current.keys, words[0])
			}
			current.text += line
		}
	}
}

func inline(text string, raw map[string]definition) string {
	words := strings.Fields(text)
	for i, word := range words {
		if name, ok := strings.CutPrefix(word, "..."); ok && name != "" {
			words[i] = "... on " + raw[name].on + " { " + inline(raw[name].text, raw) + " }"
		}
	}
	return strings.Join(words, " ")
}
