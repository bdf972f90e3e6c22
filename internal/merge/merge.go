// Package merge decides the next thing to do towards merging one pull request.
//
// [Decide] is a pure function of a snapshot, the gate's result on it, and what
// has been tried so far. It returns at most one kind of write. Whoever applies
// that write reads the pull request again, and asks again.
package merge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/ci"
)

// A State is how far a pull request has got. The zero State is unknown.
type State string

// The states.
const (
	Merged State = "merged"
	Queued State = "queued"
	// Ready means that it can be merged or queued now.
	Ready State = "ready"
	// Pending waits for something, and Blocked needs a repair.
	Pending State = "pending"
	Blocked State = "blocked"
	Failed  State = "error"
)

// Gate is what the merge verdict says of a snapshot.
type Gate struct {
	// Failing and Waiting are the ids of the signals that fail, and of those that are pending.
	Failing, Waiting []string
	// Advice are the ids of the signals that only give advice.
	Advice []string
	// Overridden says that the verdict rests on an override, which any new head would end.
	Overridden bool
	Reason     string
}

// Input is all that a decision depends on.
type Input struct {
	Pull   *pr.Snapshot
	Policy *policy.Policy
	Gate   Gate
	Now    time.Time
	Memory Memory
	Options
	// WaitsFor is the pull request that has the turn to update on this base, or zero.
	WaitsFor int
	// ReviewDue says that pullgate is still to review this head. The gate cannot show that.
	ReviewDue bool
}

// Options are a run's choices.
type Options struct {
	// Method replaces the policy's, unless it is empty.
	Method pr.MergeMethod
	// Strict merges only on MERGE, and not on a WAIT that is only advice.
	Strict bool
	// Wait allows the steps that need waiting afterwards: updating the branch and running a check again.
	Wait bool
}

// Memory is what has been tried for a pull request. Automatic merging stores it in a marker, so its JSON is a stored format.
type Memory struct {
	// Behind is a head that the forge refused as out of date. Gitea shows that rule only to administrators.
	Behind string `json:"behind,omitempty"`
	// Updates counts the updates of the branch. The last was from the head UpdatedFrom, at UpdatedAt.
	Updates     int       `json:"updates,omitempty"`
	UpdatedFrom string    `json:"updated_from,omitempty"`
	UpdatedAt   time.Time `json:"updated_at,omitzero"`
	// UpdateRefusal is the forge's reason, if it refused that update.
	UpdateRefusal string `json:"update_refusal,omitempty"`
	// Expected are the checks that had reported before that update.
	Expected []string `json:"expected,omitempty"`
	// Reran are the workflow runs that were started again, the last at ReranAt.
	Reran   []int64   `json:"reran,omitempty"`
	ReranAt time.Time `json:"reran_at,omitzero"`
}

// Differs reports whether an update or a re-run has been tried since an earlier memory.
func (m Memory) Differs(earlier Memory) bool {
	return m.Updates != earlier.Updates || len(m.Reran) != len(earlier.Reran)
}

// A Decision is what to do now.
type Decision struct {
	State  State
	Reason string
	Steps  []plan.Step
	// Memory includes the steps.
	Memory Memory
	// Brief says that the wait is for the forge itself, which takes seconds and sends no event.
	Brief bool
	// HasTurn says that it is on its way into its base. Updating another branch for that base now would be wasted.
	HasTurn bool
}

const (
	// maxUpdates ends a race with a base that moves faster than CI runs.
	maxUpdates = 5
	// forgeDelay is how long a forge may take to show a new head, a re-run, or a head's first check.
	forgeDelay = 20 * time.Second
	// registerTime is how long each earlier check is expected on an updated head. A filter on paths may leave one out.
	registerTime = 5 * time.Minute
	// longestTurn keeps a check that never finishes from holding up the other pull requests.
	longestTurn = time.Hour
)

type judge struct {
	Input
	checks ci.Summary
}

// Decide returns the next thing to do for an open pull request.
func Decide(in Input) Decision {
	j := &judge{Input: in, checks: ci.Classify(in.Pull, in.Policy.Ready.CI)}
	for _, rule := range []func() *Decision{j.queued, j.updating, j.flaky, j.gate, j.unregistered, j.behind, j.refused, j.unreviewed} {
		if decision := rule(); decision != nil {
			decision.Memory = j.Memory
			return *decision
		}
	}
	decision := j.merge()
	decision.Memory = j.Memory
	return *decision
}

func pending(format string, args ...any) *Decision {
	return &Decision{State: Pending, Reason: fmt.Sprintf(format, args...)}
}

func blocked(format string, args ...any) *Decision {
	return &Decision{State: Blocked, Reason: fmt.Sprintf(format, args...)}
}

func (d *Decision) briefly() *Decision {
	d.Brief, d.HasTurn = true, true
	return d
}

func (j *judge) since(moment time.Time) time.Duration { return j.Now.Sub(moment) }

func (j *judge) queued() *Decision {
	if queue, _ := j.Pull.Queue.Get(); queue.Queued {
		return &Decision{State: Queued, Reason: fmt.Sprintf("It is in the merge queue, at position %d.", queue.Position)}
	}
	return nil
}

func (j *judge) updating() *Decision {
	if j.Memory.UpdatedFrom == j.Pull.Head.SHA && j.Memory.UpdateRefusal == "" && j.since(j.Memory.UpdatedAt) < forgeDelay {
		return pending("Its branch is being updated.").briefly()
	}
	return nil
}

// flaky runs a workflow again, once, if all its failures are of checks that the policy calls flaky.
func (j *judge) flaky() *Decision {
	failed := ci.With(j.checks.Results, ci.Failed, ci.Flaky)
	isReal := func(check ci.Result) bool { return !slices.Contains(j.Policy.Ready.CI.AllowFlaky, check.Name) }
	if !j.Wait || slices.ContainsFunc(failed, isReal) || !only(j.Gate.Failing, "ci", "mergeable") || j.conflicts() {
		return nil
	}
	for _, check := range failed {
		running := slices.ContainsFunc(ci.With(j.checks.Results, ci.Running), func(other ci.Result) bool { return other.Run.ID == check.Run.ID })
		switch reran := slices.Contains(j.Memory.Reran, check.Run.ID); {
		case check.Run.ID == 0: // It is not a workflow's, so only its own service can run it again.
		case reran && j.since(j.Memory.ReranAt) < forgeDelay:
			return pending("%s is being run again.", check.Name).briefly()
		case reran:
		case running:
			return j.turnIfCurrent(pending("%s failed, and is flaky. It is run again once its workflow has finished.", check.Name))
		default:
			j.Memory.Reran, j.Memory.ReranAt = append(slices.Clone(j.Memory.Reran), check.Run.ID), j.Now
			decision := pending("%s failed, and is flaky, so it is run again.", check.Name).briefly()
			decision.Steps = []plan.Step{plan.Rerun{On: j.Pull.Ref(), Commit: j.Pull.Head.SHA, Check: check.Name, Run: check.Run}}
			return decision
		}
	}
	return nil
}

func (j *judge) conflicts() bool {
	state, _ := j.Pull.Mergeability.Get()
	return state.Conflicting || state.State == pr.MergeDirty
}

func (j *judge) gate() *Decision {
	state, _ := j.Pull.Mergeability.Get()
	switch gate := j.Gate; {
	case len(gate.Failing) > 0:
		return blocked("%s", gate.Reason)
	case len(gate.Waiting) == 0:
		return nil
	case only(gate.Waiting, "mergeable") && (state.State == pr.MergeComputing || j.awaitsOwnStatus()):
		decision := j.turnIfCurrent(pending("%s", gate.Reason))
		decision.Brief = true
		return decision
	case only(gate.Waiting, "ci", "mergeable"):
		return j.turnIfCurrent(pending("%s", gate.Reason))
	}
	return pending("%s", j.Gate.Reason)
}

// awaitsOwnStatus reports whether the pull request has just changed, and pullgate's required status has yet to follow.
func (j *judge) awaitsOwnStatus() bool {
	updated, _ := j.Pull.UpdatedAt.Get()
	return j.since(updated) < forgeDelay && slices.ContainsFunc(j.checks.Gates, func(gate ci.Result) bool { return gate.Required && gate.Outcome != ci.Passed })
}

// turnIfCurrent gives the turn to a pull request that needs no update and only waits for its checks.
func (j *judge) turnIfCurrent(decision *Decision) *Decision {
	behind, err := j.Pull.BehindBy.Get()
	updated, _ := j.Pull.UpdatedAt.Get()
	decision.HasTurn = err == nil && behind == 0 && j.since(updated) < longestTurn
	return decision
}

// unregistered waits for a new head's checks to appear. Until they do, nothing shows that they are pending.
func (j *judge) unregistered() *Decision {
	reported := ci.Names(j.checks.Results)
	updated, _ := j.Pull.UpdatedAt.Get()
	var absent []string
	if j.Memory.UpdatedFrom != j.Pull.Head.SHA {
		absent = slices.DeleteFunc(slices.Clone(j.Memory.Expected), func(name string) bool { return slices.Contains(reported, name) })
	}
	switch {
	case len(absent) > 0 && (len(reported) == 0 || j.since(j.Memory.UpdatedAt) < registerTime):
		decision := j.turnIfCurrent(pending("Waiting for %s to report on the updated branch.", render.List(absent, 3)))
		decision.Brief = len(reported) > 0
		return decision
	case j.Wait && len(reported) == 0 && j.since(updated) < forgeDelay:
		return pending("It has just changed, and no check has reported yet.").briefly()
	}
	return nil
}

// behind updates the branch, but only if the forge takes nothing else.
func (j *judge) behind() *Decision {
	pull := j.Pull
	state, _ := pull.Mergeability.Get()
	if state.State != pr.MergeBehind && j.Memory.Behind != pull.Head.SHA || pull.UsesQueue() {
		return nil
	}
	why := fmt.Sprintf("%s takes only up-to-date branches", pull.Base.Name)
	switch {
	case j.Gate.Overridden:
		return blocked("%s, and an update would end its override. Update the branch, then override again.", why)
	case !j.Wait:
		return pending("%s. --wait updates it.", why)
	case pull.Author.Bot:
		return pending("%s. @%s has to update it, as a bot stops maintaining a branch that others push to.", why, pull.Author)
	case j.Memory.UpdatedFrom == pull.Head.SHA && j.Memory.UpdateRefusal != "":
		return blocked("%s", j.Memory.UpdateRefusal)
	case j.Memory.Updates >= maxUpdates:
		return blocked("%s, and it moves faster than the checks run: the branch has been updated %d times.", why, j.Memory.Updates)
	case j.WaitsFor != 0:
		return pending("%s. It is updated after #%d.", why, j.WaitsFor)
	}
	j.Memory.Updates, j.Memory.UpdatedFrom, j.Memory.UpdatedAt = j.Memory.Updates+1, pull.Head.SHA, j.Now
	j.Memory.Expected, j.Memory.UpdateRefusal = ci.Names(j.checks.Results), ""
	decision := pending("%s, so it is updated.", why).briefly()
	decision.Steps = []plan.Step{plan.UpdateBranch{On: pull.Ref(), Commit: pull.Head.SHA}}
	return decision
}

// refused goes by the forge's own word, whatever signals the policy has turned
// off. GitHub would let an administrator's token merge past its rules unasked.
func (j *judge) refused() *Decision {
	state, err := j.Pull.Mergeability.Get()
	_, queueErr := j.Pull.Queue.Get()
	role, _ := j.Pull.Permission.Get() // An App has none.
	switch err = cmp.Or(err, queueErr); {
	case role != "" && !role.CanWrite():
		return blocked("Merging needs write access, which this token's account does not have.")
	case j.conflicts():
		return blocked("It has conflicts with %s.", j.Pull.Base.Name)
	case err != nil:
		return pending("Cannot tell whether %s would merge it: %v.", j.Pull.Dialect, err)
	case !state.State.Allowed() && state.State != pr.MergeBehind:
		decision := pending("%s would not merge it now: its state is %s.", j.Pull.Dialect, render.Constant(state.State))
		decision.Brief = state.State == pr.MergeComputing
		return decision
	}
	return nil
}

func (j *judge) unreviewed() *Decision {
	if j.ReviewDue {
		return j.turnIfCurrent(pending("Waiting for pullgate's review of %s.", pr.Short(j.Pull.Head.SHA)))
	}
	return nil
}

func (j *judge) merge() *Decision {
	pull := j.Pull
	if len(j.Gate.Advice) > 0 && (j.Strict || j.Policy.Ready.Strict) {
		return blocked("Strict merging takes only MERGE. %s", j.Gate.Reason)
	}
	ready := &Decision{State: Ready, Reason: j.Gate.Reason, HasTurn: true}
	if pull.UsesQueue() {
		ready.Steps = []plan.Step{plan.Enqueue{On: pull.Ref(), Commit: pull.Head.SHA}}
		return ready
	}
	allowed, err := pull.MergeMethods()
	method := cmp.Or(j.Method, MethodNamed(string(j.Policy.Merge.Method)))
	locked := j.Policy.Refusal("merge.method", render.Constant(j.Policy.Merge.Method), render.Constant(method))
	switch {
	case locked != "":
		return blocked("%s.", locked)
	case err != nil:
		return pending("Cannot tell which merge methods are allowed: %v.", err)
	case len(allowed) == 0:
		return blocked("The repository and the rules of %s allow no merge method in common.", pull.Base.Name)
	case method != "" && !slices.Contains(allowed, method):
		return blocked("%s does not allow the method %s. It allows %s.", pull.Base.Name, render.Constant(method), methodNames(allowed))
	}
	ready.Steps = []plan.Step{plan.Merge{On: pull.Ref(), Commit: pull.Head.SHA, Method: cmp.Or(method, allowed[0])}}
	return ready
}

// MethodNamed returns the method that a flag or the policy names.
func MethodNamed(name string) pr.MergeMethod { return pr.MergeMethod(strings.ToUpper(name)) }

func methodNames(methods []pr.MergeMethod) string {
	var names []string
	for _, method := range methods {
		names = append(names, render.Constant(method))
	}
	return render.List(names, len(names))
}

// only reports whether a list holds nothing but the allowed ids.
func only(ids []string, allowed ...string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool { return !slices.Contains(allowed, id) })
}
