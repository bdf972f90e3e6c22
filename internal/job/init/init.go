// Package initjob runs `pullgate init`.
package initjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"pullgate/internal/apply"
	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/setup"
)

// Options are the flags of init.
type Options struct {
	setup.Options
	// Secrets is the folder for the server's secrets; "" is one in the user's configuration.
	Secrets string
	DryRun  bool
	// ShowPage is told the address that a person has to open in a browser.
	ShowPage func(address string)
	// OfferRequire, if set, is asked whether to require the check. It is asked only if the token may.
	OfferRequire func() (bool, error)
}

// A run is one repository on its way to being set up.
type run struct {
	loader  *load.Loader
	facts   setup.Facts
	options Options
	result  *setup.Result
	// appID is the server's GitHub App, or zero.
	appID int64
}

// Run sets a repository up. It writes under the checkout's root, or outside a checkout under
// the current folder, and replaces no file. Only a server and a required check take requests.
// A result beside an error says what was done before it.
func Run(ctx context.Context, loader *load.Loader, facts setup.Facts, options Options) (*setup.Result, error) {
	options.Options = options.WithNeededJobs()
	r := &run{loader: loader, facts: facts, options: options}
	r.appID, _ = strconv.ParseInt(os.Getenv("PULLGATE_APP_ID"), 10, 64)
	if err := r.prepare(ctx); err != nil {
		return nil, fmt.Errorf("%w; nothing was written", err)
	}
	for _, step := range []func(context.Context) error{r.writeFiles, r.writeHook, r.connectServer, r.requireCheck} {
		if err := step(ctx); err != nil {
			return r.result, err
		}
	}
	if !options.DryRun {
		r.result.Finish(r.options.Options)
	}
	return r.result, nil
}

// prepare plans the files, and finds what it can of the mistakes that would stop a later step.
func (r *run) prepare(ctx context.Context) (err error) {
	if err := r.loadPolicy(); err != nil {
		return err
	}
	if r.result, err = setup.Plan(r.facts, r.options.Options); err != nil {
		return err
	}
	if r.options.Hook {
		_, err = r.loader.Checkout(ctx)
	}
	if err == nil && r.options.Require {
		_, err = administrator(ctx, r.loader) // That covers what a server needs too.
	} else if err == nil && r.options.Server != "" {
		err = CheckServerAccess(ctx, r.loader, r.facts.Dialect)
	}
	return cmp.Or(err, r.loadPolicy(r.result.Files...))
}

// loadPolicy validates the policy as every later command will, with some files added.
func (r *run) loadPolicy(added ...plan.File) error {
	if !r.options.Policy {
		return nil
	}
	sources, err := r.facts.PolicySources(added...)
	if err == nil {
		r.facts.Policy, err = load.ParsePolicy(sources)
	}
	return err
}

// CheckServerAccess returns why a server cannot be connected to this repository, or nil.
// A GitHub App is made in the browser, but a webhook needs an administrator's token.
func CheckServerAccess(ctx context.Context, loader *load.Loader, dialect pr.Dialect) error {
	_, err := loader.DefaultRepo(ctx)
	if err == nil && !dialect.IsGitHub() {
		_, err = administrator(ctx, loader)
	}
	return err
}

// administrator returns the forge, if the token may change the repository's settings.
func administrator(ctx context.Context, loader *load.Loader) (forge.Forge, error) {
	repo, client, err := loader.RepoForge(ctx)
	if err != nil {
		return nil, err
	}
	// An App's token has no role, so only its write can tell.
	viewer, role, err := client.Access(ctx, repo)
	if err == nil && role != "" && role != pr.Admin {
		err = fmt.Errorf("only an administrator of %s can change its settings, and @%s is not one: use an administrator's token for this command", repo, viewer)
	}
	return client, err
}

// do makes one change and records it. A dry run only records it.
func (r *run) do(verb, past, what string, change func() error) error {
	if r.options.DryRun {
		r.result.Did("would", verb+" "+what)
		return nil
	}
	if err := change(); err != nil {
		return fmt.Errorf("cannot %s %s: %w", verb, what, err)
	}
	r.result.Did(past, what)
	return nil
}

func (r *run) writeFiles(ctx context.Context) error {
	for _, file := range r.result.Files {
		if err := r.do("write", "wrote", file.Path, func() error { return apply.File(ctx, r.loader, file) }); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) writeHook(ctx context.Context) error {
	if !r.options.Hook {
		return nil
	}
	checkout, err := r.loader.Checkout(ctx)
	if err != nil {
		return err
	}
	path, err := checkout.HookPath(ctx, "pre-push")
	if err != nil {
		return err
	}
	if _, err := os.Lstat(path); errors.Is(err, os.ErrNotExist) {
		return r.do("write", "wrote", path, func() error { return apply.UserFile(path, setup.Hook(program()), 0o755) })
	}
	if text, _ := os.ReadFile(path); strings.Contains(string(text), "pullgate") {
		r.result.Kept(path)
	} else {
		r.result.KeptHook(path)
	}
	return nil
}

// program returns how a hook can start pullgate: by its name if that is on PATH, and else by this program's path.
func program() string {
	if _, err := exec.LookPath("pullgate"); err == nil {
		return "pullgate"
	}
	path, _ := os.Executable()
	return cmp.Or(path, "pullgate")
}

func (r *run) requireCheck(ctx context.Context) (err error) {
	if !r.options.Require && r.options.OfferRequire == nil {
		return nil
	}
	client, err := administrator(ctx, r.loader)
	if !r.options.Require {
		if err != nil {
			return context.Cause(ctx) // There is nothing to offer.
		}
		r.options.Require, err = r.options.OfferRequire()
	}
	if err != nil || !r.options.Require {
		return err
	}
	step := plan.RequireCheck{Repo: r.facts.Repo, Name: pr.ReadyName, AppID: r.appID}
	what := fmt.Sprintf("the rule that the default branch of %s requires %s", step.Repo, step.Name)
	if step.AppID != 0 {
		what += fmt.Sprint(" from App ", step.AppID)
	}
	if r.options.DryRun {
		return r.do("add", "", what, nil)
	}
	receipt, err := apply.Setting(ctx, client, step)
	if receipt.Skipped != "" {
		r.result.Kept(what)
	} else if err == nil {
		r.result.Did("added", what)
	}
	return err
}
