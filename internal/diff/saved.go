package diff

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"pullgate/internal/textfile"
)

// normalize undoes what an editor or a shell did to a diff when saving it. A
// diff may quote files in any encoding, with any line ends and with trailing
// spaces, so only its own lines are evidence.
func normalize(text string) (string, error) {
	if start := text[:min(len(text), 4)]; strings.Contains(start, "\x00") || strings.HasPrefix(start, "\xff\xfe") || strings.HasPrefix(start, "\xfe\xff") {
		var err error
		if text, err = textfile.Decode([]byte(text)); err != nil {
			return "", err
		}
	}
	text = strings.TrimPrefix(text, "\ufeff")
	if !strings.Contains(strings.TrimSuffix(text, "\n"), "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	var crlf, padded bool
	for line := range numbered(text) {
		if !line.isHeader {
			continue
		}
		bare, hasCR := strings.CutSuffix(strings.TrimSuffix(line.text, "\n"), "\r")
		switch trimmed := strings.TrimRight(bare, " \t"); {
		case hasPrefix(bare, "\x1b[1mdiff ", "\x1b[1m--- ", "\x1b[36m@@ "):
			return "", fmt.Errorf("line %d has colour codes: make the diff with --no-color", line.number)
		case hasPrefix(bare, "diff --cc ", "diff --combined "):
			return "", fmt.Errorf("line %d starts the combined diff of a merge: compare with one parent instead", line.number)
		case hasPrefix(bare, "index ", "new file mode ", "deleted file mode ", "new mode ") || hasPrefix(bare, "@@ -") && strings.HasSuffix(trimmed, " @@") && strings.Count(trimmed, " ") == 3:
			// Unlike a file's name, these never end in a space.
			crlf, padded = crlf || hasCR, padded || trimmed != bare
		case hasPrefix(bare, "diff --git ", "--- ", "+++ "):
			crlf = crlf || hasCR
		}
	}
	if crlf {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if padded {
		text = unpadded(text)
	}
	return terminated(text), nil
}

func unpadded(text string) string {
	var tidy strings.Builder
	for line := range numbered(text) {
		if line.isHeader {
			line.text = strings.TrimRight(line.text, " \t\n") + "\n"
		}
		tidy.WriteString(line.text)
	}
	return tidy.String()
}

// checkCounts finds changes that follow a hunk's last counted line, as they do
// in a diff that was edited by hand, and lines that a header puts where no
// line can be. The parser would pass over both.
func checkCounts(text string) error {
	header := 0
	for line := range numbered(text) {
		switch bare := strings.TrimRight(line.text, " \t\r\n"); {
		case !line.isHeader || bare == "" || bare[0] == '\\':
		case strings.HasPrefix(bare, "@@ -"):
			if header = line.number; !inRange(bare) {
				return fmt.Errorf("line %d: the hunk's line numbers are out of range", header)
			}
		case header > 0 && hasPrefix(bare, "+", "-", " ") && bare != "--" && bare != "---" && !strings.HasPrefix(bare, "--- "):
			return fmt.Errorf("line %d: the hunk has more lines than its header on line %d counts", line.number, header)
		default:
			header = 0
		}
	}
	return nil
}

func inRange(header string) bool {
	oldRange, newRange := ranges(header)
	return !slices.ContainsFunc([]string{oldRange, newRange}, func(span string) bool {
		start, count := parseRange(span)
		return start < min(count, 1) || count < 0 || start > math.MaxInt32
	})
}

// A savedLine is a line of a diff, with its line end.
type savedLine struct {
	text   string
	number int
	// isHeader is set outside the lines that a hunk's header counts.
	isHeader bool
}

func numbered(text string) iter.Seq[savedLine] {
	return func(yield func(savedLine) bool) {
		var number, oldLeft, newLeft int
		for line := range strings.Lines(text) {
			number++
			isHeader := oldLeft <= 0 && newLeft <= 0
			switch {
			case isHeader && strings.HasPrefix(line, "@@ -"):
				oldRange, newRange := ranges(line)
				_, oldLeft = parseRange(oldRange)
				_, newLeft = parseRange(newRange)
			case isHeader || line[0] == '\\':
			case line[0] == '-':
				oldLeft--
			case line[0] == '+':
				newLeft--
			default:
				oldLeft, newLeft = oldLeft-1, newLeft-1
			}
			if !yield(savedLine{line, number, isHeader}) {
				return
			}
		}
	}
}

func ranges(header string) (oldRange, newRange string) {
	oldRange, rest, _ := strings.Cut(strings.TrimPrefix(header, "@@ -"), " +")
	newRange, _, _ = strings.Cut(rest, " ")
	return oldRange, newRange
}

// parseRange reads "12,3" or "12". What is no range counts no lines.
func parseRange(span string) (start, count int) {
	first, length, _ := strings.Cut(span, ",")
	start, err := strconv.Atoi(first)
	if err != nil {
		return 0, 0
	}
	count, _ = strconv.Atoi(cmp.Or(length, "1"))
	return start, count
}

func hasPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
