package cache

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"pullgate/internal/llm"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func open(repo, model string) *Answers {
	return must(OpenAnswers(repo, model, slog.New(slog.DiscardHandler)))
}

func question(text string) llm.Request { return llm.Request{Messages: []llm.Message{{Text: text}}} }
func answer(text string) llm.Response {
	return llm.Response{Stop: llm.Done, Message: llm.Message{Text: text}}
}

func has(answers *Answers, request llm.Request) bool {
	_, found := answers.Get(request)
	return found
}

func TestAnAnswerBelongsToItsRepositoryModelAndRequest(t *testing.T) {
	t.Setenv(dirVariable, t.TempDir())
	open("a", "m").Put(question("q"), answer("yes"))
	if got, found := open("a", "m").Get(question("q")); !found || got.Message.Text != "yes" || got.Stop != llm.Done {
		t.Errorf("got %+v, %v", got, found)
	}
	harder := question("q")
	harder.Effort = llm.High
	if has(open("b", "m"), question("q")) || has(open("a", "n"), question("q")) || has(open("a", "m"), harder) {
		t.Error("another question got the answer")
	}
	path := must(open("a", "m").path(question("q")))
	for _, each := range []string{path, filepath.Dir(path)} {
		if mode := must(os.Stat(each)).Mode(); mode&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %s", each, mode)
		}
	}
}

func TestACorruptEntryIsAMiss(t *testing.T) {
	t.Setenv(dirVariable, t.TempDir())
	answers := open("a", "m")
	answers.Put(question("q"), answer("yes"))
	path := must(answers.path(question("q")))
	whole := must(os.ReadFile(path))
	for _, content := range [][]byte{nil, whole[:len(whole)-3], bytes.Replace(whole, []byte("yes"), []byte("not"), 1)} {
		check(os.WriteFile(path, content, 0o600))
		if has(answers, question("q")) {
			t.Errorf("%q is a hit", content)
		}
	}
}

func TestConcurrentRunsSeeWholeAnswers(t *testing.T) {
	t.Setenv(dirVariable, t.TempDir())
	var runs sync.WaitGroup
	for run := range 8 {
		runs.Go(func() {
			answers := open("a", "m")
			for range 10 {
				answers.Put(question("q"), answer(strings.Repeat(strconv.Itoa(run), 50_000)))
				if got, _ := answers.Get(question("q")); len(got.Message.Text) != 50_000 && runtime.GOOS != "windows" {
					t.Errorf("got %d bytes", len(got.Message.Text))
				}
			}
		})
	}
	runs.Wait()
}

func TestTheLeastRecentlyUsedAnswersGo(t *testing.T) {
	t.Setenv(dirVariable, t.TempDir())
	answers := open("a", "m")
	answers.limit = 3 * diskBlock
	for i, name := range []string{"used", "unused", "newer"} {
		answers.Put(question(name), answer("yes"))
		check(os.Chtimes(must(answers.path(question(name))), time.Time{}, time.Now().Add(time.Duration(i-9)*time.Hour)))
	}
	answers.Get(question("used"))
	answers.Put(question("newest"), answer("yes"))
	for name, want := range map[string]bool{"used": true, "unused": false, "newer": true, "newest": true} {
		if has(answers, question(name)) != want {
			t.Errorf("%s: kept is %v", name, !want)
		}
	}
}

func TestACacheThatCannotBeWrittenIsMentionedOnce(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(os.WriteFile(file, nil, 0o600))
	t.Setenv(dirVariable, file)
	var log strings.Builder
	answers := must(OpenAnswers("a", "m", slog.New(slog.NewTextHandler(&log, nil))))
	answers.Put(question("1"), answer("yes"))
	answers.Put(question("2"), answer("yes"))
	if strings.Count(log.String(), "cannot be cached") != 1 {
		t.Errorf("logged %q", log.String())
	}
}
