package post_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	fake "pullgate/internal/fake/github"
	"pullgate/internal/finding"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/review"
	"pullgate/internal/rules/ledger"
)

const byOthers = "review: {dismiss_by: others}\n"

// ownSignal returns what ready says of pullgate's review.
func (r *rig) ownSignal() ready.Signal {
	signals := ready.Judge(r.read(), r.config, pr.Fact[ready.Requirements]{}, time.Time{}).Signals
	return signals[slices.IndexFunc(signals, func(signal ready.Signal) bool { return signal.ID == "bot:pullgate" })]
}

// wantDismissed checks that ready and review agree. An empty text means that the one finding stands.
func (r *rig) wantDismissed(text string) {
	r.t.Helper()
	prior, signal := r.recall(), r.ownSignal()
	switch {
	case text == "" && (len(prior.Open) != 1 || len(prior.Dismissed) != 0 || signal.Status == ready.Pass):
		r.t.Errorf("it should stand: review has %+v, ready has %+v", prior.Dismissed, signal)
	case text == "":
	case len(prior.Open) != 0 || len(prior.Dismissed) != 1 || signal.Status != ready.Pass:
		r.t.Errorf("it should be dismissed: review has %+v, ready has %+v", prior.Dismissed, signal)
	default:
		want(r.t, "the dismissal", []string{prior.Dismissed[0].Dismissal.String(), signal.Items[0].Detail}, text, text)
	}
}

func withReader(world *fake.World) { world.Permissions = map[string]string{"casey": "READ"} }

// alice is the author and may write, like robin.
func TestReadyAndReviewAgreeOnWhatIsDismissed(t *testing.T) {
	inline, outside, minor := defect(12, finding.High), defect(50, finding.High), defect(12, finding.Minor)
	says := func(comment fake.Comment) func(*fake.Pull) {
		return func(pull *fake.Pull) { pull.Comments = append(pull.Comments, comment) }
	}
	dismisses := func(who, rest string) func(*fake.Pull) {
		return says(fake.Comment{Author: who, Body: "/pullgate dismiss " + rest})
	}
	replies := func(who, body string) func(*fake.Pull) {
		return func(pull *fake.Pull) {
			pull.Threads[0].Comments = append(pull.Threads[0].Comments, fake.Comment{ID: 900, Author: who, Body: body})
		}
	}
	resolves := func(who string) func(*fake.Pull) {
		return func(pull *fake.Pull) { pull.Threads[0].Resolved, pull.Threads[0].ResolvedBy = true, who }
	}
	withdrawn := func(who string, change func(reply, answer *fake.Comment)) func(*fake.Pull) {
		return func(pull *fake.Pull) {
			replies(who, "It is guarded.")(pull)
			thread := &pull.Threads[0]
			marker := ledger.Answer{To: 900, Withdrawn: true, Reason: "So it is."}.Marker(pr.Thread{Comments: []pr.Comment{{ID: int64(thread.Comments[0].ID)}}})
			thread.Comments = append(thread.Comments, fake.Comment{Author: thread.Comments[0].Author, Body: plan.WithMarker("Withdrawn.", marker)})
			change(&thread.Comments[1], &thread.Comments[2])
		}
	}
	asItIs := func(_, _ *fake.Comment) {}
	hides := func(pull *fake.Pull) { pull.Reviews[0].Minimized = true }
	for name, test := range map[string]struct {
		config  string
		finding finding.Finding
		act     func(*fake.Pull)
		want    string
	}{
		"by id":                    {"", outside, dismisses("robin", outside.ID+" It is meant."), "dismissed by robin: It is meant."},
		"by a short id, as code":   {"", inline, dismisses("robin", "`"+strings.ToUpper(inline.ID[:6])+"`\r\nOn the\r\nnext line."), "dismissed by robin: On the next line."},
		"in its thread":            {"", inline, replies("robin", "/pullgate dismiss facade of a guard"), "dismissed by robin: facade of a guard"},
		"by the author":            {"", inline, dismisses("alice", inline.ID+" No."), "dismissed by alice (the author): No."},
		"by resolving":             {"", inline, resolves("robin"), "dismissed by robin, who resolved the thread"},
		"by hiding":                {"", outside, hides, "dismissed by hiding its report"},
		"withdrawn":                {"", inline, withdrawn("robin", asItIs), "withdrawn after a reply from robin: So it is."},
		"withdrawn for its author": {"", inline, withdrawn("alice", asItIs), "withdrawn on the author's word alone (alice): So it is."},

		"with no reason":        {"", inline, dismisses("robin", inline.ID), ""},
		"with the placeholder":  {"", inline, dismisses("robin", inline.ID+" REASON"), ""},
		"with no id":            {"", inline, dismisses("robin", "It is meant."), ""},
		"another id in thread":  {"", inline, replies("robin", "/pullgate dismiss "+outside.ID+" No."), ""},
		"by a reader":           {"", inline, dismisses("casey", inline.ID+" No."), ""},
		"resolved by a reader":  {"", inline, resolves("casey"), ""},
		"by a bot":              {"", inline, dismisses("helper[bot]", inline.ID+" No."), ""},
		"edited":                {"", inline, says(fake.Comment{Author: "robin", Editor: "robin", Body: "/pullgate dismiss " + inline.ID + " No."}), ""},
		"quoted":                {"", inline, says(fake.Comment{Author: "robin", Body: "> /pullgate dismiss " + inline.ID + " No."}), ""},
		"in pullgate's words":   {"", inline, says(fake.Comment{Author: "robin", Body: plan.WithMarker("/pullgate dismiss "+inline.ID+" No.", plan.Marker{Job: "any"})}), ""},
		"a reader's reply":      {"", inline, withdrawn("casey", asItIs), ""},
		"an edited reply":       {"", inline, withdrawn("robin", func(reply, _ *fake.Comment) { reply.Editor = "robin" }), ""},
		"a marker alone":        {"", inline, withdrawn("robin", func(reply, _ *fake.Comment) { reply.ID++ }), ""},
		"an edited answer":      {"", inline, withdrawn("robin", func(_, answer *fake.Comment) { answer.Editor = "alice" }), ""},
		"someone else's answer": {"", inline, withdrawn("robin", func(_, answer *fake.Comment) { answer.Author = "alice" }), ""},

		"others: another writer":       {byOthers, inline, resolves("robin"), "dismissed by robin, who resolved the thread"},
		"others: the author, if minor": {byOthers, minor, dismisses("alice", minor.ID+" No."), "dismissed by alice (the author): No."},
		"others: the author":           {byOthers, inline, dismisses("alice", inline.ID+" No."), ""},
		"others: the author resolves":  {byOthers, inline, resolves("alice"), ""},
		"others: the author replies":   {byOthers, inline, withdrawn("alice", asItIs), ""},
		"others: hidden":               {byOthers, outside, hides, ""},
		"others: the author's own report": {byOthers, outside, func(pull *fake.Pull) {
			record := ledger.Record{Serial: 9, Complete: true, Fixed: ledger.Pack([]string{outside.ID})}
			pull.Reviews = append(pull.Reviews, fake.Review{Author: "alice", State: "COMMENTED", Body: plan.WithMarker("All fixed.", record.Marker(ledger.ReportKey))})
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, fake.TokenActions, test.config, withReader)
			r.post(found(test.finding))
			r.update(test.act)
			r.wantDismissed(test.want)
		})
	}
}

func TestADismissalOutlivesARewrittenSummaryUntilItIsTakenBack(t *testing.T) {
	r, outside := newRig(t, fake.TokenActions, summary), defect(50, finding.High)
	r.post(found(outside))
	mentions(t, r.posted(), "`"+outside.ID+"`", "`/pullgate dismiss ID REASON`")
	r.update(func(pull *fake.Pull) {
		pull.Comments = append(pull.Comments, fake.Comment{Author: "robin", Body: "/pullgate dismiss " + outside.ID + " It is meant."})
	})
	for range 2 {
		r.post(func(result *review.Result) { result.Dismissed = r.recall().Dismissed })
		mentions(t, r.pull().Comments[0].Body, "0 findings", "dismissed by robin: It is meant.")
		r.wantDismissed("dismissed by robin: It is meant.")
		r.push()
	}
	r.update(func(pull *fake.Pull) { pull.Comments = pull.Comments[:1] })
	r.wantDismissed("")
}

func TestDeletingAFindingDoesNotDismissIt(t *testing.T) {
	r := newRig(t, fake.TokenActions, byOthers)
	r.post(found(defect(12, finding.High)))
	r.update(func(pull *fake.Pull) { pull.Threads = nil })
	if signal := r.ownSignal(); !signal.Pending || !strings.Contains(signal.Summary, "1 blocking finding edited or deleted") {
		t.Errorf("got %+v", signal)
	}
	r.post()
	want(t, "after another review", []ready.Status{r.ownSignal().Status}, ready.Pass)
}

func TestADismissalByAnUnknownRoleIsNoPass(t *testing.T) {
	r := newRig(t, fake.TokenActions, "")
	r.post(found(defect(12, finding.High)))
	r.update(func(pull *fake.Pull) { pull.Threads[0].Resolved, pull.Threads[0].ResolvedBy = true, "robin" })
	r.server.Before(func(request fake.Request) *fake.Reply {
		if strings.HasSuffix(request.Path, "/permission") {
			return &fake.Reply{Status: 403, Body: `{"message":"No."}`}
		}
		return nil
	})
	r.wantDismissed("")
	mentions(t, r.ownSignal().Summary, "cannot tell whether robin may dismiss")
}
