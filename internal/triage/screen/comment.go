package screen

import (
	"slices"
	"strings"
)

var (
	commentMarker = pattern(`^\s*(/\*+!?|//+!?|<#|#+|\*+)?`)
	// directive matches the text of a comment line that some tool reads.
	directive = pattern(`^\s*([a-z][\w-]*:[\w-]|[+$%][a-z]|[\w.-]+ *=|(type|fmt|pragma|mypy|ruff|isort|vim?|cspell):|Deprecated:|\.[A-Z]{4})` +
		`|^(export|extern|line|sys|go|include|define|if|endif|region|endregion)\b|^\s*(globals?|exported) |^(?i:requires) -` +
		`|(?i:\bno(lint|qa|sec|sonar|inspection)|(es|ts|js|py|style|ox)lint|-(ignore|disable|enable)\b|shellcheck|istanbul|[cv]8 ignore|clang-format|phpcs|falls?[ -]?thr)` +
		`|coding[:=]|-\*-|__[A-Z]|webpack[A-Z]|sourceMappingURL|SPDX-|Code generated|<reference|swagger:`)
	// example starts the part of a comment that is code, or is compared with output.
	example = pattern("```|~~~|>>>|<code>\\s*$|<pre>|[@\\\\](example|code|swagger|openapi)\\b|^\\s*((?i:unordered )?[Oo]utput:|want |CHECK|/// script)")
	tagLine = pattern(`^\s*(@|\\t?param\b)`)
	// documentingTag matches a tag with its type and name, which description may follow.
	documentingTag = pattern(`^\s*@((param|property|var)\s+(\{.*\}|\S+)(\s+[$&.]\S+)?|(returns?|throws|type)\s+(\{.*\}|\S+)|brief|note|remarks|description|deprecated)`)
	parameterName  = pattern(`^\s*@(param|property)\s+\{.*\}\s+\S+|^\s*[@\\]t?param\[[^\]]*\]\s+\S+|^\s*\\t?param\s+\S+`)
)

// commentWords splits a comment into its words, without the markers that begin
// its lines. Directives, types and examples are kept whole, so cannot change.
func commentWords(comment string) []word {
	found := []word{{text: commentMarker().FindString(comment)}}
	inExample := false
	for number, line := range strings.Split(comment, "\n") {
		text := strings.TrimSpace(line)
		body := strings.TrimSuffix(strings.TrimSuffix(text, "*/"), "#>")
		body = body[len(commentMarker().FindString(body)):]
		inExample = inExample || example().MatchString(body)
		var parts []word
		switch tag := tagOf(body); {
		case inExample || directive().MatchString(body):
			parts = []word{{text: text}}
		case tag != "":
			parts = append([]word{{text: strings.Join(strings.Fields(tag), " ")}}, words(body[len(tag):])...)
		default:
			parts = words(body)
		}
		for _, part := range parts {
			if part.line = number; part.text != "" {
				found = append(found, part)
			}
		}
	}
	return append(found, word{})
}

// tagOf returns the part of a line that a type checker or a framework may read.
func tagOf(body string) string {
	if !tagLine().MatchString(body) {
		return ""
	}
	if tag := parameterName().FindString(body); tag != "" {
		return tag
	}
	if tag := documentingTag().FindString(body); tag != "" {
		return tag
	}
	return body
}

func hasDirective(t token) bool {
	return t.kind == asComment && slices.ContainsFunc(strings.Split(t.text, "\n"), func(line string) bool {
		return directive().MatchString(line[len(commentMarker().FindString(line)):])
	})
}

// isRemark reports whether a comment is one short line of plain words.
func isRemark(comment string) bool {
	const shortest, longest = 2, 12
	count := 0
	for _, part := range commentWords(comment)[1:] {
		if part.plain {
			count++
		} else if strings.Trim(part.text, ".,!?") != "" {
			return false
		}
	}
	return shortest <= count && count <= longest && !strings.Contains(comment, "\n")
}
