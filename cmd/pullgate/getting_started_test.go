//go:build unix

package main

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pullgate/internal/forge/gitea/giteatest"
)

// TestGettingStarted types the page's commands into one shell, against a real Gitea.
// Only `go` does nothing here: the program is already on the PATH, and .ci/run tests its installation.
func TestGettingStarted(t *testing.T) {
	t.Parallel()
	repo := giteatest.NewRepo(t, nil)
	pull := repo.Open(giteatest.Pull{Body: "The total is now rounded once."})
	repo.Status(pull.Head, "test", "success")
	page, err := os.ReadFile("../../docs/getting-started.md")
	if err != nil {
		t.Fatal(err)
	}
	ours := strings.NewReplacer("https://git.example.com", repo.URL, "acme/shop", repo.FullName(), "127.0.0.1:8080", freeAddress(t),
		"[pullgate]", "["+giteatest.Gate+"]", "PULLGATE_ACCOUNT_TOKEN", repo.Token(giteatest.Gate), "ADMIN_TOKEN", repo.Token(giteatest.Admin))
	blocks := func(language string) (text string) {
		for _, block := range regexp.MustCompile("(?s)```"+language+"\r?\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
			text += ours.Replace(block[1])
		}
		return text
	}

	home := t.TempDir()
	signedIn, err := url.Parse(repo.URL)
	if err != nil {
		t.Fatal(err)
	}
	signedIn.User = url.UserPassword(giteatest.Admin, repo.Token(giteatest.Admin))
	gitConfig := fmt.Sprintf("[user]\nname = Maintainer\nemail = maintainer@example.com\n[url %q]\npushInsteadOf = %s\n", signedIn, repo.URL)
	transcript, err := os.Create(filepath.Join(home, "transcript"))
	if err != nil || os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o600) != nil {
		t.Fatal("cannot prepare the home folder")
	}
	shell := exec.CommandContext(t.Context(), "sh", "-exc", "go() { :; }\n"+blocks("sh"))
	shell.Dir, shell.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	shell.Stdout, shell.Stderr, shell.SysProcAttr = transcript, transcript, &syscall.SysProcAttr{Setpgid: true}
	err = shell.Run()
	t.Cleanup(func() {
		if shell.Process != nil {
			_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) // The group holds the server, if that started.
		}
		for _, name := range []string{transcript.Name(), filepath.Join(home, "pullgate-server", "log")} {
			text, _ := os.ReadFile(name) // A missing file shows as empty.
			t.Logf("%s", text)
		}
		_ = transcript.Close()
	})
	if err != nil {
		t.Fatal(err)
	}

	var reviews []struct{ Body string }
	if pull.Call(giteatest.Admin, http.MethodGet, "/reviews", nil, &reviews); len(reviews) != 1 || !strings.Contains(reviews[0].Body, "pullgate:review") {
		t.Errorf("the reviews are %q", reviews)
	}
	var rule struct {
		Checks []string `json:"status_check_contexts"`
	}
	if repo.Call(giteatest.Admin, http.MethodGet, "/branch_protections/main", nil, &rule); !slices.Contains(rule.Checks, "pullgate/ready") {
		t.Errorf("the required checks are %q", rule.Checks)
	}
	repo.Await("the gate is published", func() bool {
		var statuses []struct{ Context string }
		repo.Call(giteatest.Admin, http.MethodGet, "/statuses/"+pull.Head, nil, &statuses)
		return len(statuses) > 1
	})
	repo.Comment(giteatest.Reviewer, pull.Number, blocks("text"))
	repo.Await("it is merged", func() bool {
		var now struct{ Merged bool }
		pull.Call(giteatest.Admin, http.MethodGet, "", nil, &now)
		return now.Merged
	})
}

func freeAddress(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err == nil {
		err = listener.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	return listener.Addr().String()
}
