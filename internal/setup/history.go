package setup

import "strings"

// HistoryLength is how many commits show a project's present habits.
const HistoryLength = 200

// A Commit is one that was made or merged on the default branch.
type Commit struct{ Author, Message string }

// titlesOf recovers people's titles. Where enough commits came from pull
// requests, those that were pushed directly, such as releases, do not count.
func titlesOf(history []Commit) []string {
	var merged, all []string
	for _, commit := range history {
		title, wasPull := titleOf(commit.Message)
		if title == "" || strings.HasSuffix(commit.Author, "[bot]") {
			continue
		}
		if all = append(all, title); wasPull {
			merged = append(merged, title)
		}
	}
	if len(merged) > len(all)/2 {
		return merged
	}
	return all
}

// titleOf undoes what a forge's merge and squash buttons do to a title.
func titleOf(message string) (title string, wasPull bool) {
	subject, body, _ := strings.Cut(strings.TrimSpace(message), "\n")
	subject = strings.TrimSpace(subject)
	switch {
	case strings.HasPrefix(subject, "Merge pull request #"):
		if strings.Contains(subject, "/dependabot/") || strings.Contains(subject, "/renovate/") {
			return "", true // A merge commit's author is whoever pressed the button.
		}
		title, _, _ = strings.Cut(strings.TrimSpace(body), "\n")
		return title, true
	case strings.HasPrefix(subject, "Merge pull request '"):
		// Gitea and Forgejo write: Merge pull request 'TITLE' (#1) from BRANCH into main
		end := strings.LastIndex(subject, "' (")
		if end < 0 || strings.Contains(subject[end:], " from renovate/") {
			return "", true
		}
		return strings.TrimPrefix(subject[:end], "Merge pull request '"), true
	case strings.HasPrefix(subject, "Merge branch "), strings.HasPrefix(subject, "Merge remote-tracking branch "):
		return "", false
	}
	if open, closed := strings.CutSuffix(subject, ")"); closed {
		if title, squashed := strings.CutSuffix(strings.TrimRight(open, "0123456789"), " (#"); squashed {
			return title, true
		}
	}
	return subject, false
}
