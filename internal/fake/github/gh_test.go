package github_test

import (
	"errors"
	"os/exec"
	"strings"
	"testing"

	"pullgate/internal/fake/github"
)

func TestRealGHWorks(t *testing.T) {
	if _, err := exec.LookPath("gh"); err != nil {
		t.Skip("gh is not installed")
	}
	world := github.With(&github.Pull{}, &github.Pull{
		Title:     "Round prices",
		Labels:    []string{"bug"},
		Requested: []string{"carol", "acme/core"},
		Comments:  []github.Comment{{Author: "coderabbitai[bot]", Body: "Looks fine."}},
		Checks:    []github.Check{{Name: "lint", Conclusion: "FAILURE"}, {Name: "test", Status: "QUEUED"}},
		Statuses:  []github.Status{{Context: "deploy"}},
	})
	world.Protection.Ruleset = &github.Rules{Checks: []github.RequiredCheck{{Name: "build"}, {Name: "lint"}}}
	server := github.Start(t, world)
	tests := []struct {
		command, want string
		exit          int
	}{
		{"pr view 2", "Round prices", 0},
		{"pr view 2 --comments", "Looks fine.", 0},
		{"pr view feature-2 --json number --jq .number", "2", 0},
		{"pr view 2 --json title,headRefName,baseRefName,mergeable,mergeStateStatus,isDraft,createdAt,updatedAt", `"BLOCKED"`, 0},
		{"pr view 2 --json reviewDecision,reviewRequests,reviews,latestReviews,comments,author,labels", `"acme/core"`, 0},
		{"pr view 2 --json additions,deletions,changedFiles,files,commits,statusCheckRollup,closingIssuesReferences", `"cart/discount.go"`, 0},
		{"pr checks 1", "build\tpass", 0},
		{"pr checks 2", "lint\tfail", 1},
		{"pr checks 2 --required --json name,state,workflow", `[{"name":"lint","state":"FAILURE","workflow":"CI"}]`, 0},
	}
	for _, test := range tests {
		t.Run(test.command, func(t *testing.T) {
			command := exec.CommandContext(t.Context(), "gh", strings.Fields(test.command)...)
			command.Env, command.Dir = server.GHEnv(github.TokenWrite), t.TempDir()
			out, err := command.CombinedOutput()
			if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
				t.Fatal(err)
			}
			if exit := command.ProcessState.ExitCode(); exit != test.exit || !strings.Contains(string(out), test.want) {
				t.Errorf("exit %d, want %d and %q in:\n%s", exit, test.exit, test.want, out)
			}
		})
	}
}
