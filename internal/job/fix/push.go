package fixjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pullgate/internal/apply"
	"pullgate/internal/backend/git"
	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/fix"
	"pullgate/internal/forge"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/load"
	"pullgate/internal/pr"
	"pullgate/internal/review/post"
	"pullgate/internal/rules/owners"
	"pullgate/internal/source"
)

// push pushes the kept changes, waits for CI, and posts the second review. A
// branch that cannot be pushed to gets suggestions instead.
func (f *repair) push(ctx context.Context, result *fix.Result, repair diff.Change) error {
	// Findings whose code is gone, as on a second run with the same file, are nothing to ask a person about.
	stillBlocks := slices.ContainsFunc(result.Remaining(), func(left finding.Finding) bool { return left.Severity.Blocking() && (left.Line > 0 || left.URL != "") })
	posting := post.Options{Round: max(result.Rounds, 1), Escalate: stillBlocks}
	switch {
	case result.IntroducedDefect():
		result.Notes = append(result.Notes, "Nothing was pushed, as the repairs bring in a defect of their own.")
		return nil
	case len(repair.Files) == 0 && !posting.Escalate:
		return nil
	case len(repair.Files) == 0:
		return f.postOutcome(ctx, f.Work, result, posting)
	}
	if err := f.pushCommit(ctx, result); errors.Is(err, git.ErrPushDenied) || err != nil && f.Pull.Fork && !errors.Is(err, apply.ErrStale) && ctx.Err() == nil {
		result.Notes = append(result.Notes, "The repairs are offered as suggestions instead of being pushed: "+firstLine(err)+".")
		if result.Plan, err = result.Suggest(f.Pull, f.Policy.Identities, f.Change.Files, repair.Files); err != nil {
			return err
		}
		return f.post(ctx, result)
	} else if err != nil {
		return fmt.Errorf("nothing was pushed: %w", err)
	}

	verdict, err := f.awaitCI(ctx, result.Commit)
	if err != nil {
		return err
	}
	if verdict.Unconfirmed != "" {
		result.MarkUnconfirmed(verdict.Unconfirmed)
		result.CIFailed, posting.WithholdApproval = verdict.Failed, verdict.Unconfirmed
	}
	options := f.options.Options
	options.Scope, options.Answer = source.Scope{Pull: f.Pull.Dialect.PullURL(f.Pull.Ref()), Issue: options.Scope.Issue}, nil
	again, err := reviewjob.Start(ctx, f.Loader, options)
	if err != nil {
		return fmt.Errorf("the second review was not posted: %w", err)
	}
	f.OnClose(again.Close)
	again.Model = f.Model
	if again.Pull.Head.SHA != result.Commit {
		return fmt.Errorf("the second review was not posted: %w: its head is not %s", apply.ErrStale, pr.Short(result.Commit))
	}
	return f.postOutcome(ctx, again, result, posting)
}

// postOutcome reviews the pull request, with whatever is left of the frozen findings.
func (f *repair) postOutcome(ctx context.Context, work *reviewjob.Work, result *fix.Result, posting post.Options) error {
	work.Answer = nil
	if result.Blocking() {
		posting.WithholdApproval = cmp.Or(posting.WithholdApproval, "Some findings were not repaired.")
		asker := load.Pull{Snapshot: work.Pull, Forge: work.Forge}
		work.Pull.CodeOwners = load.FirstText(ctx, asker.FilesAt(work.Pull.BaseCommit()), owners.Paths(work.Pull.Dialect))
	}
	reviewed, err := work.JudgeToPost(ctx, &posting)
	if err != nil {
		return err
	}
	locator := finding.NewLocator(reviewed.Change)
	for _, left := range slices.Concat(result.Remaining(), f.notPicked) {
		same := func(other finding.Finding) bool { return other.ID == left.ID || finding.Same(other, left) }
		if moved, found, _ := locator.Relocate(ctx, left); found && !slices.ContainsFunc(reviewed.Findings, same) {
			reviewed.Findings = append(reviewed.Findings, moved)
		}
	}
	finding.Sort(reviewed.Findings)
	if reviewed.Blocking() && !result.Blocking() {
		result.Gaps = append(result.Gaps, "The second review of the whole pull request has findings that block: see it on "+f.Pull.Dialect.String()+".")
	}
	if !reviewed.Complete {
		result.Notes = append(result.Notes, "The second review is incomplete, and approves nothing: "+strings.Join(reviewed.Gaps, " "))
	}
	planned := work.Propose(reviewed, posting)
	result.Plan = planned.Plan
	return cmp.Or(planned.Unposted, f.post(ctx, result))
}

func (f *repair) post(ctx context.Context, result *fix.Result) error {
	_, err := apply.Plan(ctx, f.Loader, result.Plan)
	if errors.Is(err, apply.ErrReadOnly) {
		result.Notes = append(result.Notes, err.Error())
		return nil
	}
	return err
}

// awaitCI polls until the checks on the pushed commit have settled, or the time is up.
func (f *repair) awaitCI(ctx context.Context, commit string) (fix.CIResult, error) {
	want := forge.Want{Parts: []forge.Part{forge.Rulesets, forge.Protection, forge.Checks, forge.Suites}}
	timeout := cmp.Or(f.options.CITimeout, DefaultCITimeout)
	wait := fix.CIWait{Before: f.Pull, Commit: commit, Policy: f.Policy, Timeout: timeout}
	// Time is counted in pauses, which is nearly all of it.
	for waited, pause := time.Duration(0), 2*time.Second; ; pause = min(pause*3/2, 30*time.Second) {
		read := f.Forge.Read(ctx, f.Pull.Repo, []int{f.Pull.Number}, want).Pulls[0]
		verdict, settled := wait.Judge(read.Pull, read.Err, waited)
		if settled || ctx.Err() != nil {
			return verdict, context.Cause(ctx)
		}
		if f.options.Progress != nil {
			f.options.Progress("Pushed " + pr.Short(commit) + "; waiting for CI")
		}
		pause = min(pause, timeout-waited)
		if err := f.Loader.Sleep(ctx, pause); err != nil {
			return verdict, err
		}
		waited += pause
	}
}
