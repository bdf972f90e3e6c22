package commandjob

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/command"
	"pullgate/internal/rules/hold"
)

func (c *call) merge(context.Context) (answer, error) {
	label := c.Policy.Merge.Label
	switch {
	case label == "":
		return c.refuse("the policy's `merge.label` is empty")
	case c.options.Merges != nil && !c.options.Merges(c.Policy):
		return c.relabel([]string{label}, nil, fmt.Sprintf("Added the label %s. Automatic merging is off on this server: `serve.merge: true` turns it on.", render.Code(label)))
	}
	return c.relabel([]string{label}, nil, fmt.Sprintf("Added the label %s, which asks for a merge once the gate passes. Remove it to cancel.", render.Code(label)))
}

func (c *call) hold(ctx context.Context) (answer, error) {
	config := c.Policy.Ready.Hold
	if later, err := c.laterHold(ctx); err != nil {
		return answer{}, err
	} else if later {
		return c.refuse("a later comment has replaced it")
	}
	if c.Name == command.Hold {
		label := holdLabel(config)
		if label == "" {
			return c.refuse("the policy's `ready.hold.labels` names no label")
		}
		return c.relabel([]string{label}, nil, fmt.Sprintf("Added the label %s. `/pullgate unhold` removes it.", render.Code(label)))
	}
	labels, _ := c.Snapshot.Labels.Get()
	held, words := hold.Labels(labels, config.Labels), "It had no hold label."
	if len(held) > 0 {
		words = fmt.Sprintf("Removed %s.", render.Markdown(render.List(held, 5)))
	}
	if mark := hold.InTitle(c.Snapshot.Title, config.Titles); mark != "" {
		words += fmt.Sprintf(" Its title still says %s, which holds it too.", render.Markdown(mark))
	}
	return c.relabel(nil, held, words)
}

// holdLabel returns the first hold label that is a name and not a pattern.
func holdLabel(config policy.Hold) string {
	for _, label := range config.Labels {
		if !strings.Contains(label, "*") {
			return label
		}
	}
	return ""
}

// laterHold reports whether a writer has since asked for the opposite. Events may come out of order.
func (c *call) laterHold(ctx context.Context) (bool, error) {
	for _, other := range command.In(command.Comments(c.Snapshot)...) {
		opposite := other.Name != c.Name && (other.Name == command.Hold || other.Name == command.Unhold)
		if opposite && c.In.Moment().Before(other.In.Moment()) {
			if role, err := c.loader.RoleOf(ctx, other.In.Author); err != nil || role.CanWrite() {
				return true, err
			}
		}
	}
	return false, nil
}

// relabel also changes the snapshot's labels, for the comment's later commands.
func (c *call) relabel(add, remove []string, words string) (answer, error) {
	labels, err := c.Snapshot.Labels.Get()
	if err != nil {
		return answer{}, fmt.Errorf("cannot read the labels: %w", err)
	}
	steps := plan.Relabel(c.on, labels, add, remove, nil)
	c.Snapshot.Labels = pr.Known(append(slices.DeleteFunc(slices.Clone(labels), pr.Labels(remove).Has), add...))
	c.reply.Relabelled = true
	return answer{words: words, steps: steps}, nil
}
