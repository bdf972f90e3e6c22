package job_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	fake "pullgate/internal/fake/github"
	checkjob "pullgate/internal/job/check"
	readyjob "pullgate/internal/job/ready"
	snapshotjob "pullgate/internal/job/snapshot"
	"pullgate/internal/load"
	"pullgate/internal/policy"
	"pullgate/internal/ready"
)

// governedBy gives the world's owner a policy.
func governedBy(world fake.World, text string) fake.World {
	world.Others = append(world.Others, &fake.Repo{Name: "acme/.github", Files: map[string]string{"pullgate.yml": text}})
	return world
}

func changing(path, text string) *fake.Pull {
	return &fake.Pull{Files: []fake.File{{Path: path, Content: text}}}
}

func TestTheOrganisationsPolicyDecidesWhatIsPublished(t *testing.T) {
	const locks = "locked: [shadow, ready.ci.must_run]\n"
	const scan = locks + "ready: {ci: {must_run: [scan]}}\n"
	draft := func() fake.World { return fake.With(&fake.Pull{Draft: true}) }
	fork := changing(".pullgate.yml", "extends: acme/.github:secrets.yml\n")
	fork.Fork = "outsider"
	probed := governedBy(fake.With(fork), locks)
	probed.Others[0].Files["secrets.yml"] = "password: hunter2\n"
	repair := fake.With(changing("pullgate.yml", locks))
	repair.Name, repair.Files = "acme/.github", map[string]string{"pullgate.yml": "lockd: []\n"}
	breaking := fake.With(changing("pullgate.yml", "lockd: []\n"))
	breaking.Name = "acme/.github"
	moved := governedBy(configured(draft(), "shadow: true\n"), locks)
	moved.FormerName = "elsewhere/shop"

	for name, test := range map[string]struct {
		world      fake.World
		pull, want string
	}{
		"a locked shadow":            {governedBy(configured(draft(), "shadow: true\n"), locks), "1", "FAILURE FIX: Still a draft"},
		"under a former owner":       {moved, "elsewhere/shop#1", "FAILURE FIX: Still a draft"},
		"a new attempt":              {governedBy(fake.With(changing(".pullgate.yml", "shadow: true\n")), locks), "1", "SUCCESS Passes, with advice: Policy: the change to shadow will be ignored"},
		"a repair still meets it":    {governedBy(configured(fake.With(changing(".pullgate.yml", "{}\n")), "redy: {}\n"), scan), "1", "PENDING WAIT: CI"},
		"a broken organisation":      {governedBy(fake.With(changing(".pullgate.yml", "{}\n")), "lockd: []\n"), "1", "PENDING"},
		"which can be repaired":      {repair, "acme/.github#1", "SUCCESS MERGE"},
		"and cannot be broken":       {breaking, "acme/.github#1", "FAILURE FIX: Would break the policy: acme/.github:pullgate.yml:1"},
		"a shared file that is gone": {configured(fake.With(&fake.Pull{}), "extends: acme/gone:a.yml\n"), "1", "PENDING"},
		"which can be taken out":     {configured(fake.With(changing(".pullgate.yml", "{}\n")), "extends: acme/gone:a.yml\n"), "1", "SUCCESS MERGE"},
		"a new shared file": {
			fake.With(&fake.Pull{Files: []fake.File{{Path: ".pullgate.yml", Content: "extends: acme/shop:a.yml\n"}, {Path: "a.yml", Content: "{}\n"}}}), "1", "SUCCESS MERGE",
		},
		"a fork that names a private file": {probed, "1", "FAILURE FIX: Would break the policy: a file that extends names cannot be read"},
	} {
		t.Run(name, func(t *testing.T) {
			rig := gateOn(t, fake.TokenWrite, test.world)
			_, _ = rig.ready(test.pull) // A policy that does not load is an error beside the status.
			rig.wantShown("status " + test.want)
		})
	}
}

func TestTheRunsOwnSettingsDoNotUndoALock(t *testing.T) {
	rig := gateOn(t, fake.TokenWrite, governedBy(fake.With(&fake.Pull{Draft: true}), "locked: [shadow, check]\ncheck: {enforcement_level: strict}\n"))
	runner := rig.runner()
	var notes strings.Builder
	runner.Config, runner.Log = &policy.File{Name: "mine.yml", Text: "shadow: true\n"}, slog.New(slog.NewTextHandler(&notes, nil))
	_, _, readyErr := readyjob.Publish(t.Context(), runner, load.Numbered(1), readyjob.Options{})
	_, _, checkErr := checkjob.Publish(t.Context(), runner, load.Numbered(1), checkjob.Options{Enforcement: policy.Lenient})
	if readyErr != nil || checkErr != nil {
		t.Fatal(readyErr, checkErr)
	}
	rig.wantShown("status FAILURE FIX", "status FAILURE BLOCKED")
	for _, want := range []string{"mine.yml:1: shadow is ignored: it is locked by acme/.github:pullgate.yml:1", "check.enforcement_level stays strict: check is locked"} {
		if strings.Count(notes.String(), want) != 1 {
			t.Errorf("want %q once in:\n%s", want, &notes)
		}
	}
}

func TestTheOrganisationsPolicyCostsNoRequest(t *testing.T) {
	for _, world := range []fake.World{{}, governedBy(fake.World{}, "locked: [shadow]\n")} {
		rig := gateOn(t, fake.TokenWrite, world)
		if _, err := readyjob.Run(t.Context(), rig.runner(), load.Numbered(1), readyjob.Options{}); err != nil || len(rig.Requests()) != 1 {
			t.Errorf("%d requests, and %v", len(rig.Requests()), err)
		}
	}
}

func TestARefusedOrganisationIsNotAnAbsentOne(t *testing.T) {
	rig := gateOn(t, fake.TokenWrite, fake.World{})
	rig.Before(func(fake.Request) *fake.Reply {
		var nulls []string
		for i := range policy.Paths() {
			nulls = append(nulls, fmt.Sprintf(`"file%d":null`, i))
		}
		return &fake.Reply{Status: http.StatusOK, Body: `{"data":{"owner":null,"repository":{` + strings.Join(nulls, ",") + `}},
			"errors":[{"type":"FORBIDDEN","path":["owner"],"message":"Resource protected by organization SAML enforcement."}]}`}
	})
	if _, err := rig.runner().DefaultPolicy(t.Context()); err == nil || !strings.Contains(err.Error(), "acme/.github: Resource protected") {
		t.Errorf("got %v", err)
	}
}

func TestASnapshotHoldsTheSharedFilesAndTheAttempt(t *testing.T) {
	world := governedBy(fake.With(changing(".pullgate.yml", "shadow: true\n")), "extends: acme/.github:base.yml@main\n")
	world.Others[0].Files["base.yml"] = "locked: [shadow]\nready: {ci: {must_run: [scan]}}\n"
	rig := gateOn(t, fake.TokenWrite, world)
	rows, liveErr := readyjob.Run(t.Context(), rig.runner(), load.Numbered(1), readyjob.Options{})
	taken, err := snapshotjob.Run(t.Context(), rig.runner(), load.Numbered(1))
	if liveErr != nil || err != nil {
		t.Fatal(liveErr, err)
	}
	text, _ := json.Marshal(taken)
	stored, err := snapshotjob.Parse(string(text))
	if err != nil {
		t.Fatal(err)
	}
	replayed, err := snapshotjob.Judge(t.Context(), load.New(load.Settings{}), stored, readyjob.Options{})
	if err != nil {
		t.Fatal(err)
	}
	report := replayed.Markdown()
	if replayed.Verdict != ready.Wait || report != rows[0].Result.Markdown() || !strings.Contains(report, "scan") || !strings.Contains(report, "it is locked by") {
		t.Errorf("the replay says:\n%s\nand the live run:\n%s", report, rows[0].Result.Markdown())
	}
}
