package owners

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/textfile"
)

// ParseOwners reads the plainer OWNERS format, whose lines are
//
//	PATTERN @org/team... [required]
//
// A pattern is "*", a folder from the root that ends in a slash, or one exact
// path. The last match wins, and a line that cannot be read is an error.
func ParseOwners(text string) (*File, error) {
	file := &File{}
	for index, line := range strings.Split(text, "\n") {
		words := strings.Fields(line)
		if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); comment >= 0 {
			words = words[:comment]
		}
		if len(words) == 0 {
			continue
		}
		for i, word := range words {
			words[i] = textfile.Unquote(word)
		}
		teams, err := teamsOf(words[1:])
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", index+1, err)
		}
		file.rules = append(file.rules, &rule{pattern: compilePlain(words[0]), owners: teams, line: index + 1})
	}
	return file, nil
}

func teamsOf(words []string) ([]string, error) {
	var teams []string
	for _, word := range words {
		switch {
		case strings.EqualFold(word, "required"):
		case word[0] == '@' && strings.Contains(word, "/") && !isNoOwner(word):
			teams = append(teams, word)
		default:
			return nil, fmt.Errorf(`%.60q is neither a team, such as @org/team, nor "required"`, word)
		}
	}
	if teams == nil {
		return nil, errors.New("the pattern needs a team, such as @org/team")
	}
	return teams, nil
}

func compilePlain(text string) pattern {
	if text == "*" {
		return pattern{segments: []string{anyDepth}}
	}
	literal, isFolder := strings.CutSuffix(strings.TrimPrefix(text, "/"), "/")
	escaped := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(literal)
	segments := strings.Split(escaped, "/")
	if isFolder {
		segments = append(segments, "*", anyDepth)
	}
	return pattern{segments: segments, literal: literal}
}
