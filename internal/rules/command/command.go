// Package command reads the commands that people write in comments.
//
// A command counts by the person's own unedited words. So whoever needs to know
// of an override or a dismissal reads it here, and never from pullgate's reply.
package command

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/rules/markdown"
)

// The commands' names.
const (
	Help     = "help"
	Ready    = "ready"
	Check    = "check"
	Review   = "review"
	Triage   = "triage"
	Override = "override"
	Dismiss  = "dismiss"
	Ask      = "ask"
	Remember = "remember"
	Merge    = "merge"
	Hold     = "hold"
	Unhold   = "unhold"
)

// Prefix starts a command.
const Prefix = "/pullgate"

// reviewAlias is another way to write "/pullgate review".
const reviewAlias = "/ai-pr-review"

// most is how many commands of one comment count.
const most = 10

// A Command is one line of a comment that starts with [Prefix].
// Anybody can write one, so look up what its author may do before obeying it.
type Command struct {
	// Name is in lower case, and may be unknown. The prefix alone is [Help].
	Name string
	// Args is the rest of the line, as it was typed.
	Args string
	// Text is Args with the lines that follow, up to the next command.
	Text string
	// In is the comment that holds it.
	In pr.Comment
}

// First splits Args into its first word and the rest.
func (c Command) First() (word, rest string) { return firstWord(c.Args) }

func firstWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if words := strings.Fields(text); len(words) > 0 {
		word = words[0]
	}
	return word, strings.TrimSpace(text[len(word):])
}

// In returns the commands in some comments, in order. A command starts a line outside quotes
// and code, in a comment that [Counts].
func In(comments ...pr.Comment) (commands []Command) {
	for _, comment := range comments {
		if Counts(comment) {
			commands = append(commands, parse(comment)...)
		}
	}
	return commands
}

// Counts reports whether a comment is a person's own words. It is not if it was edited or hidden,
// if its author is a bot or deleted, or if pullgate wrote it with a person's token.
func Counts(comment pr.Comment) bool {
	_, marked := plan.MarkerIn(comment.Body)
	edited := comment.Edited()
	return !marked && !edited && !comment.Hidden && !comment.Author.Bot && comment.Author.Login != ""
}

// Named returns the commands with one name in some comments, in order.
func Named(name string, comments ...pr.Comment) (commands []Command) {
	for _, command := range In(comments...) {
		if command.Name == name {
			commands = append(commands, command)
		}
	}
	return commands
}

// Nearest returns the name that a mistyped one is most like.
func Nearest(mistyped string, names []string) string {
	mistyped = fmt.Sprintf("%.40s", mistyped)
	return slices.MinFunc(names, func(a, b string) int {
		return levenshtein.ComputeDistance(mistyped, a) - levenshtein.ComputeDistance(mistyped, b)
	})
}

func parse(comment pr.Comment) (commands []Command) {
	lines := strings.Split(strings.ReplaceAll(comment.Body, "\r\n", "\n"), "\n")
	starts := commandLines(lines)
	for i, start := range starts[:min(len(starts), most)] {
		end := len(lines)
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		command := Command{Name: Review, In: comment}
		prefix, rest := firstWord(lines[start])
		if command.Args = rest; strings.EqualFold(prefix, Prefix) {
			command.Name, command.Args = firstWord(rest)
		}
		if command.Name = strings.ToLower(command.Name); command.Name == "" {
			command.Name = Help
		}
		command.Text = strings.TrimSpace(command.Args + "\n" + strings.Join(lines[start+1:end], "\n"))
		commands = append(commands, command)
	}
	return commands
}

// commandLines returns the numbers of the lines that hold a command. It tags each line
// that looks like one with its number, and sees which tags come through as prose.
func commandLines(lines []string) (numbers []int) {
	tag := "/" + rand.Text() + "%d" // The comment cannot hold it.
	var tagged strings.Builder
	found := false
	for number, line := range lines {
		if word, _ := firstWord(line); strings.EqualFold(word, Prefix) || strings.EqualFold(word, reviewAlias) {
			line, found = strings.Replace(line, word, fmt.Sprintf(tag, number), 1), true
		}
		tagged.WriteString(line + "\n")
	}
	if !found {
		return nil
	}
	for _, line := range markdown.ProseLines(tagged.String()) {
		var number int
		if _, err := fmt.Sscanf(line, tag, &number); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
