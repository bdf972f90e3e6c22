package job_test

import (
	"context"
	"testing"
	"time"

	fake "pullgate/internal/fake/github"
	triagejob "pullgate/internal/job/triage"
	"pullgate/internal/load"
	"pullgate/internal/triage"
)

func TestTriageWaitsOutAFreshClaimOfItsOwnAccount(t *testing.T) {
	for name, test := range map[string]struct {
		age      time.Duration
		finishes bool
		waits    time.Duration
	}{
		"the other run finishes": {0, true, 2 * time.Second},
		"it has just crashed":    {0, false, 10 * time.Second},
		"it crashed long ago":    {time.Hour, false, 0},
	} {
		o, now := startServices(t, scenarios()["send back"]), time.Now().Truncate(time.Second)
		o.github.Update(func(world *fake.World) {
			pull := world.Pull(1)
			pull.Labels = append(pull.Labels, "triage:in-progress")
			pull.Events = []fake.Event{{Labeled: "triage:in-progress", Actor: "maya", CreatedAt: now.Add(-test.age)}}
		})
		var waited time.Duration
		loader := load.New(load.Settings{Dir: o.dir, Repo: fake.DefaultRepo, Presets: []string{o.preset}})
		loader.Now = func() time.Time { return now.Add(waited) }
		loader.Sleep = func(_ context.Context, pause time.Duration) error {
			if waited += pause; test.finishes {
				o.run()
			}
			return nil
		}
		outcomes, err := triagejob.Run(t.Context(), loader, load.Numbered(1), triage.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if skipped := outcomes[0].Skipped != nil; skipped != test.finishes || waited != test.waits {
			t.Errorf("%s: skipped is %t after %v", name, skipped, waited)
		}
	}
}
