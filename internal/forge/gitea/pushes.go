package gitea

import (
	"context"
	"encoding/json"
	"slices"

	"pullgate/internal/pr"
)

// Pushes implements [forge.Forge].
func (c *Client) Pushes(ctx context.Context, pull *pr.Snapshot) (pushes []pr.Push, _ error) {
	reviews, err := c.listReviews(ctx, pull.Ref())
	if err != nil {
		return nil, err
	}
	events, err := c.readTimeline(ctx, pull.Ref(), reviews.inlineComments())
	for _, event := range events {
		var pushed struct {
			Forced  bool     `json:"is_force_push"`
			Commits []string `json:"commit_ids"`
		}
		if event.Type != "pull_push" || json.Unmarshal([]byte(event.Body), &pushed) != nil || len(pushed.Commits) == 0 {
			continue
		}
		// A forced push lists the old head and the new one. Any other lists its commits, sorted by their dates.
		push := pr.Push{Moment: event.moment(), By: event.User.actor(), Head: pushed.Commits[len(pushed.Commits)-1]}
		if !pushed.Forced && slices.Contains(pushed.Commits, pull.Head.SHA) {
			push.Head = pull.Head.SHA
		}
		pushes = append(pushes, push)
	}
	return pushes, err
}
