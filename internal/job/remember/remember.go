// Package rememberjob proposes a rule for later reviews, as a pull request that changes the team's rules file.
package rememberjob

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"pullgate/internal/apply"
	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/review/conventions"
	"pullgate/internal/textfile"
)

const (
	// Branch holds the open proposal. Having one name keeps two runs from opening two.
	Branch       = "pullgate/rules"
	maxRuleBytes = 1000
)

//go:embed proposal.md
var proposalBody string

// A Rule is one line of guidance, and the glob of the files that it covers: "" for all.
type Rule struct{ Text, Glob string }

// Parse reads "RULE" or "for GLOB: RULE". A glob has a "/", "*" or "." in it, so "for example: …" is a rule.
func Parse(text string) (Rule, error) {
	rule := Rule{Text: render.PlainLine(text)}
	if scope, rest, found := strings.Cut(rule.Text+" ", ": "); found {
		glob, named := strings.CutPrefix(strings.Replace(scope, "For ", "for ", 1), "for ")
		glob = strings.Trim(glob, "`")
		if !strings.ContainsAny(glob, " `") && (strings.Contains(glob, "*") || named && strings.ContainsAny(glob, "/.")) && !strings.HasSuffix(glob, ".") && !isBold(glob) {
			rule = Rule{Text: strings.TrimSpace(rest), Glob: glob}
		}
	}
	switch {
	case rule.Text == "" || rule.Text == "RULE":
		return rule, errors.New("it gives no rule")
	case len(rule.Text)+len(rule.Glob) > maxRuleBytes:
		return rule, fmt.Errorf("a rule may have at most %d bytes", maxRuleBytes)
	case !doublestar.ValidatePattern(rule.Glob):
		return rule, fmt.Errorf("%s is not a valid glob", rule.Glob)
	}
	return rule, nil
}

// isBold reports whether a word is emphasised, as in "**Note**".
func isBold(word string) bool {
	return strings.HasPrefix(word, "*") && strings.HasSuffix(word, "*") && !strings.ContainsAny(word, "/.")
}

// Lines returns what a person would add to the rules file.
func (r Rule) Lines() string { return conventions.RuleLines(r.Text, r.Glob) }

// An Outcome says where a rule is now. Exactly one field is set.
type Outcome struct {
	// Merged says that the default branch already has it.
	Merged bool
	// Proposal is the number of the open pull request that adds it.
	Proposal int
	// Refusal is why it could not be proposed.
	Refusal error
}

// Run proposes a rule, unless that is done. The snapshot needs its MergeOptions, and asked is the comment with the command.
func Run(ctx context.Context, loader *load.Loader, read load.Pull, rule Rule, asked pr.Comment) (Outcome, error) {
	// Each round reads what the last one wrote, which another run may have overwritten.
	const rounds, listLag = 5, time.Second
	opened := false
	for range rounds {
		outcome, steps, err := propose(ctx, read, rule, asked)
		if err != nil || len(steps) == 0 {
			return outcome, err
		}
		_, starts := steps[0].(plan.StartBranch)
		if starts && opened { // The new pull request is not listed yet. Starting its branch again would close it.
			if err := loader.Sleep(ctx, listLag); err != nil {
				return Outcome{}, err
			}
			continue
		}
		_, err = apply.Plan(ctx, loader, plan.Plan{Pull: read.Snapshot.Ref(), Steps: steps})
		switch refusal, _ := errors.AsType[*forge.StatusError](err); {
		case forge.Denied(err), forge.HasStatus(err, http.StatusConflict, http.StatusUnprocessableEntity, http.StatusLocked): // The others are a protected branch or an archived repository.
			return Outcome{Refusal: refusal}, nil
		case err != nil && !errors.Is(err, forge.ErrFileChanged):
			return Outcome{}, err
		}
		opened = opened || starts && err == nil
	}
	return Outcome{}, fmt.Errorf("cannot confirm that an open pull request from %s has the rule", Branch)
}

// propose returns the steps that are left, or else the outcome.
func propose(ctx context.Context, read load.Pull, rule Rule, asked pr.Comment) (Outcome, []plan.Step, error) {
	repo := read.Snapshot.Repo
	commit := plan.CommitFile{Repo: repo, Branch: Branch, Path: conventions.RulesFile, Message: "Add a review rule"}
	addTo := func(revision string) (hasRule bool, err error) {
		files, err := read.Forge.ReadFiles(ctx, repo, revision, []string{commit.Path})
		if err != nil {
			return false, err
		}
		text, err := textfile.Decode(files[commit.Path])
		commit.Was, commit.Content = string(files[commit.Path]), conventions.WithRule(text, rule.Text, rule.Glob)
		return commit.Content == text, err
	}
	if merged, err := addTo("HEAD"); merged || err != nil {
		return Outcome{Merged: merged}, nil, err
	}
	pulls, err := read.Forge.BranchPulls(ctx, repo, Branch)
	if err != nil {
		return Outcome{}, nil, err
	}
	// A fork may have a branch of the same name.
	if at := slices.IndexFunc(pulls, func(pull forge.BranchPull) bool {
		return pull.State == pr.Open && strings.EqualFold(pull.Owner, repo.Owner)
	}); at >= 0 {
		if proposed, err := addTo(Branch); proposed || err != nil {
			return Outcome{Proposal: pulls[at].Number}, nil, err
		}
		return Outcome{}, []plan.Step{commit}, nil
	}
	options, err := read.Snapshot.MergeOptions.Get()
	if err != nil {
		return Outcome{}, nil, fmt.Errorf("cannot tell which branch is the default: %w", err)
	}
	body, err := render.Fill("proposal", proposalBody, map[string]string{
		"Who": render.Code(asked.Author.String()), "Where": render.Link(fmt.Sprint("pull request ", read.Snapshot.Number), asked.URL), "File": render.Code(commit.Path),
	})
	return Outcome{}, []plan.Step{
		plan.StartBranch{Repo: repo, Branch: Branch, From: options.DefaultBranch}, commit,
		plan.OpenPull{Repo: repo, Head: Branch, Base: options.DefaultBranch, Title: "chore: Add review rules", Body: plan.WithMarker(body, plan.Marker{Job: "remember"})},
	}, err
}
