// Package doctorjob runs `pullgate doctor`.
package doctorjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pullgate/internal/backend/git"
	"pullgate/internal/backend/linear"
	"pullgate/internal/forge"
	"pullgate/internal/forge/forges"
	configjob "pullgate/internal/job/config"
	readyjob "pullgate/internal/job/ready"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/load"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/render"
	"pullgate/internal/rules/ci"
	"pullgate/internal/setup"
)

// pullsExamined is how many of the latest pull requests show what the token can read and what CI reports.
const pullsExamined = 20

// A Diagnosis is what is wrong with a set-up. Its JSON is a stable format.
type Diagnosis struct {
	Schema int    `json:"schema"`
	Checks []Item `json:"checks"`
	// Unauthenticated says that the forge has no valid token.
	Unauthenticated bool `json:"-"`
}

// An Item is one part of a set-up, with the remedy if something is wrong.
type Item struct {
	ID      string       `json:"id"`
	Status  ready.Status `json:"status"`
	Summary string       `json:"summary"`
	Remedy  string       `json:"remedy"`
}

func (d *Diagnosis) add(id string, status ready.Status, summary, remedy string) {
	d.Checks = append(d.Checks, Item{ID: id, Status: status, Summary: summary, Remedy: remedy})
}

// Failed reports whether anything will stop a job from working.
func (d *Diagnosis) Failed() bool {
	return slices.ContainsFunc(d.Checks, func(each Item) bool { return each.Status == ready.Fail })
}

// Options say what to examine.
type Options struct {
	Model reviewjob.ModelOptions
	// Jobs are those to try the token for, in place of the server's.
	Jobs []setup.Job
	// Server says that the environment is the server's.
	Server bool
	// App is the server's GitHub App, if it has one. AppErr is why it cannot be used.
	App    forge.App
	AppErr error
}

// Run examines the set-up. It changes nothing, and spends nothing on a model.
func Run(ctx context.Context, loader *load.Loader, options Options) (*Diagnosis, error) {
	d := &Diagnosis{Schema: 1}
	if version, err := git.Version(ctx); err != nil {
		d.add("git", ready.Fail, err.Error(), "Install a current git, and put it on PATH.")
	} else {
		d.add("git", ready.Pass, "git "+version, "")
	}
	if options.AppErr == nil {
		loader, options.AppErr = asApp(ctx, loader, options.App)
	}
	if options.AppErr != nil {
		options.App, options.Server = nil, false
		d.add("app", ready.Fail, options.AppErr.Error(), appRemedy)
	}
	reachable := examineAccess(ctx, loader, d)
	if config := examineConfiguration(ctx, loader, d); config != nil && reachable {
		examineJobs(ctx, loader, d, options, config)
		examinePulls(ctx, loader, d)
	} else {
		d.add("required-checks", ready.Skip, "not examined until the problems above are fixed", "")
	}
	examineModel(loader, d, options.Model)
	examineLinear(ctx, loader, d)
	return d, context.Cause(ctx)
}

func examineAccess(ctx context.Context, loader *load.Loader, d *Diagnosis) (reachable bool) {
	repo, repoErr := loader.DefaultRepo(ctx)
	host := cmp.Or(repo.Host, forges.DefaultHost())
	if repoErr != nil {
		d.add("repository", ready.Fail, repoErr.Error(), "Run this in a checkout of the repository, or give -R.")
	}
	client, err := loader.Forge(host)
	var viewer pr.Actor
	var role pr.Permission
	if err == nil && repoErr == nil {
		viewer, role, err = client.Access(ctx, repo)
	}
	switch d.Unauthenticated = load.Unauthenticated(err); {
	case d.Unauthenticated:
		d.add("credentials", ready.Fail, err.Error(), "A token needs to read the repository, and to write to pull requests in order to post.")
	case err != nil && !forges.For(host).Dialect(host).IsGitHub():
		d.add("host", ready.Fail, err.Error(), "Check the repository's name, the server's address and any proxy.")
	case err != nil:
		d.add("host", ready.Fail, err.Error(), "Check the repository's name, GH_HOST, GITHUB_API_URL and any proxy.")
	case repoErr == nil:
		api, source := client.Address()
		d.add("host", ready.Pass, fmt.Sprintf("%s answers at %s", repo.Qualified(), api), "")
		who := fmt.Sprintf("@%s, from %s", viewer, source)
		switch {
		case role.CanWrite():
			d.add("credentials", ready.Pass, who+", with the role "+render.Constant(role), "")
		case role == "":
			d.add("credentials", ready.Pass, who, "")
		default:
			d.add("credentials", ready.Warn, who+", with the role "+render.Constant(role)+": it cannot label, close or publish", "For those, use a token with write access.")
		}
	}
	return err == nil && repoErr == nil
}

func examineConfiguration(ctx context.Context, loader *load.Loader, d *Diagnosis) *policy.Policy {
	config, err := configjob.Run(ctx, loader)
	if _, broken := errors.AsType[load.PolicyError](err); broken && !strings.Contains(err.Error(), "cannot read the policy") {
		d.add("configuration", ready.Fail, err.Error(), "Correct the file; `pullgate config --check FILE` tries it offline.")
		return nil
	} else if err != nil {
		d.add("configuration", ready.Fail, "could not check: "+err.Error(), "The token needs to read the repository's contents.")
		return nil
	}
	files := slices.Sorted(maps.Keys(config.Sources.Files))
	if own := config.Sources.Config; own != nil {
		files = append(files, own.Name)
	}
	d.add("configuration", ready.Pass, cmp.Or(render.List(files, 5), "the defaults")+", by "+config.Source, "")
	examineOrganisation(d, config)
	return config.Policy
}

// examineOrganisation says which organisation's policy applies, and what the repository does against it.
func examineOrganisation(d *Diagnosis, config *configjob.Configuration) {
	summary := config.Organisation.String()
	if len(config.Extends) > 0 {
		summary += "; shared files: " + render.List(config.Extends, 5)
	}
	if len(config.Locks) > 0 {
		summary += "; locked: " + render.List(config.LockedKeys(), 10)
	}
	switch {
	case len(config.Notes) > 0:
		d.add("organisation", ready.Warn, summary+"; "+config.Notes[0].Text, "`pullgate config` shows each value, and every such note.")
	case config.Organisation.Found:
		d.add("organisation", ready.Pass, summary, "")
	default:
		d.add("organisation", ready.Skip, summary, "")
	}
}

// examinePulls reads the latest pull requests as ready would.
func examinePulls(ctx context.Context, loader *load.Loader, d *Diagnosis) {
	_, selection, err := loader.Recent(ctx, pullsExamined, pr.Open, pr.Merged)
	var outcomes []*load.Outcome[*pr.Snapshot]
	if len(selection.Resolved) > 0 {
		// Mergeability would be waited for, and takes no permission of its own.
		parts := slices.DeleteFunc(readyjob.Parts(), func(section forge.Part) bool { return section == forge.Mergeability })
		outcomes, err = load.Each(ctx, loader, selection, parts, func(_ context.Context, read load.Pull) (*pr.Snapshot, error) { return read.Snapshot, nil })
	}
	var pulls []*pr.Snapshot
	var gaps []error
	for _, each := range outcomes {
		if each.Err != nil {
			gaps = append(gaps, each.Err)
			continue
		}
		gaps = append(gaps, unreadable(each.Value))
		if _, err := each.Value.Checks.Get(); err == nil {
			pulls = append(pulls, each.Value)
		}
	}
	// One pull request that reads in full clears the token: another may merely have lost its base branch.
	if len(gaps) > 0 && !slices.Contains(gaps, nil) {
		err = cmp.Or(err, gaps[0])
	}
	if err != nil {
		d.add("permissions", ready.Fail, "part of a pull request cannot be read, so no verdict will be MERGE: "+err.Error(),
			"Give the token read access to pull requests, checks, statuses and contents. A fine-grained personal token cannot read checks.")
	}
	switch required, silent := ci.RequiredBy(pulls); {
	case len(silent) > 0:
		d.add("required-checks", ready.Fail, fmt.Sprintf("required, but not reported on the head of the last %s: %s", render.Count(len(pulls), "pull request"), render.List(silent, 20)),
			"Make each run on every pull request, or correct its name in the branch's rules. Until then every pull request waits for it.")
	case err != nil:
		d.add("required-checks", ready.Skip, "not examined until the problems above are fixed", "")
	case len(pulls) == 0:
		d.add("required-checks", ready.Skip, "there is no pull request to go by yet", "")
	case len(required) == 0:
		d.add("required-checks", ready.Pass, "no check is required yet, so a failed one does not stop a merge by hand", "")
	default:
		d.add("required-checks", ready.Pass, "required, and reported lately: "+render.List(required, 20), "")
	}
}

func unreadable(pull *pr.Snapshot) error {
	_, rulesErr := pull.Rules()
	return cmp.Or(gap(pull.Checks), gap(pull.Suites), rulesErr, gap(pull.ReviewDecision), gap(pull.Reviews), gap(pull.Requests),
		gap(pull.Threads), gap(pull.Comments), gap(pull.Files), gap(pull.BehindBy), gap(pull.Queue))
}

func gap[Value any](fact pr.Fact[Value]) error {
	_, err := fact.Get()
	return err
}

func examineModel(loader *load.Loader, d *Diagnosis, options reviewjob.ModelOptions) {
	switch opened, err := reviewjob.OpenModel(loader, options, ""); {
	case err != nil:
		d.add("model", ready.Fail, err.Error(), "Correct PULLGATE_MODEL or PULLGATE_PRICE.")
	case opened.Unavailable != nil && options.Model != "":
		d.add("model", ready.Fail, opened.Unavailable.Error(), "Set the key, or choose another model.")
	case opened.Meter == nil:
		d.add("model", ready.Skip, "none; only review and fix use one", "Set ANTHROPIC_API_KEY or PULLGATE_MODEL, or use `review --prepare` with your own agent.")
	default:
		d.add("model", ready.Pass, opened.Meter.Name()+" is set up; it was not called", "")
	}
}

func examineLinear(ctx context.Context, loader *load.Loader, d *Diagnosis) {
	client, err := loader.Linear()
	if client != nil {
		// Any answer, even that there is no such ticket, shows that the key works.
		_, err = client.Ticket(ctx, linear.IDFor("doctor"))
	}
	switch {
	case err != nil && !errors.Is(err, linear.ErrNotFound):
		d.add("linear", ready.Fail, err.Error(), "Check LINEAR_API_KEY and LINEAR_API_URL.")
	case client == nil:
		d.add("linear", ready.Skip, "not set up; triage works without it", "")
	default:
		d.add("linear", ready.Pass, "the key is accepted", "")
	}
}

// Text returns one line for each part, with the remedies.
func (d *Diagnosis) Text(term render.Terminal) string {
	var page strings.Builder
	for _, each := range d.Checks {
		mark, style := each.Status.Mark()
		page.WriteString(term.Hang(fmt.Sprintf("%s %-16s", term.Paint(style, mark), each.ID), render.Line(each.Summary)))
		if each.Remedy != "" {
			page.WriteString(term.Hang(strings.Repeat(" ", 18)+"→ ", each.Remedy))
		}
	}
	return page.String()
}

// Markdown returns the same as a list.
func (d *Diagnosis) Markdown() string {
	var page strings.Builder
	for _, each := range d.Checks {
		mark, _ := each.Status.Mark()
		page.WriteString(strings.TrimSpace(fmt.Sprintf("- %s **%s:** %s. %s", mark, each.ID, render.Markdown(each.Summary), each.Remedy)) + "\n")
	}
	return page.String()
}
