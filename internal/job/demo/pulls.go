package demojob

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"pullgate/internal/check"
	"pullgate/internal/diff"
	mergejob "pullgate/internal/job/merge"
	readyjob "pullgate/internal/job/ready"
	snapshotjob "pullgate/internal/job/snapshot"
	"pullgate/internal/merge"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/ready/inbox"
	"pullgate/internal/render"
	"pullgate/internal/triage"
	"pullgate/internal/triage/screen"
)

// This file has the demos that judge invented pull requests.

// A shop is the invented repository, with a pull request of each verdict.
type shop struct {
	now                      time.Time
	policy                   *policy.Policy
	passing, waiting, broken *pr.Snapshot
}

func openShop(config string) (s shop, err error) {
	for name, pull := range map[string]**pr.Snapshot{"merge": &s.passing, "wait": &s.waiting, "fix": &s.broken} {
		text, _ := files.ReadFile("files/" + name + ".json") // What is missing does not parse.
		snapshot, err := snapshotjob.Parse(string(text))
		if err != nil {
			return s, fmt.Errorf("%s.json: %w", name, err)
		}
		*pull, s.now = snapshot.Pull, snapshot.TakenAt
		snapshot.Pull.Labels, snapshot.Pull.Labellings = pr.Known(pr.Labels{}), pr.Known([]pr.Labelling{})
		snapshot.Pull.Templates, snapshot.Pull.Closes, snapshot.Pull.Issues = pr.Known([]string{}), pr.Known([]pr.IssueRef{}), pr.Known([]pr.Issue{})
	}
	s.policy, err = policy.Load(policy.Sources{Config: &policy.File{Name: ".pullgate.yml", Text: config}})
	return s, err
}

func (s shop) verdict(pull *pr.Snapshot) *ready.Result {
	return readyjob.Judge(pull, s.policy, s.now, readyjob.Options{})
}

func (p *page) ready(context.Context) error {
	s, err := openShop("")
	if err != nil {
		return err
	}
	p.show("Three invented pull requests, judged offline.\n")
	for _, pull := range []*pr.Snapshot{s.passing, s.waiting, s.broken} {
		p.show(s.verdict(pull).Text(p.term))
	}
	return nil
}

func (p *page) check(context.Context) error {
	s, err := openShop("")
	if err != nil {
		return err
	}
	s.passing.Body = "Checkout failed on an empty cart. Its total is now zero, and a test covers that."
	result, err := check.Judge(s.passing, s.policy)
	if err == nil {
		err = result.Propose(check.Archive{Now: s.now})
	}
	if err != nil {
		return err
	}
	p.show(p.say("An invented pull request, checked offline. It could merge, but the project also wants a linked issue."))
	p.show(p.typed("pullgate check 41 --dry-run"), result.Text(p.term), "\n", result.Plan.Text(p.term))
	return nil
}

func (p *page) triage(context.Context) error {
	s, err := openShop("triage:\n  title: {types: [feat, fix, docs]}\n  teams: {checkout: {label: 'team:checkout'}}\n")
	if err != nil {
		return err
	}
	s.broken.Title, s.broken.Body = "fix: Round tax per line", ""
	s.passing.Title, s.passing.Body = "fix: Return a zero total for an empty cart", "Checkout failed on an empty cart. Its total is now zero, and a test covers that."
	p.show(p.say("Two invented pull requests from outside the project, triaged offline."))
	for _, pull := range []*pr.Snapshot{s.broken, s.passing} {
		pull.Fork, pull.HeadRepo = true, "contributor/shop"
		pull.Permissions = map[string]pr.Fact[pr.Permission]{pull.Author.String(): pr.Known(pr.Read)}
		result, err := triage.Judge(triage.Facts{
			Pull: pull, Owners: pr.Known("/src/ @acme/checkout\n"), Patches: pr.Known(patchesOf(pull)), Screened: pr.Known(screen.Change{}),
			Duplicates: pr.Known([]pr.Mention{}), Ticket: pr.Known[*pr.Ticket](nil), Related: pr.Known([]pr.Ticket{}),
		}, s.policy, triage.Options{})
		if err == nil {
			result, err = result.Propose(triage.Unattended(false))
		}
		if err != nil {
			return err
		}
		p.show(p.typed(fmt.Sprint("pullgate triage ", pull.Number, " --dry-run")), result.Text(p.term), "\n", result.Plan.Text(p.term))
	}
	return nil
}

// patchesOf invents a change of one line of code in each of a pull request's files.
func patchesOf(pull *pr.Snapshot) []diff.File {
	var text strings.Builder
	changed, _ := pull.Files.Get()
	for _, file := range changed {
		fmt.Fprintf(&text, "diff --git a/%[1]s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n@@ -1 +1 @@\n-const total = sum(lines);\n+const total = sum(lines.map(round));\n", file.Path)
	}
	patches, _ := diff.Parse(text.String())
	return patches
}

// merge plays the forge's part between the decisions that package merge makes.
func (p *page) merge(context.Context) error {
	s, err := openShop("")
	if err != nil {
		return err
	}
	p.show(p.say("Two invented pull requests, offline. The branch main takes only up-to-date branches. The decisions are real, and nothing is written."))
	text := []string{p.typed("pullgate merge 41 43 --wait")}
	var memory merge.Memory
	decide := func(pull *pr.Snapshot, forgeDid string) {
		if s.now = s.now.Add(time.Minute); forgeDid != "" {
			text = append(text, "\n", p.scripted(forgeDid), "\n")
		}
		decision := merge.Decide(merge.Input{Pull: pull, Policy: s.policy, Gate: mergejob.GateOf(s.verdict(pull)), Now: s.now, Memory: memory, Options: merge.Options{Wait: true}})
		result := &merge.Result{State: decision.State, Reason: decision.Reason, Number: pull.Number}
		result.Describe(pull)
		memory, text = decision.Memory, append(text, result.Text(p.term))
		for _, step := range decision.Steps {
			text = append(text, p.term.Hang("        "+p.term.Paint(render.Accent, "→")+" ", step.String()))
		}
	}
	decide(s.broken, "")

	pull := s.passing
	passed, _ := pull.Checks.Get()
	pull.Mergeability = pr.Known(pr.Mergeability{State: pr.MergeBehind})
	decide(pull, "")

	running := slices.Clone(passed)
	for i := range running {
		running[i].State = pr.InProgress
	}
	pull.Head.SHA, pull.BehindBy, pull.Checks = "c41d0e7a9b3f52d86e10a4c7f98b2d3e5a6f7081", pr.Known(0), pr.Known(running)
	pull.Mergeability, pull.UpdatedAt = pr.Known(pr.Mergeability{State: pr.MergeBlocked}), pr.Known(s.now)
	decide(pull, "the forge updates the branch, and CI starts on the new head.")

	pull.Checks, pull.Mergeability = pr.Known(passed), pr.Known(pr.Mergeability{State: pr.MergeClean})
	decide(pull, "CI passes.")
	p.show(text...)
	return nil
}

func (p *page) inbox(context.Context) error {
	s, err := openShop("")
	if err != nil {
		return err
	}
	you := pr.Actor{Login: "maintainer"}
	s.broken.Author = you
	s.waiting.Requests, s.waiting.Labels = pr.Known([]pr.Request{{Reviewer: you}}), pr.Known(pr.Labels{"priority:high"})
	list := &inbox.List{Owner: you.String(), Now: s.now}
	for i, pull := range []*pr.Snapshot{s.passing, s.waiting, s.broken} {
		pull.Activity = pr.Known(pr.Activity{Opened: s.now.Add(-time.Duration(i+1) * 26 * time.Hour)})
		result := s.verdict(pull)
		turn, waits := inbox.TurnOf(inbox.Turns(pull, result), you, false)
		if !waits {
			turn = inbox.MergeTurn(result, you.String())
		}
		row := ready.Row{Pull: pr.Selector{Repo: pull.Repo, Number: pull.Number}, Result: result}
		list.Items = append(list.Items, inbox.Item{Row: row, Turn: turn, Priority: inbox.PriorityOf(result.Labels, s.policy.Inbox)})
	}
	list.Sort()
	p.show(p.say("Three invented pull requests that wait on you, judged offline. You are asked to review one, wrote another, and could merge the third."))
	p.show(p.typed("pullgate inbox"), list.Text(p.term))
	return nil
}
