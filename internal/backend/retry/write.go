package retry

import (
	"context"
	"fmt"
	"time"
)

const writeAttempts = 2

// A Write is a request that must not take effect twice.
type Write struct {
	Send func() error
	// Lost reports whether an error from Send leaves open what the server did,
	// as a 5xx or a broken connection does. A refusal does not.
	Lost func(error) bool
	// TookEffect reads back whether the write has happened.
	TookEffect func() (bool, error)
	Sleep      SleepFunc
}

// Do sends the write. If the reply is lost, it reads back for five seconds,
// and sends the write once more only if it has still not taken effect.
func (w Write) Do(ctx context.Context) error {
	for attempt := 1; ; attempt++ {
		err := w.Send()
		if err == nil || !w.Lost(err) {
			return err
		}
		switch done, readErr := w.readBack(ctx); {
		case readErr != nil:
			return fmt.Errorf("%w, and it is not known whether the write took effect: %w", err, readErr)
		case done:
			return nil
		case attempt == writeAttempts:
			return err
		}
	}
}

// readBack polls, because a write can land seconds after a gateway gave up on it.
func (w Write) readBack(ctx context.Context) (bool, error) {
	for _, wait := range []time.Duration{time.Second, 2 * time.Second, 2 * time.Second} {
		if err := w.Sleep.Wait(ctx, wait); err != nil {
			return false, err
		}
		if done, err := w.TookEffect(); done || err != nil {
			return done, err
		}
	}
	return false, nil
}
