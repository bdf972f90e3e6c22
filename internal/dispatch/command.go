package dispatch

import (
	"slices"
	"strings"

	"pullgate/internal/pr"
)

// A Command is a comment's request for one job. Anybody can write one, so look up
// what its author may do before obeying it.
type Command struct {
	Job string
	By  pr.Actor
}

// commandIn reads only the start of the first line. So a quoted or fenced command
// does not count, and no later word can become an option.
func commandIn(comment pr.Comment) Command {
	line, _, _ := strings.Cut(comment.Body, "\n")
	words := strings.Fields(strings.ToLower(line))
	switch {
	case !strings.HasPrefix(line, "/"):
	case words[0] == "/ai-pr-review":
		return Command{Job: Review, By: comment.Author}
	case words[0] == "/pullgate" && len(words) > 1 && slices.Contains([]string{Ready, Check, Review, Triage}, words[1]):
		return Command{Job: words[1], By: comment.Author}
	}
	return Command{}
}
