package job_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"pullgate/internal/apply"
	fake "pullgate/internal/fake/github"
	checkjob "pullgate/internal/job/check"
	readyjob "pullgate/internal/job/ready"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
)

// A simulation interleaves runs on one pull request. Before any request of a run,
// the pull request may change, another run may start and finish, or the request may fail.
type simulation struct {
	*gateRig
	// mutex guards the fields below. It is never held over a request.
	mutex  sync.Mutex
	random *rand.Rand
	// runs is how many more may start.
	runs   int
	faulty bool
	// late are writes that were answered with 502 and have yet to land.
	late []fake.Request
	// paused lets requests through untouched.
	paused bool
}

func newSimulation(t *testing.T, seed uint64, faulty bool) *simulation {
	world := configured(fake.With(&fake.Pull{Checks: []fake.Check{{}}}), "check:\n  enforcement_level: strict\n  skip: [linked-issue]\n")
	world.Branches = map[string]*fake.Branch{"release": {Protection: fake.Protection{Ruleset: &fake.Rules{Approvals: 2}}}}
	s := &simulation{gateRig: gateOn(t, fake.TokenWrite, world), random: rand.New(rand.NewPCG(seed, 11)), faulty: faulty}
	s.runs = 2 + s.random.IntN(3)
	s.Before(s.beforeRequest)
	s.After(func(request fake.Request) *fake.Reply {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if s.faulty && !s.paused && request.IsWrite() && s.random.IntN(6) == 0 {
			return &fake.Reply{Lost: true}
		}
		return nil
	})
	return s
}

// run does what the Action does on an event. Its errors are part of the simulation.
func (s *simulation) run() {
	ctx, loader := s.t.Context(), s.runner()
	if result, _, err := checkjob.Publish(ctx, loader, load.Numbered(1), checkjob.Options{}); err == nil {
		_, _ = apply.Plan(ctx, loader, result.Plan)
	}
	_, _, _ = readyjob.Publish(ctx, loader, load.Numbered(1), readyjob.Options{})
}

func (s *simulation) beforeRequest(request fake.Request) *fake.Reply {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.paused {
		return nil
	}
	// Races are decided just before writes, so they are likelier there.
	if s.runs > 1 && (s.random.IntN(12) == 0 || request.IsWrite() && s.random.IntN(2) == 0) {
		s.runs--
		s.changePull()
		s.unlocked(s.run) // Each change is an event.
	}
	if !s.faulty {
		return nil
	}
	switch roll := s.random.IntN(12); {
	case roll == 0:
		return &fake.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"3600"}}}
	case roll == 1:
		s.unlocked(s.landLateWrites)
	case roll < 5 && request.IsWrite():
		s.late = append(s.late, request)
		return &fake.Reply{Status: http.StatusBadGateway}
	}
	return nil
}

func (s *simulation) unlocked(work func()) {
	s.mutex.Unlock()
	defer s.mutex.Lock()
	work()
}

func (s *simulation) pause(paused bool) (was bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	was, s.paused = s.paused, paused
	return was
}

func (s *simulation) changePull() {
	s.change(1, func(pull *fake.Pull) {
		switch s.random.IntN(6) {
		case 0:
			pull.Commits = append(pull.Commits, "More")
		case 1:
			pull.Base = map[string]string{"main": "release", "release": "main"}[pull.Base]
		case 2: // Nothing that matters has changed.
		default:
			pull.Checks[0].Conclusion = map[string]string{"SUCCESS": "FAILURE", "FAILURE": "SUCCESS"}[pull.Checks[0].Conclusion]
		}
	})
}

func (s *simulation) landLateWrites() {
	defer s.pause(s.pause(true))
	s.mutex.Lock()
	writes := s.late
	s.late = nil
	s.mutex.Unlock()
	for _, late := range writes {
		request, _ := http.NewRequestWithContext(s.t.Context(), late.Method, s.URL+late.Path, strings.NewReader(late.Body))
		request.Header = http.Header{"Authorization": {"Bearer " + s.token}, "Content-Type": {"application/json"}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			s.t.Fatal(err)
		}
		response.Body.Close()
	}
}

func (s *simulation) wantConverged() {
	s.t.Helper()
	s.pause(true)
	ctx := s.t.Context()
	rows, readyErr := readyjob.Run(ctx, s.runner(), load.Numbered(1), readyjob.Options{})
	checked, checkErr := checkjob.Run(ctx, s.runner(), load.Numbered(1), checkjob.Options{})
	if readyErr != nil || checkErr != nil {
		s.t.Fatal(readyErr, checkErr)
	}
	pull, states := s.Pull(1), map[string]string{}
	for _, status := range pull.Statuses {
		if status.Commit == pull.HeadOID {
			states[status.Context] = status.State
		}
	}
	want := map[ready.Verdict]string{ready.Merge: "SUCCESS", ready.Wait: "PENDING", ready.Fix: "FAILURE"}[rows[0].Result.Verdict]
	if states[pr.ReadyName] != want {
		s.t.Errorf("ready is %q, want %s: %s", states[pr.ReadyName], want, rows[0].Result.Reason)
	}
	if want := string(checked.Gate().Status(checked.Plan.Pull.Repo, "", "").State); states[pr.CheckName] != want {
		s.t.Errorf("check is %q, want %s", states[pr.CheckName], want)
	}
	ours := slices.DeleteFunc(pull.Comments, func(comment fake.Comment) bool { _, marked := plan.MarkerIn(comment.Body); return !marked })
	if len(ours) != 1 || len(checked.Plan.Steps) > 0 {
		s.t.Errorf("%d comments, and another run would %v", len(ours), checked.Plan.Steps)
	}
}

// seeds returns how many simulations to run: all of them only where the slow tests are wanted.
func seeds() uint64 {
	if os.Getenv("PULLGATE_TEST_ALL") != "" {
		return 25
	}
	return 8
}

func TestOverlappingRunsCorrectEachOther(t *testing.T) {
	for seed := range seeds() {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newSimulation(t, seed, false)
			s.run()
			s.wantConverged()
		})
	}
}

func TestTheNextRunRepairsWhatFaultsLeft(t *testing.T) {
	for seed := range seeds() {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newSimulation(t, seed, true)
			s.run()
			s.pause(true)
			s.landLateWrites()
			s.run()
			s.wantConverged()
		})
	}
}
