package render

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Count returns "1 check" or "1,200 checks".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Number groups a number's digits in threes.
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// List returns "a, b and c", or with more than most names, "a, b and 7 more".
func List(names []string, most int) string {
	switch {
	case len(names) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	case len(names) > 1:
		return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
	}
	return strings.Join(names, "")
}

// Ago returns "just now", "5m ago", "2h ago" or "9d ago".
func Ago(elapsed time.Duration) string {
	if elapsed < time.Minute {
		return "just now"
	}
	return Span(elapsed) + " ago"
}

// Span returns "5m", "2h" or "9d". Less than a minute counts as one.
func Span(elapsed time.Duration) string {
	switch {
	case elapsed < time.Hour:
		return fmt.Sprintf("%dm", max(elapsed/time.Minute, 1))
	case elapsed < 48*time.Hour:
		return fmt.Sprintf("%dh", elapsed/time.Hour)
	}
	return fmt.Sprintf("%dd", elapsed/(24*time.Hour))
}

// Constant returns a name such as TIMED_OUT as words: "timed out".
func Constant[Name ~string](name Name) string {
	return strings.ToLower(strings.ReplaceAll(string(name), "_", " "))
}

// Place returns "path:line", or the path alone without a line.
func Place(path string, line int) string {
	if line == 0 {
		return path
	}
	return path + ":" + strconv.Itoa(line)
}
