package policy

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// PersonalPath is the settings file that people keep out of git, so that an
// untracked one in their checkout counts too.
const PersonalPath = ".claude/ghe.local.md"

// readPersonalSettings reads "key: value" lines between the first two "---"
// lines. It is not YAML: other tools keep keys there that need not parse.
func readPersonalSettings(source, text string) (*node, error) {
	at := Origin{Source: source, Line: 1}
	settings := &node{kind: mapping, at: at}
	lines := strings.Split(text, "\n")
	start, end := frontMatter(lines)
	// margin is the indentation of the keys. What stands deeper belongs to the key before it.
	margin := -1
	for index, line := range lines[:end] {
		line = strings.TrimRightFunc(line, unicode.IsSpace)
		if bare := strings.TrimSpace(line); bare == "" || bare[0] == '#' || margin >= 0 && indentation(line) > margin {
			continue
		}
		here := Origin{Source: source, Line: index + 1}
		key, value, hasColon := strings.Cut(line, ":")
		key, value = unquote(key), unquote(value)
		if index >= start {
			margin = indentation(line)
		}
		if value == "" && index+1 < end && indentation(lines[index+1]) > indentation(line) {
			value = unquote(lines[index+1])
		}
		known, exact := personalKey(key)
		switch wellFormed := exact && hasColon; {
		case known == "", wellFormed && value == "", !wellFormed && index < start:
		case index < start:
			return nil, here.errorf("%s must stand between two lines of ---", known)
		case !wellFormed:
			return nil, here.errorf("%s is no setting: did you mean %s?", quote(strings.TrimSpace(line)), quote(known+": VALUE"))
		default:
			settings.entries = append(settings.entries, entry{key: key, at: here, value: &node{kind: scalar, text: value, at: here}})
		}
	}
	layer := settings.under("check")
	layer.entries = append(layer.entries, entry{key: "extends", at: at, value: &node{kind: scalar, text: "ghe", at: at}})
	return layer, nil
}

// frontMatter returns the range of the lines between the fences. An opening
// fence that was typed twice, with a setting right after it, counts once.
func frontMatter(lines []string) (start, end int) {
	after := func(from int) int {
		if index := slices.IndexFunc(lines[from:], func(line string) bool { return strings.TrimSpace(line) == "---" }); index >= 0 {
			return from + index + 1
		}
		return len(lines) + 1
	}
	if start = after(0); start > len(lines) {
		return len(lines), len(lines)
	}
	if after(start) == start+1 && start+1 < len(lines) {
		key, _, _ := strings.Cut(lines[start+1], ":")
		if _, exact := personalKey(key); exact {
			start++
		}
	}
	return start, after(start) - 1
}

// personalKey returns the setting that a key names, or is a misspelling of. If a misspelt key were
// ignored as another tool's, a stricter setting would be lost without notice.
func personalKey(key string) (known string, exact bool) {
	word := key
	if end := strings.IndexAny(key, " \t=："); end > 0 {
		word = key[:end]
	}
	for _, known := range []string{"enabled", "enforcement_level", "default_reviewer"} {
		maxTypos := len(known) / 7
		if fold(word) == fold(known) || len(key) < maxQuoted && levenshtein.ComputeDistance(fold(key), fold(known)) <= maxTypos {
			return known, fold(key) == fold(known)
		}
	}
	return "", false
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// unquote takes the quotes and any comment off a value.
func unquote(value string) string {
	if value = strings.TrimSpace(value); value != "" && strings.ContainsRune(`"'`, rune(value[0])) {
		if inner, _, closed := strings.Cut(value[1:], value[:1]); closed {
			return strings.TrimSpace(inner)
		}
	}
	value, _, _ = strings.Cut(" "+value, " #")
	return strings.TrimSpace(value)
}
