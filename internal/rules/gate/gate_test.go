package gate

import (
	"strings"
	"testing"
	"unicode/utf8"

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
