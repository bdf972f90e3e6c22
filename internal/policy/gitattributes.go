package policy

import (
	"strconv"
	"strings"
)

// readGitAttributes turns the lines that set or unset linguist-generated or
// linguist-vendored into files.generated. The file is git's, so a line that
// git would ignore is ignored here too.
func readGitAttributes(source, text string) (*node, error) {
	var globs []*node
	attributes := map[string]bool{"linguist-generated": true, "linguist-vendored": true}
	for index, line := range strings.Split(text, "\n") {
		pattern, rest := cutPattern(strings.TrimSpace(line))
		generated, stated := linguistState(rest, attributes)
		if !stated {
			continue
		}
		if macro, ok := strings.CutPrefix(pattern, "[attr]"); ok {
			attributes[macro] = generated
			continue
		}
		glob, ok := globOf(pattern)
		if !ok {
			continue
		}
		if !generated {
			glob = "!" + glob
		}
		globs = append(globs, &node{kind: scalar, text: glob, at: Origin{Source: source, Line: index + 1}})
	}
	return addition(globs).under("files", "generated"), nil
}

// cutPattern splits a line after its pattern, which may be quoted. A comment has neither part.
func cutPattern(line string) (pattern, rest string) {
	if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
		pattern, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it.
		return pattern, line[len(quoted):]
	}
	end := strings.IndexAny(line, " \t")
	if end < 0 || line[0] == '#' {
		return "", ""
	}
	return line[:end], line[end:]
}

// linguistState reports whether a line's attributes mark a file as not written
// by hand, and whether they say anything of that. Known holds what setting
// each attribute or macro means.
func linguistState(attributes string, known map[string]bool) (generated, stated bool) {
	for attribute := range strings.FieldsSeq(attributes) {
		name, value, _ := strings.Cut(attribute, "=")
		bare := strings.TrimLeft(name, "-!")
		if meaning, ok := known[bare]; ok {
			stated = true
			generated = generated || meaning && bare == name && !strings.EqualFold(value, "false")
		}
	}
	return generated, stated
}

// globOf translates git's pattern, in which braces are plain characters. Git
// allows no negative patterns here, and one for a folder matches no file.
func globOf(pattern string) (string, bool) {
	if strings.HasPrefix(pattern, "!") || strings.HasSuffix(pattern, "/") {
		return "", false
	}
	var glob strings.Builder
	escaped := false
	for _, char := range strings.ReplaceAll(pattern, "[[:space:]]", " ") {
		if (char == '{' || char == '}') && !escaped {
			glob.WriteByte('\\')
		}
		escaped = char == '\\' && !escaped
		glob.WriteRune(char)
	}
	return glob.String(), isGlob(glob.String())
}
