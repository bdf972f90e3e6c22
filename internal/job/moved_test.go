package job_test

import (
	"net/http"
	"strings"
	"testing"

	"pullgate/internal/check"
	fake "pullgate/internal/fake/github"
	checkjob "pullgate/internal/job/check"
	"pullgate/internal/load"
)

func TestAMovedFileIsSeenUnderBothNames(t *testing.T) {
	world := fake.With(&fake.Pull{Reviews: []fake.Review{}, Files: []fake.File{{Path: "vendor/rates.go", OldPath: "billing/rates.go", Additions: 400}}})
	world.Protection.Ruleset = &fake.Rules{Approvals: 1}
	world.Files = map[string]string{
		"billing/rates.go": "package billing\n", "CODEOWNERS": "/billing/ @acme/billing\n",
		".pullgate.yml": `check: {custom: [{id: billing, when: 'changed("billing/")', require: approvals >= 2}]}`,
	}
	server := fake.Start(t, world)
	loader, _ := runnerOn(t, server)
	if report := verdictOn(t, loader, "1").Markdown(); !strings.Contains(report, "acme/billing") || !strings.Contains(report, "Size: large") {
		t.Errorf("the old owner or the size is missing:\n%s", report)
	}
	for _, want := range []check.Status{check.Fail, check.Pending} {
		result, err := checkjob.Run(t.Context(), loader, load.Numbered(1), checkjob.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := result.Requirements[len(result.Requirements)-1]; got.Status != want {
			t.Errorf("got %+v, want %s", got, want)
		}
		server.Before(func(request fake.Request) *fake.Reply {
			if strings.HasSuffix(request.Path, "/files") {
				return &fake.Reply{Status: http.StatusForbidden}
			}
			return nil
		})
	}
}
