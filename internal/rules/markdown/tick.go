package markdown

import "strings"

// Tick ticks the wanted boxes of a section, and returns the new text and how many it ticked.
// It changes nothing else. The parser decides which "[ ]" is a box: each is tried in turn.
func Tick(body, heading string, wanted func(text string) bool) (ticked string, count int) {
	const mostTries = 200
	before, _ := Section(body, heading)
	for at, tries := 0, 0; tries < mostTries; at, tries = at+1, tries+1 {
		offset := strings.Index(body[at:], "[ ]")
		if offset < 0 {
			break
		}
		at += offset
		tried := body[:at] + "[x]" + body[at+len("[ ]"):]
		after, _ := Section(tried, heading)
		for i, task := range after.Tasks[:min(len(after.Tasks), len(before.Tasks))] {
			if task.Checked && !before.Tasks[i].Checked && wanted(task.Text) {
				body, before, count = tried, after, count+1
			}
		}
	}
	return body, count
}
