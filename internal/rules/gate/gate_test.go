package gate

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

func TestAnUnsetOrUnknownGradeIsPending(t *testing.T) {
	for _, verdict := range []Result{{}, {Grade: Fail + 1}, {Grade: Pass - 1}} {
		if state := verdict.Status(pr.Repo{}, "", "").State; state != pr.Pending {
			t.Errorf("grade %d is %s", verdict.Grade, state)
		}
	}
}

func TestTheWorstIsTheSameInAnyOrder(t *testing.T) {
	pass, first, second := Result{Pass, 1, "fine", "A", false}, Result{Fail, 2, "bad", "B", false}, Result{Fail, 3, "worse", "C", false}
	one, other := Worst([]Result{pass, first, second}), Worst([]Result{second, pass, first})
	if one != other || one.Summary != "#2: bad" || !strings.HasSuffix(one.Report, "\nB\nC\nA") {
		t.Errorf("%+v\n%+v", one, other)
	}
}

func TestALongReportIsCutAtALine(t *testing.T) {
	for _, line := range []string{"- 検査に失敗しました\n", "é"} {
		report := Result{Report: strings.Repeat(line, 70_000)}.CheckRun(pr.Repo{}, "", "", pr.Actor{}).Report
		if len(report) > maxReport || !utf8.ValidString(report) || !strings.Contains(report, "The rest is left out") {
			t.Errorf("%d bytes, ending in %q", len(report), report[max(len(report)-80, 0):])
		}
	}
}

func TestASharedHeadIsUnreadOnlyIfNothingElseHoldsIt(t *testing.T) {
	unread := Unread(1, errors.New("refused"))
	for grade, want := range map[Grade]bool{Pass: true, Pending: false, Fail: false} {
		if got := Worst([]Result{unread, {Grade: grade, Number: 2}}); got.Unread != want {
			t.Errorf("beside grade %d: %+v", grade, got)
		}
	}
	if Worst([]Result{unread}) != unread {
		t.Error("a lone result has changed")
	}
}

func TestADescriptionFitsAStatus(t *testing.T) {
	if got, want := describe("🚧 "+strings.Repeat("é", 200)), strings.Repeat("é", 138)+"…"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestOnlyAnAppOfItsOwnMakesCheckRuns(t *testing.T) {
	for name, want := range map[string]bool{"gate[bot]": true, "github-actions[bot]": false, "robin": false} {
		if IsDedicatedApp(pr.ParseActor(name)) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}

func TestChange(t *testing.T) {
	for _, test := range []struct {
		from, to    pr.CheckState
		description string
		id          int64
		needed      bool
	}{
		{pr.Success, pr.Pending, "WAIT", 0, true},
		{pr.Success, pr.Failure, "FIX", 9, true},
		{pr.Pending, pr.Pending, "WAIT", 9, false},
		{pr.Pending, pr.Pending, "WAIT…", 9, true},
	} {
		current := plan.Status{ID: 9, State: test.from, Description: test.description, Report: "old"}
		if got, needed := Change(current, plan.Status{State: test.to, Description: test.description, Report: "new"}); got.ID != test.id || needed != test.needed {
			t.Errorf("%+v: got run %d, needed: %t", test, got.ID, needed)
		}
	}
}

func TestOnlyAStateThatIsBeingWorkedOutIsAssumed(t *testing.T) {
	computing := pr.Mergeability{State: pr.MergeComputing}
	for fact, want := range map[pr.Fact[pr.Mergeability]]bool{
		pr.Known(computing): true, pr.Partial(computing, errors.New("refused")): false,
		pr.Known(pr.Mergeability{State: pr.MergeDirty}): false, pr.Known(pr.Mergeability{State: pr.MergeComputing, Conflicting: true}): false,
	} {
		pull := &pr.Snapshot{Mergeability: fact}
		AssumeMergeable(pull)
		if merge, _ := pull.Mergeability.Get(); merge.State.Allowed() != want {
			t.Errorf("%+v became %+v", fact, merge)
		}
	}
}
