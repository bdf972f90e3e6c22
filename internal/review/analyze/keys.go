package analyze

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	keyBoundary = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`-----(BEGIN|END)[ A-Z0-9_-]{0,100}PRIVATE KEY(?: BLOCK)?-----`)
	})
	// keyBody is a run of a key's text, or the written line feed between two in a string.
	keyBody = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\[nr]|(?:[A-Za-z0-9+/]|\\/)+=*`) })
)

// privateKeys finds the text of PEM keys, a secret for each of its lines.
//
// A hunk or a search shows a key without its first line. So a line that has the
// width and the randomness of a key's is masked wherever it is, and reported
// only beside a key's boundary.
func privateKeys(text string) []secret {
	var found []secret
	if strings.Contains(text, "PRIVATE KEY") {
		previous := 0
		boundaries := keyBoundary().FindAllStringSubmatchIndex(text, -1)
		for i, boundary := range boundaries {
			next := len(text)
			if i+1 < len(boundaries) {
				next = boundaries[i+1][0]
			}
			if text[boundary[2]:boundary[3]] == "BEGIN" {
				found = append(found, keyLines(text, boundary[1], next)...)
			} else if previous == 0 {
				found = append(found, keyLines(text, 0, boundary[0])...)
			}
			previous = boundary[1]
		}
	}
	offset := 0
	for line := range strings.Lines(text) {
		if body := strings.TrimSuffix(strings.Trim(line, " \t\r\n,;"+quotes), `\n`); isKeyWidth(len(body)) && isEncoded(body) {
			start := offset + strings.Index(line, body)
			found = append(found, secret{start: start, end: start + len(body), rule: privateKeyRule, maskOnly: true})
		}
		offset += len(line)
	}
	return found
}

// isKeyWidth knows the widths of PEM, of OpenSSH and of MIME.
func isKeyWidth(width int) bool { return width == 64 || width == 70 || width == 76 }

// keyLines returns the first block of encoded runs in a part of a text, if it starts near the part's start.
func keyLines(text string, from, to int) []secret {
	const (
		// Headers such as Proc-Type come first; between runs there are only quotes and indentation.
		longestHeader, longestGap = 200, 60
		fullRun, longestKey       = 40, 1 << 14
	)
	var found []secret
	reached, ended := from, false
	for _, match := range keyBody().FindAllStringIndex(text[from:min(to, from+longestKey)], -1) {
		start, end := from+match[0], from+match[1]
		isFull := end-start >= fullRun && entropy(text[start:end]) > 3
		switch {
		case slices.Contains([]string{"+", `\n`, `\r`}, text[start:end]): // they only join the runs
		case len(found) == 0 && start-from > longestHeader, len(found) > 0 && (start-reached > longestGap || ended && !isFull):
			return found
		case isFull || len(found) > 0:
			found = append(found, secret{start: start, end: end, rule: privateKeyRule, maskOnly: len(found) > 0})
			reached, ended = end, end-start < fullRun
		}
	}
	return found
}
