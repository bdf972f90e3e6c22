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
func (d *docket) unknown(cause error) Signal {
	return wait("could not check: %v", cause).
		next(NextStep{Maintainer, "Run it again; if this stays, check what the token may read", d.pullgate("--verbose")})
}

// unknownOf is [docket.unknown] as a whole signal.
func (d *docket) unknownOf(subject string, cause error) Signal {
	return combine(subject, []Signal{d.unknown(cause)})
}

func (d *docket) gh(verb string, flags ...string) string {
	return render.Command(slices.Concat([]string{"gh", "pr", verb}, d.target(), flags)...)
}

func (d *docket) pullgate(flags ...string) string {
	return render.Command(slices.Concat([]string{"pullgate", "ready"}, d.target(), flags)...)
}

func (d *docket) target() []string {
	return []string{strconv.Itoa(d.pull.Number), "-R", d.pull.Repo.Qualified()}
}

func (d *docket) ghRun(verb string, run pr.WorkflowRun, flags ...string) string {
	return render.Command(slices.Concat([]string{"gh", "run", verb, strconv.FormatInt(run.ID, 10), "-R", d.pull.Repo.Qualified()}, flags)...)
}

func (d *docket) inBrowser(who Who, text string) NextStep {
	return NextStep{who, text, d.gh("view", "--web")}
}

func (d *docket) askGitHub() NextStep {
	return d.inBrowser(Maintainer, "See what GitHub's merge box asks for")
}

func (d *docket) justWait() NextStep {
	return NextStep{Nobody, "Just wait", d.pullgate("--watch")}
}

func (d *docket) updateBranch() NextStep {
	return NextStep{Author, "Bring the branch up to date with " + d.pull.Base.Name, d.gh("update-branch")}
}

// resolveConflicts pulls from the URL, since a fork's remotes may have any names.
func (d *docket) resolveConflicts() NextStep {
	remote := fmt.Sprintf("https://%s/%s.git", d.pull.Repo.Host, d.pull.Repo)
	pull := render.Command("git", "pull", "--no-rebase", remote, "refs/heads/"+d.pull.Base.Name)
	return NextStep{Author, "Merge " + d.pull.Base.Name + " in and resolve the conflicts", d.gh("checkout") + " && " + pull}
}

func (d *docket) approveWorkflow(run pr.WorkflowRun) NextStep {
	const text = "Read the change, then approve its workflows"
	if run.ID == 0 {
		return d.inBrowser(Maintainer, text)
	}
	words := []string{"gh", "api", "-X", "POST", fmt.Sprintf("repos/%s/actions/runs/%d/approve", d.pull.Repo, run.ID)}
	if d.pull.Repo.Host != pr.DefaultHost {
		words = append(words, "--hostname", d.pull.Repo.Host)
	}
	return NextStep{Maintainer, text, render.Command(words...)}
}

// merge pins the head, so that the command fails if anything was pushed since.
func (d *docket) merge() NextStep {
	pin := []string{"--match-head-commit", d.pull.Head.SHA}
	rules, _ := d.pull.Rules()
	if queue, _ := d.pull.Queue.Get(); queue.Enabled || rules.Has(pr.RuleMergeQueue) {
		return NextStep{Maintainer, "Add it to the merge queue", d.gh("merge", pin...)}
	}
	options, _ := d.pull.MergeOptions.Get()
	for _, method := range options.Methods {
		if !slices.Contains(rules.BannedMethods, method) && (method != pr.MergeCommit || !rules.Has(pr.RuleLinearHistory)) {
			return NextStep{Maintainer, "Merge it", d.gh("merge", append([]string{"--" + strings.ToLower(string(method))}, pin...)...)}
		}
	}
	return NextStep{Maintainer, "Merge it; gh will ask for the method", d.gh("merge", pin...)}
}
