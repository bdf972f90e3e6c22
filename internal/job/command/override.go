package commandjob

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/override"
)

func (c *call) override(ctx context.Context) (answer, error) {
	pull := c.Snapshot
	pull.Permissions = map[string]pr.Fact[pr.Permission]{c.In.Author.String(): pr.Known(c.role)}
	accepted, err := override.Check(pull, c.Policy, c.Command)
	if err != nil {
		return c.refuse(err.Error())
	}
	if pushed, err := c.pushedSince(ctx); err != nil {
		return answer{}, err
	} else if pushed {
		return c.refuse(fmt.Sprintf("`%s` may have been pushed after your comment. Read it, then give the command again", pr.Short(pull.Head.SHA)))
	}
	c.reply.Overrides = append(c.reply.Overrides, accepted.ID)
	return done("%s is overridden for %s. A push ends the override. The reason on record: %s",
		render.Code(accepted.ID), pr.Short(pull.Head.SHA), render.Markdown(accepted.Reason))
}

// pushedSince reports whether the head is newer than the comment. If the forge does not show
// its pushes, it goes by the head's checks: if one started before the comment, the head came first.
func (c *call) pushedSince(ctx context.Context) (bool, error) {
	const looks, pushLag = 3, time.Second
	pull := c.Snapshot
	for look := 1; ; look++ {
		pull.Pushes = pr.Partial(c.Forge.Pushes(ctx, pull))
		pushed, err := override.PushedSince(pull, c.In)
		if err == nil {
			return pushed, nil
		} else if !errors.Is(err, pr.ErrLagging) || look == looks {
			break
		}
		if err := c.loader.Sleep(ctx, pushLag); err != nil {
			return false, err
		}
	}
	checks, _ := pull.Checks.Get()
	earlier := slices.ContainsFunc(checks, func(check pr.Check) bool { return !check.Started.IsZero() && check.Started.Before(c.In.CreatedAt) })
	return !earlier, nil
}
