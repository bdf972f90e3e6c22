package linear

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	maxAttempts  = 4
	firstBackoff = 200 * time.Millisecond
)

// read runs a query, again if it fails in a way that may pass.
func read[Data any](ctx context.Context, c *Client, operation string, variables object) (Data, error) {
	for attempt := 1; ; attempt++ {
		var data Data
		err := c.send(ctx, operation, variables, &data)
		if !isTransient(err) || attempt == maxAttempts {
			return data, err
		}
		if err := c.sleep(ctx, backoff(attempt)); err != nil {
			return data, err
		}
	}
}

// write runs a mutation unless its work is done. pending looks at Linear and
// returns the mutation's variables, or nil if nothing is left to do.
//
// It looks again after a refusal too: another machine may have got there first.
func (c *Client) write(ctx context.Context, operation string, pending func() (object, error)) error {
	variables, err := pending()
	if err != nil {
		return err
	}
	for attempt := 1; variables != nil; attempt++ {
		failed := c.mutate(ctx, operation, variables)
		if _, worthALook := errors.AsType[*failure](failed); !worthALook {
			return failed
		}
		if isTransient(failed) {
			// A write that is still under way gets time to land.
			if err := c.sleep(ctx, backoff(attempt)); err != nil {
				return err
			}
		}
		if variables, err = pending(); err != nil {
			return fmt.Errorf("%w; whether it took effect is unknown: %w", failed, err)
		}
		if variables != nil && (!isTransient(failed) || attempt == maxAttempts) {
			return failed
		}
	}
	return nil
}

func (c *Client) mutate(ctx context.Context, operation string, variables object) error {
	var data struct{ Result struct{ Success bool } }
	if err := c.send(ctx, operation, variables, &data); err != nil {
		return err
	}
	if !data.Result.Success {
		return &failure{message: "Linear answered that the change did not succeed"}
	}
	return nil
}

// backoff doubles with each attempt, with jitter so that parallel requests spread out.
func backoff(attempt int) time.Duration {
	ceiling := firstBackoff << (attempt - 1)
	return ceiling/2 + rand.N(ceiling/2)
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(duration):
		return nil
	}
}
