package apply

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"pullgate/internal/forge"
	"pullgate/internal/forge/forges"
	"pullgate/internal/plan"
)

// This file has the writes of `pullgate init`, which belong to no pull request.

// Setting changes one of a repository's settings.
func Setting(ctx context.Context, client forge.Forge, step plan.Step) (Receipt, error) {
	answer, err := client.Apply(ctx, step)
	if err != nil {
		return Receipt{}, fmt.Errorf("cannot %s: %w", step, err)
	}
	return Receipt{Step: step, Skipped: answer.Skipped}, nil
}

// App creates a GitHub App. It passes show the address that a person has to open in a browser.
func App(ctx context.Context, manifest forge.Manifest, show func(address string)) (forge.AppCredentials, error) {
	return forges.CreateApp(ctx, manifest, show)
}

// UserFile creates a file that belongs to no work tree, such as a hook or a key. It never replaces one.
func UserFile(path, text string, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), mode|0o100); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
