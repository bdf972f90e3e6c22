package commandjob

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/command"
	"pullgate/internal/rules/hold"
	"pullgate/internal/rules/override"
)

// A handler is one command: how help shows it, who may use it, and what it does.
type handler struct {
	name, args, does string
	// whyNot says why the caller may not use it, or "".
	whyNot func(*call) string
	run    func(*call, context.Context) (answer, error)
}

func handlers() []handler {
	return []handler{
		{command.Help, "", "Lists what you may do", anyone, (*call).help},
		{command.Ready, "", "Judges the pull request again", writers, (*call).startJob},
		{command.Check, "", "Checks the project's requirements again", writers, (*call).startJob},
		{command.Review, "", "Reviews the code again", writers, (*call).startJob},
		{command.Triage, "", "Triages the contribution again", writers, (*call).startJob},
		{command.Override, "SIGNAL REASON", "Waives a signal or requirement until the next push", overriders, (*call).override},
		{command.Dismiss, "ID REASON", "Dismisses a finding. In its thread, leave out the id", writers, (*call).dismiss},
		{command.Ask, "QUESTION", "Has the model answer from the change and the repository", writers, (*call).ask},
		{command.Remember, "[for GLOB:] RULE", "Proposes a rule for later reviews, in a pull request", writers, (*call).remember},
		{command.Merge, "", "Merges this head once it passes the gate", writers, (*call).merge},
		{command.Hold, "", "Keeps the pull request from being merged", writers, (*call).hold},
		{command.Unhold, "", "Removes the hold labels", writers, (*call).hold},
	}
}

// needsReply is false for a command that starts a job, whose result is its answer.
func needsReply(given command.Command) bool {
	return !slices.Contains([]string{command.Ready, command.Check, command.Review, command.Triage}, given.Name)
}

func anyone(*call) string { return "" }

func writers(c *call) string {
	if c.role.CanWrite() {
		return ""
	}
	return "it takes write access"
}

func overriders(c *call) string {
	if c.Policy.Override.Allows(c.In.Author, c.role, c.Snapshot.Author) {
		return ""
	}
	return override.WhyNot(c.Policy.Override, c.In.Author, c.role, c.Snapshot.Author)
}

func (c *call) run(ctx context.Context) (answer, error) {
	var names []string
	for _, each := range handlers() {
		if names = append(names, each.name); each.name != c.Name {
			continue
		}
		if why := each.whyNot(c); why != "" {
			return c.refuse(why)
		} else if needsReply(c.Command) && c.Name != command.Help && c.Snapshot.State != pr.Open {
			return c.refuse("the pull request is merged or closed")
		}
		return each.run(c, ctx)
	}
	return answer{words: fmt.Sprintf("%s is not a command. Did you mean %s? %s lists what you may do.",
		c.shown(), render.Code(command.Prefix+" "+command.Nearest(c.Name, names)), render.Code(command.Prefix+" "+command.Help)), refused: true}, nil
}

func (c *call) help(context.Context) (answer, error) {
	var table strings.Builder
	for _, each := range handlers() {
		if each.whyNot(c) == "" {
			fmt.Fprintf(&table, "| `%s` | %s |\n", strings.TrimSpace(command.Prefix+" "+each.name+" "+each.args), each.does)
		}
	}
	var others string
	if !c.role.CanWrite() {
		others = "\nThe other commands take write access."
	}
	return done("You may use these commands here. Start a line with one.\n\n| Command | What it does |\n|---|---|\n%s%s", &table, others)
}

func (c *call) startJob(context.Context) (answer, error) {
	c.addJob(c.Name)
	return answer{}, nil
}

func (t *turn) addJob(name string) {
	if !slices.Contains(t.outcome.Jobs, name) {
		t.outcome.Jobs = append(t.outcome.Jobs, name)
	}
}

func (c *call) override(ctx context.Context) (answer, error) {
	pull := c.Snapshot
	pull.Permissions = map[string]pr.Fact[pr.Permission]{c.In.Author.String(): pr.Known(c.role)}
	accepted, err := override.Check(pull, c.Policy, c.Command)
	if err != nil {
		return c.refuse(err.Error())
	}
	if pushed, err := c.pushedSince(ctx); err != nil {
		return answer{}, err
	} else if pushed {
		return c.refuse(fmt.Sprintf("`%s` may have been pushed after your comment. Read it, then give the command again", pr.Short(pull.Head.SHA)))
	}
	c.reply.Overrides, c.outcome.Changed = append(c.reply.Overrides, accepted.ID), true
	return done("%s is overridden for %s. A push ends the override. The reason on record: %s",
		render.Code(accepted.ID), pr.Short(pull.Head.SHA), render.Markdown(accepted.Reason))
}

// pushedSince reports whether the head is newer than the comment. If the forge does not show
// its pushes, the head's checks have to do: none can have started before the head was pushed.
func (c *call) pushedSince(ctx context.Context) (bool, error) {
	const looks, pushLag = 3, time.Second
	pull := c.Snapshot
	for look := 1; ; look++ {
		pull.Pushes = pr.Partial(c.Forge.Pushes(ctx, pull))
		pushed, err := override.PushedSince(pull, c.In)
		if err == nil {
			return pushed, nil
		} else if !errors.Is(err, pr.ErrLagging) || look == looks {
			break
		}
		if err := c.loader.Sleep(ctx, pushLag); err != nil {
			return false, err
		}
	}
	checks, _ := pull.Checks.Get()
	earlier := slices.ContainsFunc(checks, func(check pr.Check) bool { return !check.Started.IsZero() && check.Started.Before(c.In.CreatedAt) })
	return !earlier, nil
}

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
	c.outcome.Changed = true
	return answer{words: words, steps: steps}, nil
}
