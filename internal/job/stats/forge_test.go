package statsjob_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	fake "pullgate/internal/fake/github"
	"pullgate/internal/finding"
	"pullgate/internal/forge/gitea/giteatest"
	readyjob "pullgate/internal/job/ready"
	statsjob "pullgate/internal/job/stats"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/command"
	"pullgate/internal/rules/ledger"
	"pullgate/internal/stats"
)

const ownAccount = "github-actions[bot]"

// report returns a review's comment with four findings, of which the first has been fixed.
func report() string {
	record := ledger.Record{Serial: 1, Complete: true, Fixed: ledger.PackList([]string{"aaaaaaaa"})}.WithFindings(
		finding.Finding{ID: "aaaaaaaa", Source: "model", Lens: finding.Correctness, Severity: finding.Minor},
		finding.Finding{ID: "bbbbbbbb", Source: "model", Lens: finding.Security, Severity: finding.Minor},
		finding.Finding{ID: "cccccccc", Source: "secrets", Lens: finding.Security, Severity: finding.Minor},
		finding.Finding{ID: "dddddddd", Source: "model", Lens: finding.Security, Severity: finding.Minor})
	return plan.WithMarker("A review.", record.Marker(ledger.ReportKey))
}

func recordOn(t *testing.T, server *fake.Server, limit int) *stats.Record {
	t.Helper()
	for _, variable := range append(server.Env(fake.TokenWrite), "GH_HOST=github.com", "GH_CONFIG_DIR="+t.TempDir()) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	record, err := statsjob.FromForge(t.Context(), load.New(load.Settings{Dir: t.TempDir(), Repo: fake.DefaultRepo}), time.Now().AddDate(0, 0, -7), limit)
	if err != nil {
		t.Fatal(err)
	}
	return record
}

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func overridesIn(record *stats.Record) (all []string) {
	for _, each := range record.Overrides {
		all = append(all, fmt.Sprint(each.ID, " ", each.By, " ", each.Reason, " ", each.AtMerge))
	}
	return all
}

func merged(state, description string, comments ...fake.Comment) *fake.Pull {
	pull := &fake.Pull{State: "MERGED", Comments: comments}
	if state != "" {
		pull.Statuses = []fake.Status{{Context: pr.ReadyName, State: state, Description: description}}
	}
	return pull
}

func TestTheRecordComesFromWhatIsOnTheMergedPullRequests(t *testing.T) {
	old := merged("FAILURE", "FIX")
	old.UpdatedAt = time.Now().AddDate(0, 0, -30)
	unreadable := merged("SUCCESS", "MERGE")
	unreadable.Broken = []string{"reviewThreads"}
	world := fake.With(
		merged("SUCCESS", "MERGE", fake.Comment{Author: ownAccount, Body: report()},
			fake.Comment{Body: "/pullgate dismiss cccccccc It is a test key."}, fake.Comment{Author: "stranger", Body: "/pullgate dismiss bbbbbbbb No."}),
		merged("FAILURE", "FIX: Still a draft.", fake.Comment{Author: "stranger", Body: report()}),
		merged("PENDING", "WAIT: CI"), merged("SUCCESS", "Shadow, would fail. FIX"), merged("SUCCESS", "Shadow, would pass. MERGE"), merged("", ""),
		unreadable, old, &fake.Pull{}, &fake.Pull{State: "CLOSED"})
	world.Permissions = map[string]string{"stranger": "READ"}
	record := recordOn(t, fake.Start(t, world), 100)

	same(t, stats.GateCounts{Passing: 3, Failing: 1, Pending: 1, Shadow: 1, Absent: 1}, record.Gates)
	same(t, []stats.Tally{{Name: "model", Fixed: 1, Open: 2}, {Name: "secrets", Dismissed: 1}}, record.ByAnalyser)
	same(t, []stats.Tally{{Name: "security", Dismissed: 1, Open: 2}, {Name: "correctness", Fixed: 1}}, record.ByLens)
	same(t, []string{"stranger"}, record.Untrusted)
	if record.Merged != 7 || len(record.OverGate) != 3 || record.Complete || len(record.Unread) != 1 || record.Unread[0].Number != 7 {
		t.Errorf("got %+v", record)
	}
	if text := record.Text(render.Terminal{}); !strings.Contains(text, "failing\tFIX: Still a draft.") || !strings.Contains(text, "Analyser\tFixed\tDismissed") {
		t.Errorf("the text is:\n%s", text)
	}
}

func TestAnAcceptedOverrideStaysOnRecord(t *testing.T) {
	world := fake.With(merged("SUCCESS", "MERGE",
		fake.Comment{Author: "leaver", Body: "/pullgate override size It is generated."},
		fake.Comment{Author: "leaver", Body: "/pullgate override CI The runner is down."},
		fake.Comment{Author: "leaver", Body: "/pullgate override age Nobody answered this."},
		fake.Comment{Author: "leaver", Body: "/pullgate override threads This was rewritten.", Editor: "bob"},
		fake.Comment{Author: "leaver", Body: "/pullgate override behind This answer is forged."}))
	world.Permissions = map[string]string{"leaver": "NONE"}
	server := fake.Start(t, world)
	server.Update(func(world *fake.World) {
		pull := world.Pull(1)
		reply := func(to int, by, head, id string) {
			marker := command.Marker(pr.Comment{ID: int64(pull.Comments[to].ID)}).WithState(command.Reply{Head: head, Base: "main", Overrides: []string{id}})
			pull.Comments = append(pull.Comments, fake.Comment{Author: by, Body: plan.WithMarker("Done.", marker)})
		}
		reply(0, ownAccount, fake.OldCommit, "size")
		reply(1, ownAccount, pull.HeadOID, "ci")
		reply(3, ownAccount, pull.HeadOID, "threads")
		reply(4, "leaver", pull.HeadOID, "behind")
	})
	same(t, []string{"size leaver It is generated. false", "ci leaver The runner is down. true"}, overridesIn(recordOn(t, server, 100)))
}

func TestTheLimitBoundsTheRequests(t *testing.T) {
	var world fake.World
	for i := range 230 {
		pull := merged("", "")
		pull.UpdatedAt = time.Now().Add(-time.Duration(i+1) * time.Minute)
		world.Pulls = append(world.Pulls, pull)
	}
	server := fake.Start(t, world)
	record := recordOn(t, server, 110)
	// Two pages of the list, and a request for each ten.
	if record.Merged != 110 || !record.Limited || record.Complete || len(server.Requests()) != 2+11 {
		t.Errorf("%d requests gave %+v", len(server.Requests()), record)
	}
}

func TestTheRecordOnGitea(t *testing.T) {
	repo := giteatest.NewRepo(t, nil)
	t.Setenv("GITEA_URL", repo.URL)
	t.Setenv("GITEA_TOKEN", repo.Token(giteatest.Gate))
	loader := func() *load.Loader {
		return load.New(load.Settings{Dir: t.TempDir(), Repo: repo.URL + "/" + repo.FullName()})
	}
	for i, said := range []string{"/pullgate override ci The runner is down.", "/pullgate dismiss cccccccc It is a test key."} {
		pull := repo.Open(giteatest.Pull{Files: giteatest.Files{fmt.Sprint("file", i): "text\n"}})
		repo.Status(pull.Head, "test", "failure")
		if i == 1 {
			repo.Comment(giteatest.Gate, pull.Number, report())
		}
		repo.Comment(giteatest.Reviewer, pull.Number, said)
		if _, writes, err := readyjob.Publish(t.Context(), loader(), load.Numbered(pull.Number), readyjob.Options{}); err != nil || writes.Err != nil {
			t.Fatal(err, writes.Err)
		}
		repo.Await("it is merged", func() bool { return pull.Merge(giteatest.Admin) == nil })
		if i == 1 {
			var now struct{ Head struct{ Ref string } }
			pull.Call(giteatest.Admin, http.MethodGet, "", nil, &now)
			repo.Call(giteatest.Admin, http.MethodDelete, "/branches/"+now.Head.Ref, nil, nil)
		}
	}
	record, err := statsjob.FromForge(t.Context(), loader(), time.Now().Add(-time.Hour), 100)
	if err != nil {
		t.Fatal(err)
	}
	same(t, []stats.UnreadMerge{}, record.Unread)
	same(t, stats.GateCounts{Passing: 1, Failing: 1}, record.Gates)
	same(t, stats.Tally{Fixed: 1, Dismissed: 1, Open: 2}, record.Findings)
	same(t, []string{"ci " + giteatest.Reviewer + " The runner is down. true"}, overridesIn(record))
}
