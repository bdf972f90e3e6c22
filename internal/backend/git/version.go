package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// Version returns git's version, with an error if it is missing or too old for pullgate.
func Version(ctx context.Context) (string, error) {
	const oldestMajor, oldestMinor = 2, 38
	out, err := run(ctx, "", os.Environ(), "", "version")
	if errors.Is(err, exec.ErrNotFound) {
		return "", ErrNoGit
	} else if err != nil {
		return "", err
	}
	version := strings.TrimSpace(strings.TrimPrefix(out, "git version"))
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || major < oldestMajor || major == oldestMajor && minor < oldestMinor {
		return version, fmt.Errorf("git %s is older than %d.%d", version, oldestMajor, oldestMinor)
	}
	return version, nil
}
