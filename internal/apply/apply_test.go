package apply

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/fake/memory"
	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

var (
	errDown   = errors.New("down")
	errDenied = &forge.StatusError{Status: http.StatusForbidden}

	seven   = pr.IssueRef{Repo: pr.Repo{Owner: "acme", Name: "shop"}, Number: 7}
	eight   = pr.IssueRef{Repo: seven.Repo, Number: 8}
	robin   = pr.Actor{Login: "robin"}
	label   = plan.Label{On: seven, Add: []string{"seen"}}
	closing = plan.Close{On: seven}
	merging = plan.Merge{On: seven, Commit: "head"}
	comment = plan.Comment{On: seven, Body: marked("Passed."), OnePer: robin}
	approve = plan.Review{On: seven, Commit: "head", Form: plan.Form{Event: plan.Approve, Body: marked("Fine.")}}
)

func marked(words string) string { return plan.WithMarker(words, plan.Marker{Job: "check"}) }

// A rig is a plan for one open pull request, and the forge that holds it.
type rig struct {
	*memory.Forge
	pull *pr.Snapshot
	plan plan.Plan
}

func newRig(steps ...plan.Step) *rig {
	pull := &pr.Snapshot{Repo: seven.Repo, Number: 7, Title: "Round", State: pr.Open, Head: pr.Ref{SHA: "head"}, Base: pr.Ref{Name: "main"}}
	return &rig{Forge: &memory.Forge{Pulls: []*pr.Snapshot{pull, {Number: 8}}, Viewer: robin, Fail: map[string]error{}}, pull: pull, plan: plan.For(pull, steps...)}
}

func (r *rig) loader() *load.Loader { return load.New(load.Settings{Connected: r.Forge}) }

func (r *rig) written() string {
	var kinds []string
	for _, step := range r.Applied {
		kinds = append(kinds, step.Kind())
	}
	return strings.Join(kinds, " ")
}

// rejudgeAs answers each new judgement from a list, and after that leaves the steps as they are.
func (r *rig) rejudgeAs(answers ...any) {
	r.plan.Rejudge = func(_ context.Context, left []plan.Step) ([]plan.Step, error) {
		if len(answers) == 0 {
			return left, nil
		}
		steps, _ := answers[0].([]plan.Step)
		err, failed := answers[0].(error)
		if answers = answers[1:]; failed {
			return left, err
		}
		return steps, nil
	}
}

func steps(all ...plan.Step) []plan.Step { return all }

func TestPlan(t *testing.T) {
	push := func(r *rig) { r.pull.Head.SHA = "other" }
	failing := func(method string) func(*rig) { return func(r *rig) { r.Fail[method] = errDown } }
	refusing := func(kind string, err error) func(*rig) {
		return func(r *rig) {
			r.OnApply = func(step plan.Step) error { return map[string]error{kind: err}[step.Kind()] }
		}
	}
	during := func(change func(*rig)) func(*rig) {
		return func(r *rig) { r.OnApply = func(plan.Step) error { change(r); return nil } }
	}
	reviewedOn := func(commit string) func(*rig) {
		return func(r *rig) {
			r.pull.Reviews = pr.Known([]pr.Review{{Comment: pr.Comment{ID: 3, Commit: commit, Body: marked("No.")}}})
		}
	}
	for name, test := range map[string]struct {
		steps   []plan.Step
		arrange func(*rig)
		written string
		err     error
	}{
		"nothing has changed":   {steps(label, comment, closing), func(*rig) {}, "label comment close", nil},
		"no steps need no read": {nil, failing("ReadBasics"), "", nil},
		"a push":                {steps(label), push, "", ErrStale},
		"another base":          {steps(label), func(r *rig) { r.pull.Base.Name = "next" }, "", ErrStale},
		"merged":                {steps(closing), func(r *rig) { r.pull.State = pr.Merged }, "", ErrStale},
		"closed":                {steps(label), func(r *rig) { r.pull.State = pr.Closed }, "", ErrStale},
		"closed, as planned":    {steps(closing, label), func(r *rig) { r.pull.State = pr.Closed }, "close label", nil},
		"an unread head":        {steps(label), failing("ReadBasics"), "", errDown},
		"a new title":           {steps(label), func(r *rig) { r.pull.Title = "Other" }, "label", nil},
		"a new title to repair": {steps(plan.Retitle{On: seven}), func(r *rig) { r.pull.Title = "Other" }, "", ErrStale},
		"the title to repair":   {steps(plan.Retitle{On: seven}), func(*rig) {}, "retitle", nil},

		"a push before a merge that is not judged again": {steps(merging), push, "", ErrStale},
		"a push before a step that is not pinned":        {steps(approve), func(r *rig) { r.rejudgeAs(); push(r) }, "", ErrStale},
		"a pinned merge needs no read":                   {steps(merging), func(r *rig) { r.rejudgeAs(); failing("ReadBasics")(r) }, "merge", nil},
		"the forge finds that the head moved":            {steps(merging), refusing("merge", forge.ErrHeadMoved), "", ErrStale},
		"a push midway":                                  {steps(label, approve), during(push), "label", ErrStale},
		"judged again before the first step":             {steps(comment, closing), func(r *rig) { r.rejudgeAs(steps()) }, "", nil},
		"and before the step itself":                     {steps(label, approve), func(r *rig) { r.rejudgeAs(steps(label, approve), steps(comment)) }, "label comment", nil},
		"it cannot be judged again":                      {steps(approve), func(r *rig) { r.rejudgeAs(ErrStale) }, "", ErrStale},
		"corrected afterwards, twice at most":            {steps(label), func(r *rig) { r.rejudgeAs(steps(label), steps(label), steps(label)) }, "label label label", nil},
		"a correction fails":                             {steps(label), func(r *rig) { r.rejudgeAs(steps(comment)); refusing("comment", errDown)(r) }, "label", errDown},

		"another run said the same":      {steps(comment, label), func(r *rig) { r.AddComment(7, comment.Body) }, "label", nil},
		"another run said otherwise":     {steps(comment), func(r *rig) { r.AddComment(7, marked("Blocked.")) }, "", ErrStale},
		"someone else commented":         {steps(comment), func(r *rig) { r.AddComment(7, "Hello.") }, "comment", nil},
		"new comments are unread":        {steps(label), func(r *rig) { r.AddComment(7, "Hello."); failing("Comments")(r) }, "", errDown},
		"a race doubles the comment":     {steps(comment), during(func(r *rig) { r.OnApply = nil; r.AddComment(7, comment.Body) }), "comment delete", nil},
		"the same on an issue":           {steps(plan.Comment{On: eight, Body: "Seen."}), func(r *rig) { r.AddComment(7, "Hello."); r.AddComment(8, "Seen.") }, "", nil},
		"another run reviewed":           {steps(approve), reviewedOn("head"), "", ErrStale},
		"and someone commented":          {steps(approve), func(r *rig) { reviewedOn("head")(r); r.AddComment(7, "Hello.") }, "", ErrStale},
		"it reviewed another commit":     {steps(approve), reviewedOn("older"), "review", nil},
		"the plan knew of that review":   {steps(approve), func(r *rig) { reviewedOn("head")(r); r.plan.Reviews = []int64{3} }, "review", nil},
		"the reviews are unread":         {steps(approve), failing("Reviews"), "", errDown},
		"a conclusion needs the reviews": {steps(plan.Conclusion{Comment: comment, Pull: seven}), failing("Reviews"), "", errDown},

		"an issue as it was read": {steps(plan.EditIssue{On: seven}), func(*rig) {}, plan.EditIssue{}.Kind(), nil},
		"an edited issue":         {steps(plan.EditIssue{On: seven}), func(r *rig) { r.pull.Body = "Edited." }, "", nil},
		"an unread issue":         {steps(plan.EditIssue{On: seven}), failing("Issues"), "", errDown},

		"a duplicate that cannot be deleted": {steps(comment), func(r *rig) {
			r.OnApply = func(plan.Step) error { r.AddComment(7, comment.Body); refusing("delete", errDown)(r); return nil }
		}, "comment", errDown},
		"a failure stops the plan":      {steps(label, comment, closing), refusing("comment", errDown), "label", errDown},
		"a token that cannot write":     {steps(label, comment), refusing("label", errDenied), "", ErrReadOnly},
		"one that cannot record Linear": {steps(plan.TicketLink{}, label), failing("CanLabel"), "", ErrReadOnly},
		"a later refusal is a failure":  {steps(label, comment), refusing("comment", errDenied), "label", errDenied},
	} {
		r := newRig(test.steps...)
		test.arrange(r)
		_, err := Plan(t.Context(), r.loader(), r.plan)
		if r.written() != test.written || !errors.Is(err, test.err) || errors.Is(err, ErrReadOnly) != errors.Is(test.err, ErrReadOnly) {
			t.Errorf("%s: wrote %q with %v, want %q with %v", name, r.written(), err, test.written, test.err)
		}
	}
}

func TestAStepThatNoLongerHoldsIsReportedAsSkipped(t *testing.T) {
	r := newRig(label, closing, approve)
	r.rejudgeAs(steps(approve))
	receipts, err := Plan(t.Context(), r.loader(), r.plan)
	if err != nil || len(receipts) != 2 || !strings.HasPrefix(receipts[0].String(), "skipped: close") || !strings.HasPrefix(receipts[1].String(), "done:") {
		t.Errorf("got %v, %v", receipts, err)
	}
}

func TestARefusedReadIsNoRefusedWrite(t *testing.T) {
	r := newRig(approve)
	r.rejudgeAs(errDenied)
	if _, err := Plan(t.Context(), r.loader(), r.plan); err == nil || errors.Is(err, ErrReadOnly) || len(r.Applied) > 0 {
		t.Errorf("wrote %q with %v", r.written(), err)
	}
}

func TestStatuses(t *testing.T) {
	pass, hold := plan.Status{Commit: "a", State: pr.Success}, plan.Status{Commit: "b", State: pr.Pending}
	asApp := hold
	asApp.App = "robin"
	refusing := func(refused plan.Status, err error) func(plan.Step) error {
		return func(step plan.Step) error { return map[plan.Step]error{refused: err}[step] }
	}
	for name, test := range map[string]struct {
		steps, standing []plan.Status
		refuse          func(plan.Step) error
		written         []plan.Step
		err             string
	}{
		"passes go last":                  {[]plan.Status{pass, hold}, nil, nil, steps(hold, pass), ""},
		"a failure stops no other":        {[]plan.Status{pass, hold}, nil, refusing(hold, errDown), steps(pass), "down"},
		"a token that cannot write":       {[]plan.Status{pass, hold}, nil, refusing(hold, errDenied), nil, "read-only"},
		"a later refusal is a failure":    {[]plan.Status{pass, hold}, nil, refusing(pass, errDenied), steps(hold), "not published"},
		"a check run":                     {[]plan.Status{asApp}, nil, nil, steps(asApp), ""},
		"a status in its place":           {[]plan.Status{asApp}, []plan.Status{{Commit: "b", State: pr.Success}}, refusing(asApp, errDenied), steps(hold), ""},
		"not if that status stands":       {[]plan.Status{asApp}, []plan.Status{hold}, refusing(asApp, errDenied), nil, ""},
		"not if the check run just fails": {[]plan.Status{asApp}, nil, refusing(asApp, errDown), nil, "down"},
	} {
		r := newRig()
		r.Viewer.Bot, r.Standing, r.OnApply = true, test.standing, test.refuse
		_, err := Statuses(t.Context(), r.loader(), test.steps)
		got := ""
		if errors.Is(err, ErrReadOnly) {
			got = "read-only"
		} else if err != nil {
			got = err.Error()
		}
		if !slices.Equal(r.Applied, test.written) || !strings.Contains(got, test.err) || (got == "") != (test.err == "") {
			t.Errorf("%s: wrote %v with %v", name, r.Applied, err)
		}
	}
}

func TestNothingIsPushedOntoAHeadThatMoved(t *testing.T) {
	r := newRig()
	read := *r.pull
	read.HeadRepo, r.pull.Head.SHA = "acme/shop", "other"
	if err := Push(t.Context(), r.loader(), &read, nil, "fixed"); !errors.Is(err, ErrStale) {
		t.Errorf("got %v", err)
	}
}

func TestAnotherAccountsStatusDoesNotStandInForOurs(t *testing.T) {
	r, hold := newRig(), plan.Status{State: pr.Pending}
	r.Standing, r.Publisher = []plan.Status{hold}, robin
	r.OnApply = func(plan.Step) error { r.OnApply = nil; return errDenied }
	if _, err := Statuses(t.Context(), r.loader(), []plan.Status{{State: pr.Pending, App: "gate"}}); err != nil || !slices.Equal(r.Applied, steps(hold)) {
		t.Errorf("wrote %v with %v", r.Applied, err)
	}
}
