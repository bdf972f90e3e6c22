package mergejob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pullgate/internal/load"
	"pullgate/internal/merge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// checkConsent requires that a writer added the label, and that only writers have pushed or changed the base since.
func (b *Batch) checkConsent(ctx context.Context, c *candidate) {
	pull := c.read.Snapshot
	labels, labelsErr := pull.Labels.Get()
	if c.unlabelled = labelsErr == nil && !labels.Has(b.label); c.unlabelled {
		c.finish(merge.Pending, "It no longer has the label "+b.label+".")
		return
	}
	identity, identityErr := plan.IdentityOf(pull, c.read.Policy.Identities)
	consent, consentErr := b.consentOf(ctx, c, identity)
	_, commentsErr := pull.Comments.Get()
	var ended string
	err := cmp.Or(labelsErr, identityErr, consentErr, commentsErr)
	if err == nil {
		c.record = &merge.Record{Pull: pull, Identity: identity, Consent: consent}
		c.memory = c.record.Memory()
		ended, err = b.endOfConsent(ctx, c, consent, identity)
	}
	switch {
	case err != nil:
		c.obstacle = &merge.Decision{State: merge.Pending, Reason: fmt.Sprintf("Cannot tell who asked for this merge: %v.", err), Brief: errors.Is(err, pr.ErrLagging)}
	case ended != "":
		words := fmt.Sprintf("%s Someone with write access can add the label %s again, after reading the change as it is now.", render.Markdown(ended), render.Code(b.label))
		c.obstacle = &merge.Decision{State: merge.Blocked, Reason: ended, Steps: append(c.record.Say(words, c.memory), plan.Relabel(pull.Ref(), labels, nil, []string{b.label}, nil)...)}
	}
}

// consentOf returns a writer's `/pullgate merge` if that brought the label, and otherwise the adding of the label.
func (b *Batch) consentOf(ctx context.Context, c *candidate, identity plan.Identity) (merge.Consent, error) {
	consent, commands, err := merge.ConsentOf(c.read.Snapshot, b.label, identity)
	for _, given := range commands {
		if writer, roleErr := c.canWrite(ctx, given.By); writer || roleErr != nil {
			return given, cmp.Or(err, roleErr)
		}
	}
	return consent, err
}

// canWrite reports whether an account is a person with write access.
func (c *candidate) canWrite(ctx context.Context, account pr.Actor) (bool, error) {
	if account.Bot || account.Login == "" {
		return false, nil
	}
	load.AddRoles(ctx, c.read.Forge, c.read.Snapshot, account)
	role, err := c.read.Snapshot.Permissions[account.String()].Get()
	return role.CanWrite(), err
}

// endOfConsent says why a consent does not hold, or "".
func (b *Batch) endOfConsent(ctx context.Context, c *candidate, consent merge.Consent, identity plan.Identity) (string, error) {
	pull := c.read.Snapshot
	if writer, err := c.canWrite(ctx, consent.By); err != nil || !writer {
		return fmt.Sprintf("Stopped, because @%s added the label and is not a person with write access.", consent.By), err
	}
	// byOutsider returns the end of the consent if one of the accounts has no write access.
	byOutsider := func(did string, accounts []pr.Actor, readErr error) (string, error) {
		for _, account := range slices.DeleteFunc(accounts, identity.Trusts) {
			if writer, err := c.canWrite(ctx, account); err != nil || !writer {
				return fmt.Sprintf("Stopped, because @%s, who has no write access, %s after @%s asked for the merge.", account, did, consent.By), err
			}
		}
		return "", readErr
	}
	retargeters, err := pull.RetargetersSince(consent.Moment)
	if ended, err := byOutsider("changed the base", retargeters, err); ended != "" || err != nil {
		return ended, err
	}
	if !pull.Fork && pull.Dialect.IsGitHub() {
		return "", nil // Only writers can push to such a branch. On Gitea anyone can, through AGit.
	}
	pushes, err := c.read.Forge.Pushes(ctx, pull)
	if err != nil {
		return "", err
	}
	pushers, err := pr.PushersSince(pushes, pull.Head.SHA, consent.Moment)
	return byOutsider("pushed", pushers, err)
}
