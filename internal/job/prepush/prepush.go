// Package prepushjob finds the changes that a push brings, for `pullgate pre-push`.
package prepushjob

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/load"
	"pullgate/internal/pr"
	"pullgate/internal/source"
)

// An Update is one ref that a push moves. A commit of zeros stands for a ref that does not exist.
type Update struct {
	// Ref is the remote's. It moves from the commit Old to the commit New.
	Ref, Old, New string
}

// ParseUpdates reads what git gives a pre-push hook on its standard input.
func ParseUpdates(text string) (updates []Update, err error) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		// The local ref comes first, and may have spaces.
		fields := strings.Fields(line)
		if fields = fields[max(len(fields)-3, 0):]; len(fields) < 3 || !pr.IsCommit(fields[0]) || !pr.IsCommit(fields[2]) {
			return nil, fmt.Errorf("%q is not a line that git gives a pre-push hook", strings.TrimSpace(line))
		}
		updates = append(updates, Update{New: fields[0], Ref: fields[1], Old: fields[2]})
	}
	return updates, nil
}

// Scopes returns a change to review for each branch that is pushed. Like a pull request, it holds
// all that the branch adds to the remote's default branch. It sends no request.
func Scopes(ctx context.Context, loader *load.Loader, remote string, updates []Update) (scopes []source.Scope, err error) {
	checkout, err := loader.Checkout(ctx)
	if err != nil {
		return nil, err
	}
	for _, update := range updates {
		if !strings.HasPrefix(update.Ref, "refs/heads/") || strings.Trim(update.New, "0") == "" {
			continue
		}
		scope := source.Scope{}
		if scope.Head, err = checkout.Commit(ctx, update.New); err != nil {
			return nil, err
		}
		for _, name := range append(defaultBranches(remote), update.Old) {
			if scope.Base, _ = checkout.Commit(ctx, name); scope.Base != "" {
				break
			}
		}
		switch {
		case scope.Base == "":
			loader.Note(ctx, fmt.Sprintf("%s was not reviewed: this checkout knows no default branch of the remote to compare it with", strings.TrimPrefix(update.Ref, "refs/heads/")))
		case scope.Base != scope.Head && !slices.ContainsFunc(scopes, func(other source.Scope) bool { return other.Head == scope.Head }):
			scopes = append(scopes, scope)
		}
	}
	return scopes, nil
}

// defaultBranches lists the refs that may be a remote's default branch, the likeliest first.
func defaultBranches(remote string) (refs []string) {
	for _, name := range slices.Compact([]string{cmp.Or(remote, "origin"), "origin"}) {
		for _, branch := range []string{"HEAD", "main", "master"} {
			refs = append(refs, "refs/remotes/"+name+"/"+branch)
		}
	}
	return refs
}
