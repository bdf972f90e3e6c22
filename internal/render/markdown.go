package render

import (
	"net/url"
	"strings"
	"sync"
)

// A zero-width space after "@" stops a mention, which a backslash does not.
var markdownEscaper = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(
		"&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@&#8203;",
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`, "[", `\[`, "]", `\]`, "|", `\|`, "$", `\$`,
	)
})

// Markdown makes text one line of Markdown that shows as it was written:
// no markup, HTML, hidden markers or mentions.
func Markdown(text string) string {
	text = markdownEscaper().Replace(Line(text))
	if strings.HasPrefix(text, "# ") || strings.HasPrefix(text, "##") || strings.HasPrefix(text, "-") {
		return `\` + text
	}
	return text
}

// Code makes text an inline code span that it cannot break out of.
func Code(text string) string {
	text = hideComments(Line(text))
	fence := strings.Repeat("`", longestBackticks(text)+1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// hideComments keeps text in code from being read back as a hidden marker.
func hideComments(text string) string {
	return strings.ReplaceAll(text, "<!--", "<!\u200b--")
}

func longestBackticks(text string) int {
	longest, run := 0, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

// Link makes text a Markdown link, or leaves it text if the address is no web URL.
func Link(text, address string) string {
	if address = WebURL(address); address == "" {
		return Markdown(text)
	}
	return "[" + Markdown(text) + "](" + address + ")"
}

// WebURL returns an http or https address with nothing in it that could end a
// link, or "" for any other.
func WebURL(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return ""
	}
	var safe strings.Builder
	for _, b := range []byte(parsed.String()) {
		if b <= ' ' || b > '~' || strings.IndexByte("()<>\"`|\\", b) >= 0 {
			const hex = "0123456789ABCDEF"
			safe.Write([]byte{'%', hex[b>>4], hex[b&15]})
		} else {
			safe.WriteByte(b)
		}
	}
	return safe.String()
}
