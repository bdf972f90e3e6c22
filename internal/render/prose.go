package render

import "strings"

// Prose is [Markdown] that keeps `code spans`, for sentences about code.
func Prose(text string) string {
	text = Line(text)
	parts := strings.Split(text, "`")
	if len(parts)%2 == 0 {
		return Markdown(text)
	}
	var safe strings.Builder
	for i, part := range parts {
		switch {
		case i%2 == 0 && part == "" && 0 < i && i < len(parts)-1, i%2 == 1 && strings.TrimSpace(part) == "":
			return Markdown(text) // Touching backticks would pair up in another way.
		case i%2 == 0:
			words := strings.TrimSpace(part)
			safe.WriteString(strings.Replace(part, words, Markdown(words), 1))
		case endsInAddress(safe.String()):
			return Markdown(text) // A bare link swallows the opening backtick.
		default:
			safe.WriteString(Code(part))
		}
	}
	return safe.String()
}

// Paragraphs is [Prose] for a longer text. It keeps paragraphs, lists and fenced code, and no other markup.
func Paragraphs(text string) string {
	var blocks, code []string
	fenced, inList := false, false
	closeFence := func() {
		blocks, code, inList = append(blocks, CodeBlock(strings.Join(code, "\n"))), nil, false
	}
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		trimmed := strings.TrimSpace(line)
		isItem := strings.HasPrefix(trimmed, "- ") || strings.HasPrefix(trimmed, "* ")
		switch {
		case strings.HasPrefix(trimmed, "```"):
			if fenced = !fenced; !fenced {
				closeFence()
			}
		case fenced:
			code = append(code, line)
		case trimmed == "":
		case isItem && inList:
			blocks[len(blocks)-1] += "\n- " + Prose(trimmed[2:])
		case isItem:
			blocks, inList = append(blocks, "- "+Prose(trimmed[2:])), true
		default:
			blocks, inList = append(blocks, Prose(trimmed)), false
		}
	}
	if fenced {
		closeFence()
	}
	return strings.Join(blocks, "\n\n")
}

func endsInAddress(text string) bool {
	const longestAddress = 2048
	text = text[max(len(text)-longestAddress, 0):]
	word := strings.ToLower(text[strings.LastIndexByte(text, ' ')+1:])
	return len(word) == longestAddress || strings.Contains(word, "://") || strings.Contains(word, "www.")
}

// Fence puts code in a fenced block that it cannot break out of. It reports
// false for code that could be made safe only by changing it.
func Fence(info, code string) (string, bool) {
	if Block(code) != code || hideComments(code) != code {
		return "", false
	}
	if code != "" && !strings.HasSuffix(code, "\n") {
		code += "\n"
	}
	fence := strings.Repeat("`", max(longestBackticks(code)+1, 3))
	return fence + info + "\n" + code + fence, true
}

// CodeBlock is [Fence] for code that may be changed as far as it takes to make it safe.
func CodeBlock(code string) string {
	block, _ := Fence("", hideComments(Block(code)))
	return block
}

// Shorten cuts text to a number of bytes, between characters, and shows that it did.
func Shorten(text string, bytes int) string {
	const ellipsis = "…"
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:max(bytes-len(ellipsis), 0)], "") + ellipsis
}
