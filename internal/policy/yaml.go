package policy

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"

	"pullgate/internal/textfile"
)

// The limits of one file. Both hold after aliases are expanded.
const (
	maxBytes = 1 << 20
	maxDepth = textfile.MaxDepth
)

// parseYAML reads a file that holds at most one document.
func parseYAML(source, text string) (*node, error) {
	root := &node{}
	reader := &yamlReader{source: source, budget: maxBytes}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, syntaxError(source, text, err)
		}
		for _, content := range document.Content {
			next, err := reader.convert(content, 1)
			switch {
			case err != nil:
				return nil, err
			case root.kind == empty:
				root = next
			case next.kind != empty:
				return nil, reader.origin(&document).errorf("a second YAML document starts here: a file holds one")
			}
		}
	}
}

func syntaxError(source, text string, err error) error {
	cause, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return Origin{Source: source}.errorf("invalid YAML: %w", err)
	}
	at := Origin{Source: source, Line: cause.Mark.Line}
	if strings.Contains(cause.Message, "max depth") {
		return tooDeep(at)
	}
	if line, slip := hiddenSlip(text, at.Line); slip != "" {
		return Origin{Source: source, Line: line}.errorf("invalid YAML: %s", slip)
	}
	switch {
	case strings.Contains(cause.Message, "cannot start any token"):
		return at.errorf(`invalid YAML: a value that starts with "@", "%%" or a backtick needs quotes`)
	case strings.Contains(cause.ContextMsg, "alias") || strings.Contains(cause.ContextMsg, "tag") || strings.Contains(cause.Message, "unknown anchor"):
		return at.errorf("invalid YAML: %s (%s)", cause.Message, quotingAdvice)
	case cause.ContextMark.Line > 0 && cause.ContextMark.Line != at.Line:
		return at.errorf("invalid YAML: %s %s from line %d", cause.Message, cause.ContextMsg, cause.ContextMark.Line)
	}
	return at.errorf("invalid YAML: %s", cause.Message)
}

// hiddenSlip looks, on a failing line and the one before it, for what an editor
// does not show and the parser does not name.
func hiddenSlip(text string, failing int) (number int, slip string) {
	for line := range strings.Lines(text) {
		switch number++; {
		case number < failing-1 || number > failing || strings.HasPrefix(strings.TrimSpace(line), "#"):
		case strings.HasPrefix(line, "```"):
			return number, "this is a Markdown code fence: remove it"
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\t") && strings.TrimSpace(line) != "":
			return number, "the line is indented with a tab: use spaces"
		case strings.Contains(line, ":\u00a0") || strings.HasPrefix(strings.TrimLeft(line, " -"), "\u00a0"):
			return number, "the line has a no-break space, as text copied from a web page does: use a plain space"
		}
	}
	return 0, ""
}

const quotingAdvice = `a value that starts with "*" or "!" needs quotes`

func tooDeep(at Origin) error {
	return at.errorf("the nesting is deeper than the limit of %d levels", maxDepth)
}

// A yamlReader turns YAML's tree into ours, expanding aliases and merge keys.
type yamlReader struct {
	source string
	// budget is how many more bytes the expanded file may take.
	budget int
}

func (r *yamlReader) origin(from *yaml.Node) Origin { return Origin{Source: r.source, Line: from.Line} }

func (r *yamlReader) convert(from *yaml.Node, depth int) (*node, error) {
	at := r.origin(from)
	if from.Kind == yaml.AliasNode {
		from = from.Alias
	}
	// Written out, a value takes at least its text and a separator.
	if r.budget -= len(from.Value) + 1; r.budget < 0 {
		return nil, at.errorf("with its aliases expanded, the file is larger than the limit of 1 MiB")
	}
	switch {
	case from.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(from.Tag, "!!"):
		// Unquoted, the glob !src/** is a tag on an empty value.
		return nil, at.errorf("%s is read as a YAML tag: %s", quote(from.Tag), quotingAdvice)
	case from.Kind == yaml.ScalarNode && from.ShortTag() == "!!null":
		return &node{at: at}, nil
	case from.Kind == yaml.ScalarNode:
		return &node{kind: scalar, at: at, text: from.Value}, nil
	case depth > maxDepth:
		return nil, tooDeep(at)
	}
	children := make([]*node, len(from.Content))
	for index, child := range from.Content {
		var err error
		if children[index], err = r.convert(child, depth+1); err != nil {
			return nil, err
		}
	}
	if from.Kind == yaml.SequenceNode {
		return &node{kind: list, at: at, items: children}, nil
	}
	return mappingOf(at, children)
}

// mappingOf pairs keys with values, and puts what merge keys bring in last.
func mappingOf(at Origin, children []*node) (*node, error) {
	var own, inherited []entry
	for index := 0; index < len(children); index += 2 {
		key, value := children[index], children[index+1]
		if key.kind != scalar {
			return nil, key.at.errorf("a key must be a name, but this one is %s", key)
		}
		if key.text != "<<" {
			own = append(own, entry{key: key.text, at: key.at, value: value})
			continue
		}
		parents := []*node{value}
		if value.kind == list {
			parents = value.items
		}
		for _, parent := range parents {
			if parent.kind != mapping {
				return nil, key.at.errorf("<< must merge a mapping, but this is %s", parent)
			}
			for _, entry := range parent.entries {
				entry.inherited = true
				inherited = append(inherited, entry)
			}
		}
	}
	return &node{kind: mapping, at: at, entries: append(own, inherited...)}, nil
}
