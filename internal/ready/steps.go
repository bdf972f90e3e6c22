package ready

import (
	"slices"
	"strings"

	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/ci"
)

// This file holds the next steps that several signals share. Every command
// names the repository, so that it works from any folder.

// unknown is the signal for something that could not be read.
func (in *input) unknown(cause error) Signal {
	signal := wait("could not check: %v", cause)
	signal.unread = true
	return signal.
		next(in.runPullgate(Maintainer, "Run it again; if this stays, check what the token may read", "ready", "--verbose"))
}

// unknownOf is [input.unknown] as a whole signal.
func (in *input) unknownOf(subject string, cause error) Signal {
	return combine(subject, []Signal{in.unknown(cause)})
}

// perform advises an action on the forge.
func (in *input) perform(who Who, text string, action pr.Action) NextStep {
	var commands []string
	for _, words := range in.pull.Commands(action) {
		commands = append(commands, render.Command(words...))
	}
	return NextStep{Who: who, Text: text, Command: strings.Join(commands, " && "), Action: action}
}

// step advises an action that is about the pull request as a whole.
func (in *input) step(who Who, text string, kind pr.ActionKind) NextStep {
	return in.perform(who, text, pr.Action{Kind: kind})
}

// onCheck advises an action that is about one check.
func (in *input) onCheck(who Who, text string, kind pr.ActionKind, check pr.Check) NextStep {
	return in.perform(who, text, pr.Action{Kind: kind, Run: check.Run.ID, URL: render.WebURL(check.URL)})
}

func (in *input) runPullgate(who Who, text, command string, flags ...string) NextStep {
	return NextStep{Who: who, Text: text, Command: render.Command(slices.Concat([]string{"pullgate", command}, in.pull.CommandArgs(), flags)...)}
}

func (in *input) inBrowser(who Who, text string) NextStep { return in.step(who, text, pr.OpenPage) }

func (in *input) askForge() NextStep {
	return in.inBrowser(Maintainer, "See what "+in.pull.Dialect.String()+"'s merge box asks for")
}

func (in *input) justWait() NextStep { return in.runPullgate(Nobody, "Just wait", "ready", "--watch") }

func (in *input) updateBranch() NextStep {
	return in.step(Author, "Bring the branch up to date with "+in.pull.Base.Name, pr.UpdateBranch)
}

func (in *input) approveWorkflow(workflow ci.Result) NextStep {
	return in.onCheck(Maintainer, "Read the change, then approve its workflows", pr.ApproveRun, workflow.Check)
}

// merge advises the first merge method that both the repository and the branch rules allow.
func (in *input) merge() NextStep {
	if in.pull.UsesQueue() {
		return in.step(Maintainer, "Add it to the merge queue", pr.MergeHead)
	}
	if methods, _ := in.pull.MergeMethods(); len(methods) > 0 {
		return in.perform(Maintainer, "Merge it", pr.Action{Kind: pr.MergeHead, Method: methods[0]})
	}
	if in.pull.Dialect.IsGitHub() {
		return in.step(Maintainer, "Merge it; gh will ask for the method", pr.MergeHead)
	}
	return in.step(Maintainer, "Merge it", pr.MergeHead)
}
