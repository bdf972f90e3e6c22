package ready

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// This file words the next steps. Every command names the repository, so that
// it works from any folder.

// unknown is the signal for something that could not be read.
func (in *input) unknown(cause error) Signal {
	return wait("could not check: %v", cause).
		next(NextStep{Maintainer, "Run it again; if this stays, check what the token may read", in.pullgate("--verbose")})
}

// unknownOf is [input.unknown] as a whole signal.
func (in *input) unknownOf(subject string, cause error) Signal {
	return combine(subject, []Signal{in.unknown(cause)})
}

func (in *input) gh(verb string, flags ...string) string {
	return render.Command(slices.Concat([]string{"gh", "pr", verb}, in.target(), flags)...)
}

func (in *input) pullgate(flags ...string) string {
	return render.Command(slices.Concat([]string{"pullgate", "ready"}, in.target(), flags)...)
}

func (in *input) target() []string {
	return []string{strconv.Itoa(in.pull.Number), "-R", in.pull.Repo.Qualified()}
}

func (in *input) ghRun(verb string, run pr.WorkflowRun, flags ...string) string {
	return render.Command(slices.Concat([]string{"gh", "run", verb, strconv.FormatInt(run.ID, 10), "-R", in.pull.Repo.Qualified()}, flags)...)
}

func (in *input) inBrowser(who Who, text string) NextStep {
	return NextStep{who, text, in.gh("view", "--web")}
}

func (in *input) askGitHub() NextStep {
	return in.inBrowser(Maintainer, "See what GitHub's merge box asks for")
}

func (in *input) justWait() NextStep {
	return NextStep{Nobody, "Just wait", in.pullgate("--watch")}
}

func (in *input) updateBranch() NextStep {
	return NextStep{Author, "Bring the branch up to date with " + in.pull.Base.Name, in.gh("update-branch")}
}

// resolveConflicts pulls from the URL, since a fork's remotes may have any names.
func (in *input) resolveConflicts() NextStep {
	remote := fmt.Sprintf("https://%s/%s.git", in.pull.Repo.Host, in.pull.Repo)
	pull := render.Command("git", "pull", "--no-rebase", remote, "refs/heads/"+in.pull.Base.Name)
	return NextStep{Author, "Merge " + in.pull.Base.Name + " in and resolve the conflicts", in.gh("checkout") + " && " + pull}
}

func (in *input) approveWorkflow(run pr.WorkflowRun) NextStep {
	const text = "Read the change, then approve its workflows"
	if run.ID == 0 {
		return in.inBrowser(Maintainer, text)
	}
	words := []string{"gh", "api", "-X", "POST", fmt.Sprintf("repos/%s/actions/runs/%d/approve", in.pull.Repo, run.ID)}
	if in.pull.Repo.Host != pr.DefaultHost {
		words = append(words, "--hostname", in.pull.Repo.Host)
	}
	return NextStep{Maintainer, text, render.Command(words...)}
}

// merge pins the head, so that the command fails if anything was pushed since.
func (in *input) merge() NextStep {
	pin := []string{"--match-head-commit", in.pull.Head.SHA}
	rules, _ := in.pull.Rules()
	if queue, _ := in.pull.Queue.Get(); queue.Enabled || rules.Has(pr.RuleMergeQueue) {
		return NextStep{Maintainer, "Add it to the merge queue", in.gh("merge", pin...)}
	}
	options, _ := in.pull.MergeOptions.Get()
	for _, method := range options.Methods {
		if !slices.Contains(rules.BannedMethods, method) && (method != pr.MergeCommit || !rules.Has(pr.RuleLinearHistory)) {
			return NextStep{Maintainer, "Merge it", in.gh("merge", append([]string{"--" + strings.ToLower(string(method))}, pin...)...)}
		}
	}
	return NextStep{Maintainer, "Merge it; gh will ask for the method", in.gh("merge", pin...)}
}
