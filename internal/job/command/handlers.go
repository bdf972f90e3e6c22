package commandjob

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/command"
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
		{command.Merge, "", "Merges the pull request once it passes the gate", writers, (*call).merge},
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

func (s *session) addJob(name string) {
	if !slices.Contains(s.outcome.Jobs, name) {
		s.outcome.Jobs = append(s.outcome.Jobs, name)
	}
}
