package job

import (
	"os"
	"strconv"
)

// OwnRun is the Actions run that pullgate is a job of. It is zero elsewhere.
type OwnRun struct {
	ID int64
	// Runner names the machine, which tells our job from the run's others.
	Runner string
}

// OwnRunFromEnv reads the variables that Actions sets.
func OwnRunFromEnv() OwnRun {
	id, err := strconv.ParseInt(os.Getenv("GITHUB_RUN_ID"), 10, 64)
	if err != nil {
		return OwnRun{}
	}
	return OwnRun{ID: id, Runner: os.Getenv("RUNNER_NAME")}
}
