package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pullgate/internal/fake/model"
	"pullgate/internal/llm"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// twoArms sets up two changes in a new current folder. Each claim's text is its issue and its grade.
func twoArms(t *testing.T) []string {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, "labels.jsonl", `{"id":"one","merge_base":"HEAD~2","head":"HEAD~","findings":[{"path":"a.go","note":"zero=defect"},{"path":"a.go","note":"name=nit"}]}
		{"id":"two","merge_base":"HEAD~2","head":"HEAD~","path":"a.go","bug":"leak=defect"}`)
	write(t, "careful/one.json", `{"findings":[{"path":"a.go","severity":"high","claim":"zero=defect"},{"path":"b.go","severity":"minor","claim":"zero=defect"}],
		"remarks":[{"path":"a.go","claim":"name=nit"}]}`)
	write(t, "careful/two.json", `{"findings":[{"path":"a.go","severity":"critical","claim":"leak=defect"}]}`)
	write(t, "hasty/one.json", "\uFEFF"+`{"findings":[{"path":"a.go","severity":"high","claim":"race=false"},{"path":"a.go","severity":"minor","claim":"sign=defect"}]}`)
	return []string{"-labels", "labels.jsonl", "-clones", "clone", "-work", "work", "-arm", "careful=careful", "-arm", "hasty=hasty"}
}

// gradesFor does a judge's work from the task alone.
func gradesFor(task string) string {
	answer := grades{Pool: regexp.MustCompile(`"pool": "(\w+)"`).FindStringSubmatch(task)[1]}
	index := map[string]int{}
	for _, match := range regexp.MustCompile(`(?s)claim (\d+).*?(\w+)=(defect|nit|false)`).FindAllStringSubmatch(task, -1) {
		if _, seen := index[match[2]]; !seen {
			index[match[2]] = len(answer.Groups)
			answer.Groups = append(answer.Groups, group{Grade: match[3]})
		}
		number, _ := strconv.Atoi(match[1])
		answer.Groups[index[match[2]]].Claims = append(answer.Groups[index[match[2]]].Claims, number)
	}
	text, _ := json.Marshal(answer)
	return string(text)
}

func wantScores(t *testing.T, args []string) {
	t.Helper()
	var out strings.Builder
	if err := judge(t.Context(), args, &out); err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{
		"careful 2 2 100.0% 0 2 of 2 (100.0%) 1 of 1 1 of 2 66.7",
		"careful with remarks 3 2 66.7% 0 2 of 2 (100.0%) 1 of 1 2 of 2 100.0",
		"hasty 2 1 50.0% 1 0 of 1 (0.0%) 0 of 1 0 of 2 0.0",
		"any arm: 3.", "1 defect, 1 nit, 0 false.", "results of hasty: 1.",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}

func TestAnAgentJudgesThroughFiles(t *testing.T) {
	args := twoArms(t)
	for _, name := range []string{"one", "two"} {
		var out strings.Builder
		if err := judge(t.Context(), args, &out); !errors.Is(err, errUngraded) || out.Len() > 0 {
			t.Fatalf("before %s is graded: %v, %s", name, err, &out)
		}
		task, err := os.ReadFile("work/" + name + ".task.md")
		if hint := regexp.MustCompile(`careful|hasty|high|minor|label|remark`).Find(task); err != nil || hint != nil {
			t.Fatalf("the task says %q: %v", hint, err)
		}
		write(t, "work/"+name+".grades.json", gradesFor(string(task)))
	}
	wantScores(t, args)

	write(t, "hasty/two.json", `{"findings":[{"path":"a.go","claim":"late=nit"}]}`)
	if err := judge(t.Context(), args, new(strings.Builder)); !errors.Is(err, errUngraded) || !strings.Contains(err.Error(), "the claims are now") {
		t.Errorf("with grades of other claims: %v", err)
	}
}

func TestAModelJudgesOnceAndSeesNoLaterCommit(t *testing.T) {
	args := append(twoArms(t), "-model", "sonnet")
	for _, version := range []string{"before", "reviewed", "repaired"} {
		write(t, "clone/a.go", "package "+version+"\n")
		script := "git init -q && git add . && git -c user.name=a -c user.email=a@example.com -c commit.gpgsign=false commit -qm x"
		if said, err := exec.CommandContext(t.Context(), "sh", "-c", "cd clone && "+script).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, said)
		}
	}
	server := model.Start(t, model.World{Answer: func(call model.Call) model.Reply {
		if len(call.Messages) == 1 {
			return model.Reply{ToolCalls: []llm.ToolCall{{Name: "grep", Input: []byte(`{"pattern":"package","path":""}`)}}}
		}
		return model.Reply{Text: gradesFor(call.Messages[0].Text)}
	}})
	for _, variable := range server.Env() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	wantScores(t, args)
	wantScores(t, args)
	calls := server.Calls()
	if text := calls[1].Text(); len(calls) != 4 || !strings.Contains(text, "-package before") || !strings.Contains(text, "a.go:1: package reviewed") {
		t.Errorf("%d calls; the second is:\n%s", len(calls), text)
	}
}

func TestGradesMustCoverEachClaimOnce(t *testing.T) {
	claims := pool{claims: []claim{{text: "a"}, {text: "b"}}}
	for groups, want := range map[string]string{
		`{"claims":[1],"grade":"nit"}`:     "claim 2 is in no group",
		`{"claims":[1,2,2],"grade":"nit"}`: "claim 2 is listed twice",
		`{"claims":[1,2,3],"grade":"nit"}`: "there is no claim 3",
		`{"claims":[1,2],"grade":"bug"}`:   "group 1 needs",
	} {
		_, err := claims.parseGrades(fmt.Sprintf(`{"pool":%q,"groups":[%s]}`, claims.id(), groups))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", groups, err, want)
		}
	}
}
