package policy

import "strings"

// PersonalPath is the settings file that people keep out of git, so that an
// untracked one in their checkout counts too.
const PersonalPath = ".claude/ghe.local.md"

// readPersonalSettings reads "key: value" lines between the first two "---"
// lines. It is not YAML: other tools keep keys there that need not parse.
func readPersonalSettings(source, text string) (*node, error) {
	at := Origin{Source: source, Line: 1}
	settings := &node{kind: mapping, at: at}
	fences := 0
	for index, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "---" {
			fences++
			continue
		}
		key, value, _ := strings.Cut(line, ":")
		known := fold(key) == fold("enabled") || fold(key) == fold("enforcement_level") || fold(key) == fold("default_reviewer")
		here := Origin{Source: source, Line: index + 1}
		switch value = unquote(value); {
		case !known || value == "" || fences > 1:
		case fences == 0:
			return nil, here.errorf("%s must stand between two lines of ---", strings.TrimSpace(key))
		default:
			settings.entries = append(settings.entries, entry{key: strings.TrimSpace(key), at: here, value: &node{kind: scalar, text: value, at: here}})
		}
	}
	layer := settings.under("check")
	layer.entries = append(layer.entries, entry{key: "extends", at: at, value: &node{kind: scalar, text: "ghe", at: at}})
	return layer, nil
}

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
