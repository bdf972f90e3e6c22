package git

import (
	"context"
	"fmt"
	"strings"
)

// A LogEntry is a commit in a branch's history.
type LogEntry struct{ Author, Message string }

// History returns the latest commits that were made or merged on a line of
// history, newest first.
func (c *Checkout) History(ctx context.Context, tip string, most int) ([]LogEntry, error) {
	out, err := c.git(ctx, "rev-list", "--first-parent", fmt.Sprint("--max-count=", most), "--no-commit-header",
		"--encoding=UTF-8", "--format=%x00%an%n%B", "--end-of-options", tip, "--")
	if err != nil {
		return nil, err
	}
	var entries []LogEntry
	for _, record := range records(out) {
		author, message, _ := strings.Cut(record, "\n")
		entries = append(entries, LogEntry{Author: author, Message: message})
	}
	return entries, nil
}
