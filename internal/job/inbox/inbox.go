// Package inboxjob runs `pullgate inbox`: it finds the pull requests that may wait on one
// person, has package ready judge them, and keeps those that do.
package inboxjob

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pullgate/internal/forge"
	"pullgate/internal/forge/forges"
	readyjob "pullgate/internal/job/ready"
	"pullgate/internal/load"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/ready/inbox"
	"pullgate/internal/render"
)

// Options say whose inbox to list, and where to look.
type Options struct {
	// Repo is [HOST/]OWNER/REPO and Org is [HOST/]OWNER. With neither, it looks everywhere on the default repository's host.
	Repo, Org string
	// User is a login. It is "" for the token's own account.
	User string
	// PriorityLabels, if any, replace those of each repository's policy.
	PriorityLabels []string
}

// Run lists what waits on one person, the most urgent first.
func Run(ctx context.Context, loader *load.Loader, options Options) (*inbox.List, error) {
	scope, err := options.scope(ctx, loader)
	if err != nil {
		return nil, err
	}
	account := pr.ParseActor(options.User)
	if options.User == "@me" {
		account = pr.Actor{}
	} else if options.User != "" && !isName(account.Login) {
		return nil, fmt.Errorf("%q is not a user's login", options.User)
	}
	client, err := loader.Forge(scope.Host)
	if err != nil {
		return nil, err
	}
	found, err := client.Candidates(ctx, scope, account)
	if err != nil {
		return nil, err
	}
	run := &reader{loader: loader, options: options, account: found.Account, teamAsked: map[string]bool{}}
	for _, pull := range found.Asked {
		run.teamAsked[key(pull.Repo, pull.Number)] = true
	}
	var outcomes []*load.Outcome[finding]
	if all := slices.Concat(found.Asked, found.Authored, found.Mergeable); len(all) > 0 {
		outcomes, err = load.Each(ctx, loader, load.Selection{Resolved: all}, readyjob.Parts(), run.judge)
	}
	if err = errors.Join(err, load.SharedFailure(outcomes)); err != nil {
		return nil, err
	}
	return run.list(outcomes, found.Gaps), nil
}

func isName(text string) bool { return regexp.MustCompile(`^\w[\w.-]*$`).MatchString(text) }

func key(repo pr.Repo, number int) string { return strings.ToLower(fmt.Sprint(repo, "#", number)) }

func (o Options) scope(ctx context.Context, loader *load.Loader) (scope pr.Repo, err error) {
	switch {
	case o.Repo != "" && o.Org != "":
		return scope, errors.New("give a repository or an organisation, not both")
	case o.Repo != "":
		scope, err = forges.ParseRepo(o.Repo)
	case o.Org != "":
		// An owner is written like one of its repositories, less the name.
		if scope, err = forges.ParseRepo(strings.TrimSuffix(o.Org, "/") + "/any"); err != nil || !isName(scope.Owner) {
			return scope, fmt.Errorf("%q is not an organisation: write OWNER or HOST/OWNER", o.Org)
		}
		scope.Name = ""
	}
	if scope.Host == "" {
		scope.Host = forges.DefaultHost()
		if here, err := loader.DefaultRepo(ctx); err == nil && o.Repo == "" {
			scope.Host = here.Host
		}
	}
	return scope, err
}

// A reader judges the candidates for one account.
type reader struct {
	loader    *load.Loader
	options   Options
	account   pr.Actor
	teamAsked map[string]bool
	roles     load.Memo[pr.Repo, pr.Permission]
}

// A finding is what became of one candidate.
type finding struct {
	// item is nil if it does not wait on the account.
	item *inbox.Item
	// doubt says why that is not certain.
	doubt string
}

func (r *reader) judge(ctx context.Context, read load.Pull) (finding, error) {
	pull := read.Snapshot
	result, err := readyjob.Of(ctx, r.loader, read, load.Selection{All: true}, readyjob.Options{})
	if err != nil {
		return finding{}, err
	}
	// Nobody reviews their own, even for a team.
	teamAsked := r.teamAsked[key(pull.Repo, pull.Number)] && !pull.Author.Is(r.account)
	turn, waits := inbox.TurnOf(inbox.Turns(pull, result), r.account, teamAsked)
	_, requestsErr := pull.Requests.Get()
	partlyRead := result.Gate().Unread || requestsErr != nil
	switch {
	case waits:
	case partlyRead:
		return finding{doubt: "a part could not be read; `pullgate ready` says which"}, nil
	case !inbox.Passes(result):
		return finding{}, nil
	default:
		if role, err := r.role(ctx, read); err != nil {
			return finding{doubt: fmt.Sprintf("cannot tell whether %s may merge: %v", r.account, err)}, nil
		} else if !role.CanWrite() {
			return finding{}, nil
		}
		turn = inbox.MergeTurn(result, r.account.String())
	}
	config := read.Policy.Inbox
	if len(r.options.PriorityLabels) > 0 {
		config = policy.Inbox{PriorityLabels: r.options.PriorityLabels}
	}
	row := ready.Row{Pull: pr.Selector{Repo: pull.Repo, Number: pull.Number}, Result: result}
	return finding{item: &inbox.Item{Row: row, Turn: turn, Priority: inbox.PriorityOf(result.Labels, config)}}, nil
}

// role asks the forge only about someone other than the token's account.
func (r *reader) role(ctx context.Context, read load.Pull) (pr.Permission, error) {
	pull := read.Snapshot
	if viewer, _ := pull.Viewer.Get(); viewer.Is(r.account) {
		return pull.Permission.Get()
	}
	return r.roles.Get(pull.Repo, func() (pr.Permission, error) { return read.Forge.PermissionOf(ctx, pull.Repo, r.account).Get() })
}

func (r *reader) list(outcomes []*load.Outcome[finding], gaps []error) *inbox.List {
	list := &inbox.List{Owner: r.account.String(), Now: r.loader.Now()}
	for _, gap := range gaps {
		list.Gaps = append(list.Gaps, gap.Error())
	}
	var doubts []string
	doubted := map[string][]string{}
	for _, each := range outcomes {
		switch doubt := each.Value.doubt; {
		case load.Ended(each.Err), errors.Is(each.Err, forge.ErrNoPull): // The search's index was behind.
		case each.Err != nil:
			list.Items = append(list.Items, inbox.Item{Row: ready.Row{Pull: each.Selector, Err: each.Err}})
		case doubt != "":
			if doubted[doubt] == nil {
				doubts = append(doubts, doubt)
			}
			doubted[doubt] = append(doubted[doubt], fmt.Sprint(each.Repo, "#", each.Number))
		case each.Value.item != nil:
			list.Items = append(list.Items, *each.Value.item)
		}
	}
	for _, doubt := range doubts {
		list.Gaps = append(list.Gaps, "left out "+render.List(doubted[doubt], 3)+": "+doubt)
	}
	list.Sort()
	return list
}
