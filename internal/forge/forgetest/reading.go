package forgetest

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/diff"
	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

func testEveryPartIsKnown(t *testing.T, start func(Scene) site) {
	made := plain("cart")
	made.Statuses, made.Approved, made.Labels, made.Comments = map[string]string{"test": "success"}, true, []string{"bug"}, []string{"Thanks."}
	s := start(Scene{Files: map[string]string{".github/pull_request_template.md": "## Why\n"}, Pulls: []Pull{made}})
	pull, reviewer := s.read(1), pr.Actor{Login: Reviewer}

	equal(t, "identity", []any{pull.Repo, pull.Title, pull.Body, pull.State, pull.Author.Login, pull.Head.Name, pull.Base.Name, pull.HeadRepo, pull.Fork},
		[]any{s.Repo, made.Title, made.Body, pr.Open, Author, "cart", "main", s.Repo.String(), false})
	equal(t, "whole commit ids", pr.IsCommit(pull.Head.SHA) && pr.IsCommit(pull.BaseCommit()), true)
	equal(t, "dialect", pull.Dialect.String(), s.Forge.Dialect().String())
	equal(t, "a viewer", known(t, pull.Viewer).Login != "", true)
	equal(t, "role", known(t, pull.Permission), pr.Write)
	equal(t, "squashing", slices.Contains(known(t, pull.MergeOptions).Methods, pr.Squash), true)
	equal(t, "draft", known(t, pull.Draft), false)
	equal(t, "no time", known(t, pull.UpdatedAt).IsZero(), false)
	equal(t, "files", known(t, pull.Files), []pr.File{{Path: "cart.txt", Change: pr.Added, Additions: 3}})
	equal(t, "mergeability", known(t, pull.Mergeability), pr.Mergeability{State: pr.MergeClean})
	equal(t, "queue", known(t, pull.Queue), pr.Queue{})
	equal(t, "behind", known(t, pull.BehindBy), 0)
	equal(t, "rules", known(t, pull.Rulesets).And(known(t, pull.Protection)), pr.BranchRules{})
	equal(t, "checks", each(known(t, pull.Checks), func(check pr.Check) string { return check.Name + " " + string(check.State) }), []string{"test SUCCESS"})
	equal(t, "reviews", each(known(t, pull.Reviews), func(review pr.Review) []any { return []any{review.Author, review.State, review.Writer, review.Commit} }),
		[][]any{{reviewer, pr.Approved, true, pull.Head.SHA}})
	equal(t, "comments", each(known(t, pull.Comments), func(comment pr.Comment) []any { return []any{comment.Author, comment.Body, comment.Editor} }),
		[][]any{{reviewer, "Thanks.", pr.Actor{}}})
	equal(t, "labels", known(t, pull.Labels), pr.Labels{"bug"})
	equal(t, "labellings", each(known(t, pull.Labellings), func(added pr.Labelling) []any { return []any{added.Label, added.By} }), [][]any{{"bug", reviewer}})
	equal(t, "templates", known(t, pull.Templates), []string{"## Why\n"})
	alerts := s.Forge.Alerts(t.Context(), s.Repo, 1)
	equal(t, "empty lists", len(known(t, pull.Suites))+len(known(t, pull.Requests))+len(known(t, pull.Threads))+len(known(t, pull.Closes))+len(known(t, alerts)), 0)

	basics, err := s.Forge.ReadBasics(t.Context(), s.ref(1))
	equal(t, "basics", known(t, pr.Partial(basics, err)), forge.Basics{Head: pull.Head.SHA, Base: "main", State: pr.Open, Title: made.Title, Comments: 1})
	bare := s.Forge.Read(t.Context(), s.Repo, []int{1}, forge.Want{}).Pulls[0].Pull
	equal(t, "parts that nobody asked for are unread", bare.Checks.IsZero() && bare.Mergeability.IsZero() && bare.Reviews.IsZero(), true)
}

func testMissingThings(t *testing.T, start func(Scene) site) {
	s := start(Scene{Pulls: []Pull{plain("cart")}})
	ctx, want := t.Context(), forge.Want{Parts: AllParts(), Files: []string{"absent.yml"}}
	batch := s.Forge.Read(ctx, s.Repo, []int{99, 1}, want)
	if !errors.Is(batch.Pulls[0].Err, forge.ErrNoPull) || batch.Pulls[1].Err != nil || len(known(t, batch.Files)) != 0 {
		t.Errorf("a missing number beside a real one: %+v", batch)
	}

	nowhere := pr.Repo{Host: s.Repo.Host, Owner: s.Repo.Owner, Name: "nowhere"}
	batch = s.Forge.Read(ctx, nowhere, []int{1}, want)
	if _, err := batch.Files.Get(); err == nil || batch.Pulls[0].Err == nil || !strings.Contains(batch.Pulls[0].Err.Error(), "nowhere") {
		t.Errorf("a missing repository: %+v", batch)
	}
	if _, err := collect(s.Forge.Summaries(ctx, nowhere)); !errors.Is(err, forge.ErrNoRepo) {
		t.Errorf("listing a missing repository: %v", err)
	}
	if _, err := s.Forge.Tree(s.Repo, strings.Repeat("1", 40)).Read(ctx, "cart.txt"); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a file of a missing commit: %v", err)
	}
	err := s.BadToken.Read(ctx, s.Repo, []int{1}, want).Pulls[0].Err
	if _, rejected := errors.AsType[*forge.AuthError](err); !rejected {
		t.Errorf("a bad token: %v", err)
	}
}

func testRules(t *testing.T, start func(Scene) site) {
	with := func(branch, state string, approved bool) Pull {
		pull := plain(branch)
		pull.Statuses, pull.Approved = map[string]string{"test": state}, approved
		return pull
	}
	s := start(Scene{RequiredChecks: []string{"test"}, RequiredApprovals: 1, Pulls: []Pull{with("met", "success", true), with("red", "failure", true), with("unread", "success", false)}})
	for i, want := range [][]any{{pr.MergeClean, pr.DecisionApproved}, {pr.MergeBlocked, pr.DecisionApproved}, {pr.MergeBlocked, pr.DecisionReviewRequired}} {
		pull := s.read(i + 1)
		equal(t, pull.Head.Name, []any{known(t, pull.Mergeability).State, known(t, pull.ReviewDecision)}, want)
		equal(t, "rules", known(t, pr.Partial(pull.Rules())), pr.BranchRules{Approvals: 1, Checks: []pr.RequiredCheck{{Name: "test"}}})
	}
}

func testLongLists(t *testing.T, start func(Scene) site) {
	const length = 101 // More than a page, on any forge.
	made := Pull{Title: "Add many", Branch: "many", Files: map[string]string{}, Statuses: map[string]string{}}
	for i := range length {
		name := fmt.Sprintf("item-%03d", i)
		made.Files[name], made.Statuses[name], made.Comments = "text\n", "success", append(made.Comments, name)
	}
	pull, want := start(Scene{Pulls: []Pull{made}}).read(1), slices.Sorted(maps.Keys(made.Files))
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	equal(t, "files", sorted(each(known(t, pull.Files), func(file pr.File) string { return file.Path })), want)
	equal(t, "checks", sorted(each(known(t, pull.Checks), func(check pr.Check) string { return check.Name })), want)
	equal(t, "comments, in order", each(known(t, pull.Comments), func(comment pr.Comment) string { return comment.Body }), want)
}

func collect[T any](list iter.Seq2[T, error]) (all []T, _ error) {
	for item, err := range list {
		if err != nil {
			return all, err
		}
		all = append(all, item)
	}
	return all, nil
}

func testFinding(t *testing.T, start func(Scene) site) {
	labelled := plain("second")
	labelled.Labels, labelled.Body = []string{"urgent"}, "This is for #3."
	s := start(Scene{Pulls: []Pull{plain("first"), labelled}, Issues: []string{"Carts are empty"}})
	ctx, head := t.Context(), s.read(2).Head.SHA
	numbers := func(list iter.Seq2[forge.Page, error]) (found []int) {
		for _, page := range known(t, pr.Partial(collect(list))) {
			found = append(found, each(page.Pulls, func(pull pr.Selector) int { return pull.Number })...)
		}
		return slices.Sorted(slices.Values(found))
	}
	mentioned := func(mentions []pr.Mention, err error) []int {
		return slices.Sorted(slices.Values(each(known(t, pr.Partial(mentions, err)), func(mention pr.Mention) int { return mention.Number })))
	}
	equal(t, "open", numbers(s.Forge.OpenPulls(ctx, s.Repo)), []int{1, 2})
	equal(t, "by label", numbers(s.Forge.SearchPulls(ctx, s.Repo, "label:urgent")), []int{2})
	equal(t, "by a label that does not exist", numbers(s.Forge.SearchPulls(ctx, s.Repo, "label:unheard-of")), nil)
	equal(t, "by head", known(t, pr.Partial(s.Forge.PullsAt(ctx, s.Repo, head, ""))), []int{2})
	equal(t, "by branch", known(t, pr.Partial(s.Forge.BranchPulls(ctx, s.Repo, "second"))), []forge.BranchPull{{Number: 2, State: pr.Open, Head: head, Owner: s.Repo.Owner}})
	equal(t, "by author", mentioned(s.Forge.OpenBy(ctx, s.Repo, pr.Actor{Login: Author})), []int{1, 2})
	equal(t, "by another author", mentioned(s.Forge.OpenBy(ctx, s.Repo, pr.Actor{Login: Reviewer})), nil)
	equal(t, "by mention", mentioned(s.Forge.OpenMentioning(ctx, s.Repo, 3)), []int{2})
	equal(t, "references to no issue", mentioned(s.Forge.CrossReferences(ctx, s.Repo, 99)), nil)
	equal(t, "summaries", len(known(t, pr.Partial(collect(s.Forge.Summaries(ctx, s.Repo))))), 2)
	never := func([]forge.PullSummary) bool { return false }
	equal(t, "recent", len(known(t, pr.Partial(s.Forge.RecentPulls(ctx, s.Repo, []pr.State{pr.Open, pr.Merged}, never)))), 2)
	equal(t, "recently merged", len(known(t, pr.Partial(s.Forge.RecentPulls(ctx, s.Repo, []pr.State{pr.Merged}, never)))), 0)
}

func testCode(t *testing.T, start func(Scene) site) {
	const odd = "docs/100% sure #1?.md"
	made := plain("docs") // The branch has a folder's name.
	made.Files = map[string]string{"docs/guide.md": "new\n"}
	s := start(Scene{Files: map[string]string{"docs/guide.md": "old\n", odd: "é\n", "empty": ""}, Pulls: []Pull{made}})
	ctx, pull := t.Context(), s.read(1)

	paths := []string{"docs/guide.md", odd, "empty", "docs", "docs/absent.md", "absent/absent.md"}
	for revision, guide := range map[string]string{"HEAD": "old\n", pull.BaseCommit(): "old\n", pull.Head.SHA: "new\n"} {
		want := map[string][]byte{"docs/guide.md": []byte(guide), odd: []byte("é\n"), "empty": {}}
		equal(t, "files at "+revision, known(t, pr.Partial(s.Forge.ReadFiles(ctx, s.Repo, revision, paths))), want)
	}
	folders := known(t, pr.Partial(s.Forge.Folders(ctx, s.Repo, "HEAD", paths)))
	equal(t, "folders", slices.DeleteFunc(paths, func(path string) bool { return !folders[path] }), []string{"docs"})

	tree := s.Forge.Tree(s.Repo, pull.Head.SHA)
	equal(t, "a file of the tree", known(t, pr.Partial(tree.Read(ctx, "docs/guide.md"))), "new\n")
	for _, path := range []string{"docs", "docs/absent.md", "../pulls"} {
		if _, err := tree.Read(ctx, path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("reading %s: %v", path, err)
		}
	}
	if _, err := tree.Paths(ctx); !errors.Is(err, diff.ErrPartialTree) {
		t.Errorf("the tree does not say that it is partial: %v", err)
	}
	patches := known(t, pr.Partial(s.Forge.Patches(ctx, pull)))
	equal(t, "patches", each(patches, func(file diff.File) []any { return []any{file.Path, file.Change, len(file.Hunks)} }), [][]any{{"docs/guide.md", pr.Modified, 1}})
}

func testRolesAndIssues(t *testing.T, start func(Scene) site) {
	s := start(Scene{Pulls: []Pull{plain("cart")}, Issues: []string{"Carts are empty"}})
	for account, writes := range map[string]bool{Reviewer: true, Outsider: false, "": false} {
		equal(t, account+" may write", known(t, s.Forge.PermissionOf(t.Context(), s.Repo, pr.Actor{Login: account})).CanWrite(), writes)
	}
	hidden := pr.IssueRef{Repo: pr.Repo{Host: s.Repo.Host, Owner: s.Repo.Owner, Name: "nowhere"}, Number: 1}
	issues := known(t, pr.Partial(s.Forge.Issues(t.Context(), []pr.IssueRef{s.ref(2), s.ref(1), s.ref(99), hidden})))
	equal(t, "an issue, a pull request, no issue, and one out of sight", each(issues, func(issue pr.Issue) []any {
		_, err := issue.Comments.Get()
		return []any{issue.Title, issue.Absent, err == nil}
	}), [][]any{{"Carts are empty", false, true}, {"", true, false}, {"", true, false}, {"", false, false}})
}
