package policy

import (
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"pullgate/internal/textfile"
)

// readReviewSettings reads JSON with comments and trailing commas, whose keys
// are the review section's: two at the top, and the others under "review".
func readReviewSettings(source, text string) (*node, error) {
	if strings.TrimSpace(text) == "" {
		return &node{}, nil
	}
	value, err := textfile.ParseJSON(text)
	if err != nil {
		return nil, Origin{Source: source}.errorf("%w", err)
	}
	root := (&jsonReader{text: text, at: Origin{Source: source, Line: 1}}).convert(value)
	inner := root.find("review")
	if inner.kind == mapping || inner.kind == empty {
		// A second "review" stays, and is reported.
		if index := slices.IndexFunc(root.entries, func(each entry) bool { return each.value == inner }); index >= 0 {
			root.entries = slices.Replace(root.entries, index, index+1, inner.entries...)
		}
	}
	return root.under("review"), nil
}

// A jsonReader turns JSON's tree into ours, in the order of the text.
type jsonReader struct {
	text string
	// at is where offset lies.
	offset int
	at     Origin
}

func (r *jsonReader) convert(from hujson.Value) *node {
	r.at.Line += strings.Count(r.text[r.offset:from.StartOffset], "\n")
	r.offset = from.StartOffset
	to := &node{at: r.at}
	switch value := from.Value.(type) {
	case *hujson.Object:
		to.kind = mapping
		for _, member := range value.Members {
			// Keys such as "$comment" and "$schema" are remarks.
			if key := r.convert(member.Name); !strings.HasPrefix(key.text, "$") && !strings.HasPrefix(key.text, "//") {
				to.entries = append(to.entries, entry{key: key.text, at: key.at, value: r.convert(member.Value)})
			}
		}
	case *hujson.Array:
		to.kind = list
		for _, element := range value.Elements {
			to.items = append(to.items, r.convert(element))
		}
	case hujson.Literal:
		if value.Kind() != 'n' {
			to.kind, to.text = scalar, value.String()
		}
	}
	return to
}
