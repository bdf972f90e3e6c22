package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"pullgate/internal/fake/memory"
	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/rules/gate"
)

var (
	errDown = errors.New("down")
	shop    = pr.Repo{Host: pr.DefaultHost, Owner: "acme", Name: "shop"}
	app     = pr.Actor{Login: "gate", Bot: true}
)

type verdict gate.Result

func (v verdict) Gate() gate.Result { return gate.Result(v) }

// judgeByTitle gives the verdict that a pull request's title names, unless its change to the policy is at fault.
func judgeByTitle(_ context.Context, read load.Pull) (verdict, error) {
	pull := read.Snapshot
	switch change, err := pull.PolicyChange.Get(); {
	case change.Fault != "":
		return verdict{Grade: gate.Fail, Number: pull.Number, Summary: "policy"}, nil
	case err != nil && !pull.PolicyChange.IsZero(), pull.Title == "unread":
		return verdict(gate.Unread(pull.Number, errDown)), nil
	case pull.Title == "error":
		return verdict{Grade: gate.Pass}, errDown
	}
	grades := map[string]gate.Grade{"pass": gate.Pass, "wait": gate.Pending, "fail": gate.Fail}
	return verdict{Grade: grades[pull.Title], Number: pull.Number, Summary: pull.Title}, nil
}

// A rig publishes the verdict on pull request 1. All its pull requests share the head "a".
type rig struct {
	*memory.Forge
	selection load.Selection
	job       Gate[verdict]
}

type change func(*rig)

func newRig(titles string, changes ...change) *rig {
	r := &rig{
		Forge: &memory.Forge{
			Viewer: pr.Actor{Login: "robin"}, Fail: map[string]error{}, Unreadable: map[int]error{}, Files: map[string]map[string][]byte{"HEAD": {}, "a": {}},
		},
		selection: load.Numbered(1),
		job:       Gate[verdict]{Name: pr.ReadyName, Judge: judgeByTitle, Enforcement: func(*policy.Policy) Enforcement { return Binding }},
	}
	for i, title := range strings.Fields(titles) {
		r.Pulls = append(r.Pulls, &pr.Snapshot{Repo: shop, Number: i + 1, Title: title, State: pr.Open, Head: pr.Ref{SHA: "a"}, Files: pr.Known([]pr.File{{Path: "cart.go"}})})
	}
	for _, apply := range changes {
		apply(r)
	}
	return r
}

func (r *rig) loader() *load.Loader {
	return load.New(load.Settings{Connected: r.Forge, Repo: shop.Qualified(), Hosted: true})
}

// written lists the states that were set. That of a check run ends in "*", and one on another head names it.
func (r *rig) written() string {
	var states []string
	for _, step := range r.Applied {
		status, _ := step.(plan.Status)
		states = append(states, fmt.Sprint(strings.TrimPrefix(status.Commit+":", "a:"), status.State, map[bool]string{true: "*"}[status.App != ""]))
	}
	return strings.Join(states, " ")
}

func stands(state pr.CheckState, description string) change {
	return func(r *rig) {
		r.Standing = append(r.Standing, plan.Status{Commit: "a", Name: pr.ReadyName, State: state, Description: description})
	}
}

func failing(method string) change { return func(r *rig) { r.Fail[method] = errDown } }
func unreadable(number int) change { return func(r *rig) { r.Unreadable[number] = errDown } }
func sweep(r *rig)                 { r.selection.Sweep = true }
func all(r *rig)                   { r.selection = load.Selection{All: true} }
func asApp(r *rig)                 { r.Viewer = app }
func withdrawOnly(r *rig)          { r.job.WithdrawOnly = true }

func policyAt(revision, text string) change {
	return func(r *rig) { r.Files[revision][".pullgate.yml"] = []byte(text) }
}

func changes(files ...pr.File) change { return func(r *rig) { r.Pulls[0].Files = pr.Known(files) } }

func onFirstWrite(apply change) change {
	return func(r *rig) {
		r.OnApply = func(plan.Step) error {
			r.OnApply = nil
			apply(r)
			return nil
		}
	}
}

func TestRun(t *testing.T) {
	const broken = "ready: 5"
	passed, policyFile := stands(pr.Success, "pass"), pr.File{Path: ".pullgate.yml"}
	enforce := func(level Enforcement) change {
		return func(r *rig) {
			r.job.Enforcement = func(config *policy.Policy) Enforcement { return map[bool]Enforcement{true: level}[config != nil] }
		}
	}
	remembered := func(known func(passing bool) bool) change {
		return func(r *rig) {
			r.selection.SameHead = func(_ string, passing bool) ([]int, bool) { return []int{1}, known(passing) }
		}
	}
	preloaded := func(r *rig) { r.selection, _ = r.loader().Preload(t.Context(), r.selection, nil) }
	// extending names a file that only the pull request's head has.
	extending := func(name string, files ...pr.File) *rig {
		return newRig("pass", policyAt("a", "extends: "+name), changes(append(files, policyFile)...), func(r *rig) { r.Files["a"]["base.yml"] = []byte("shadow: false") })
	}
	cutShort := func(r *rig) { r.Pulls[0].Files = pr.Partial([]pr.File{}, errDown) }
	for name, test := range map[string]struct {
		rig  *rig
		want string
	}{
		"a pass":                   {newRig("pass"), "SUCCESS"},
		"a failure":                {newRig("fail", passed), "FAILURE"},
		"a failure in a sweep":     {newRig("fail", passed, sweep), "FAILURE"},
		"what stands already":      {newRig("pass", passed), ""},
		"another account's result": {newRig("fail", stands(pr.Failure, "fail"), func(r *rig) { r.Publisher = app }), "FAILURE"},
		"a check run of that name": {newRig("fail", passed, func(r *rig) {
			r.Pulls[0].Checks = pr.Known([]pr.Check{{Name: pr.ReadyName, State: pr.Failure, Description: "fail", Creator: r.Viewer}})
		}), "FAILURE"},
		"a dry run":                       {newRig("pass", func(r *rig) { r.job.DryRun = true }), ""},
		"a closed pull request":           {newRig("pass", func(r *rig) { r.Pulls[0].State = pr.Closed }), ""},
		"an App":                          {newRig("fail", asApp), "FAILURE*"},
		"an App that set a status":        {newRig("fail", asApp, passed), "FAILURE FAILURE*"},
		"a judge's error":                 {newRig("error", passed), "PENDING"},
		"an error, and no more reads":     {newRig("error", passed, failing("ReadBasics")), "PENDING"},
		"an App's run, unlike its status": {newRig("fail", asApp, stands(pr.Failure, "fail")), "FAILURE*"},
		"a pass by an unseen account":     {newRig("wait", passed, withdrawOnly, func(r *rig) { r.Pulls[0].Checks = pr.Known([]pr.Check{{Status: true, Name: pr.ReadyName}}) }), "PENDING"},
		"unreadable, under its own policy": {newRig("pass", unreadable(1), policyAt("HEAD", "ready: {strict: true}"), func(r *rig) {
			r.job.Enforcement = func(config *policy.Policy) Enforcement {
				return map[bool]Enforcement{false: Advisory}[config.Ready.Strict]
			}
		}), "PENDING"},
		"unreadable after an event":  {newRig("pass", passed, unreadable(1)), "PENDING"},
		"unreadable, as an App":      {newRig("pass", asApp, unreadable(1)), "PENDING*"},
		"unreadable, with no head":   {newRig("pass", unreadable(1), failing("ReadBasics")), ""},
		"unreadable and closed":      {newRig("pass", unreadable(1), func(r *rig) { r.Pulls[0].State = pr.Closed }), ""},
		"a rejected token":           {newRig("pass", func(r *rig) { r.Unreadable[1] = &forge.AuthError{} }), ""},
		"unreadable in a sweep":      {newRig("pass", passed, unreadable(1), sweep), ""},
		"partly read after an event": {newRig("unread", passed), "PENDING"},
		"partly read in a sweep":     {newRig("unread", passed, sweep), ""},
		"partly read, with no gate":  {newRig("unread", sweep), "PENDING"},
		"the gate itself is unread":  {newRig("unread", passed, sweep, failing("Checks"), failing("Published")), ""},
		"only withdrawing a pass":    {newRig("wait", passed, withdrawOnly), "PENDING"},
		"withdrawing, checks unread": {newRig("wait", passed, withdrawOnly, failing("Checks")), "PENDING"},
		"nothing to withdraw":        {newRig("fail", stands(pr.Pending, "wait"), withdrawOnly), ""},
		"withdrawing gives no pass":  {newRig("pass", stands(pr.Success, "old"), withdrawOnly), ""},

		"a shared head":                 {newRig("pass fail"), "FAILURE"},
		"a shared head, in a list":      {newRig("pass fail", all), "FAILURE"},
		"a closed one in the selection": {newRig("pass fail pass", func(r *rig) { r.selection, r.Pulls[2].State = load.Numbered(1, 3), pr.Closed }), "FAILURE"},
		"the other fails, on a server":  {newRig("pass pass", preloaded, onFirstWrite(func(r *rig) { r.Pulls[1].Title = "fail" })), "SUCCESS FAILURE"},
		"a list cut short":              {newRig("pass fail", all, failing("OpenPulls")), "FAILURE"},
		"the other is unreadable":       {newRig("pass pass", unreadable(2)), "PENDING"},
		"and has no head":               {newRig("pass pass", unreadable(2), failing("ReadBasics")), "PENDING"},
		"and is in a list":              {newRig("pass pass", all, unreadable(2)), "PENDING"},
		"the others are not known":      {newRig("pass", failing("PullsAt")), "PENDING"},
		"which softens no failure":      {newRig("fail", failing("PullsAt")), "FAILURE"},
		"a pass trusts no memory":       {newRig("pass fail", remembered(func(passing bool) bool { return !passing })), "FAILURE"},
		"a wait may":                    {newRig("wait fail", remembered(func(passing bool) bool { return !passing })), "PENDING"},
		"it fails during the write":     {newRig("pass", onFirstWrite(func(r *rig) { r.Pulls[0].Title = "fail" })), "SUCCESS FAILURE"},
		"its reason changes":            {newRig("wait", onFirstWrite(func(r *rig) { r.Pulls[0].Title = "wait more" })), "PENDING PENDING"},
		"the other fails meanwhile":     {newRig("pass pass", onFirstWrite(func(r *rig) { r.Pulls[1].Title = "fail" })), "SUCCESS FAILURE"},
		"it is pushed to meanwhile":     {newRig("fail", onFirstWrite(func(r *rig) { r.Pulls[0].Head.SHA = "b" })), "FAILURE b:FAILURE"},
		"it cannot be read back":        {newRig("pass", onFirstWrite(unreadable(1))), "SUCCESS"},
		"advisory":                      {newRig("fail", enforce(Advisory)), "SUCCESS"},
		"disabled":                      {newRig("fail", enforce(Disabled)), ""},
		"shadow":                        {newRig("fail", policyAt("HEAD", "shadow: true")), "SUCCESS"},
		"an unread policy is binding":   {newRig("pass", enforce(Advisory), failing("ReadFiles HEAD")), "PENDING"},
		"so is a broken one":            {newRig("pass", enforce(Advisory), policyAt("HEAD", broken)), "PENDING"},
		"which a sweep acts on":         {newRig("pass", passed, sweep, policyAt("HEAD", broken)), "PENDING"},
		"its repair":                    {newRig("pass", policyAt("HEAD", broken), policyAt("a", ""), changes(policyFile)), "SUCCESS"},
		"its repair, and more":          {newRig("pass", policyAt("HEAD", broken), policyAt("a", ""), changes(policyFile, pr.File{Path: "cart.go"})), "PENDING"},
		"its repair, and perhaps more":  {newRig("pass", policyAt("HEAD", broken), policyAt("a", ""), cutShort), "PENDING"},
		"a repair that repairs nothing": {newRig("pass", policyAt("HEAD", broken), policyAt("a", broken), changes(policyFile)), "FAILURE"},
		"breaking it":                   {newRig("pass", policyAt("a", broken), changes(policyFile)), "FAILURE"},
		"breaking it in an unread file": {newRig("pass", policyAt("a", broken), cutShort), "FAILURE"},
		"extending a file that it adds": {extending("acme/shop:base.yml", pr.File{Path: "base.yml"}), "SUCCESS"},
		"one that main has since lost":  {extending("acme/shop:base.yml"), "FAILURE"},
		"one of that name elsewhere":    {extending("acme/other:base.yml", pr.File{Path: "base.yml"}), "FAILURE"},
		"or at another revision":        {extending("acme/shop:base.yml@v1", pr.File{Path: "base.yml"}), "FAILURE"},
		"an old broken copy":            {newRig("pass", policyAt("a", broken)), "SUCCESS"},
		"an unread change to it":        {newRig("pass", changes(policyFile), failing("ReadFiles a")), "PENDING"},
		"moving away what it extends": {newRig("pass", policyAt("HEAD", "extends: acme/shop:base.yml"), func(r *rig) { r.Files["HEAD"]["base.yml"] = []byte("shadow: false") },
			changes(pr.File{Path: "old.yml", OldPath: "base.yml", Change: pr.Renamed})), "FAILURE"},
		"extending a file that it breaks": {newRig("pass", policyAt("a", "extends: acme/shop:base.yml"), changes(policyFile, pr.File{Path: "base.yml"}), func(r *rig) {
			r.Files["HEAD"]["base.yml"], r.Files["a"]["base.yml"] = []byte("shadow: false"), []byte(broken)
		}), "FAILURE"},
	} {
		r := test.rig
		if _, writes, _ := Run(t.Context(), r.loader(), r.selection, r.job); r.written() != test.want || writes.Err != nil {
			t.Errorf("%s: wrote %q with %v, want %q", name, r.written(), writes.Err, test.want)
		}
	}
}

func TestAFailedWriteOrListIsReported(t *testing.T) {
	for name, r := range map[string]*rig{
		"write": newRig("pass", func(r *rig) { r.OnApply = func(plan.Step) error { return errDown } }),
		"one of two": newRig("fail pass", all, func(r *rig) {
			r.Pulls[1].Head.SHA, r.OnApply = "b", func(plan.Step) error { r.OnApply = nil; return errDown }
		}),
		"list":   newRig("pass", all, failing("OpenPulls")),
		"shared": newRig("pass", failing("PullsAt")),
	} {
		if _, writes, err := Run(t.Context(), r.loader(), r.selection, r.job); !errors.Is(cmp.Or(err, writes.Err), errDown) {
			t.Errorf("%s: got %v and %v", name, err, writes.Err)
		}
	}
}

func TestWithdrawing(t *testing.T) {
	standing := func(r *rig) Standing {
		return Standing{Repo: shop, Commit: "a", By: r.Viewer, Names: []string{pr.ReadyName}}
	}
	atCommit := func(r *rig) error { return Withdraw(t.Context(), r.loader(), "a", errDown, r.job).Err }
	remembered := func(r *rig) error { return standing(r).Withdraw(t.Context(), r.loader(), errDown) }
	held := func(r *rig) error { return standing(r).Hold(t.Context(), r.loader(), errDown) }
	passed, failed := stands(pr.Success, "pass"), stands(pr.Failure, "fail")
	for name, test := range map[string]struct {
		withdraw func(*rig) error
		rig      *rig
		want     string
	}{
		"a commit's pass":         {atCommit, newRig("", passed), "PENDING"},
		"whoever we are":          {atCommit, newRig("", passed, func(r *rig) { r.Viewer, r.Publisher = pr.Actor{}, app }), "PENDING"},
		"not its failure":         {atCommit, newRig("", failed), ""},
		"a remembered pass":       {remembered, newRig("", passed), "PENDING"},
		"one that cannot be read": {remembered, newRig("", passed, failing("Published")), "PENDING"},
		"an App's":                {remembered, newRig("", asApp), "PENDING*"},
		"not a failure":           {remembered, newRig("", failed), ""},
		"holding a failure":       {held, newRig("", failed), "PENDING"},
		"holding it again":        {held, newRig("", stands(pr.Pending, "WAIT: down")), ""},
	} {
		if err := test.withdraw(test.rig); err != nil || test.rig.written() != test.want {
			t.Errorf("%s: wrote %q with %v, want %q", name, test.rig.written(), err, test.want)
		}
	}
}

func TestAQueueCommitPassesOnlyForTheJobsNamed(t *testing.T) {
	r := newRig("")
	if err := PassQueueCommit(t.Context(), r.loader(), "a", []string{"check", "review"}); err != nil || len(r.Standing) != 1 || r.Standing[0].Name != pr.CheckName {
		t.Errorf("wrote %v with %v", r.Standing, err)
	}
}

func TestAChangeToALockedKeyIsNotedWithoutPublishing(t *testing.T) {
	r := newRig("pass", policyAt("a", "ready: {strict: false}"), changes(pr.File{Path: ".pullgate.yml"}))
	loader := r.loader()
	loader.Defaults = &policy.File{Name: "server.yml", Text: "ready: {strict: true}\nlocked: [ready.strict]"}
	read, err := loader.Again(t.Context(), r.Pulls[0].Ref(), nil)
	if err != nil {
		t.Fatal(err)
	}
	NoteLockedChange(t.Context(), loader, read)
	if change, err := read.Snapshot.PolicyChange.Get(); len(change.Ignored) != 1 {
		t.Errorf("got %+v, %v", change, err)
	}
}
