package job_test

import (
	"slices"
	"testing"

	fake "pullgate/internal/fake/github"
	doctorjob "pullgate/internal/job/doctor"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/ready"
)

func TestDoctorFailsOnWhatNoPullRequestShows(t *testing.T) {
	refusing := func(field string) fake.World {
		world := requiring(configured(fake.With(&fake.Pull{}), "shadow: false"), "deploy")
		world.Faults.Forbidden = []string{field}
		return world
	}
	for name, test := range map[string]struct {
		world fake.World
		want  []string
	}{
		"one odd pull request": {fake.With(&fake.Pull{}, &fake.Pull{State: "MERGED", Broken: []string{"baseRef"}}), nil},
		"checks":               {refusing("Commit.statusCheckRollup"), []string{"permissions"}},
		"suites":               {refusing("Commit.checkSuites"), []string{"permissions", "required-checks"}},
		"the comparison":       {refusing("Ref.compare"), []string{"permissions", "required-checks"}},
		"the policy":           {refusing("Repository.object"), []string{"configuration"}},
	} {
		t.Run(name, func(t *testing.T) {
			diagnosis, err := doctorjob.Run(t.Context(), gateOn(t, fake.TokenWrite, test.world).runner(), reviewjob.ModelOptions{})
			if err != nil {
				t.Fatal(err)
			}
			var failed []string
			for _, each := range diagnosis.Checks {
				if each.Status == ready.Fail {
					failed = append(failed, each.ID)
				}
			}
			if !slices.Equal(failed, test.want) {
				t.Errorf("%q failed, want %q: %v", failed, test.want, diagnosis.Checks)
			}
		})
	}
}
