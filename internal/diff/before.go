package diff

import "strings"

// Before rebuilds a file as it was from how it is after the change. It reports
// false if the text is not the one that the hunks lead to.
func (f File) Before(after string) (string, bool) {
	lines := strings.Split(after, "\n")
	var before []string
	next := 0
	for _, hunk := range f.Hunks {
		// A hunk with no new lines names the line before it.
		start := hunk.NewStart
		for _, line := range hunk.Lines {
			if line.Op != Remove {
				start = line.New - 1
				break
			}
		}
		if start < next || start > len(lines) {
			return "", false
		}
		before, next = append(before, lines[next:start]...), start
		for _, line := range hunk.Lines {
			if line.Op != Remove {
				if next == len(lines) || lines[next] != line.Text {
					return "", false
				}
				next++
			}
			if line.Op != Add {
				before = append(before, line.Text)
			}
		}
	}
	return strings.Join(append(before, lines[next:]...), "\n"), true
}
