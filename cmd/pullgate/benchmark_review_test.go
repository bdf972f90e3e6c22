//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pullgate/internal/fake/github"
	"pullgate/internal/fake/model"
)

// The repository of BenchmarkReview. Each function calls one in another file.
const (
	moduleCount  = 5000
	perModule    = 25
	linesPerEdit = 2
)

func writeModules(b *testing.B, dir string, count int, more string) {
	for n := range count {
		var text strings.Builder
		for i := range perModule {
			fmt.Fprintf(&text, "export function step%dof%d(order) {\n  return step%dof%d(order%s);\n}\n\n", i, n, i, (n+moduleCount/2)%moduleCount, more)
		}
		path := filepath.Join(dir, fmt.Sprintf("src/area%d/module%d.ts", n/50, n))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			b.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkReview times a whole review with a model that answers at once.
func BenchmarkReview(b *testing.B) {
	binary, dir, server := buildBinary(b), b.TempDir(), github.Start(b, github.World{})
	env := append(isolated(b, server), "PATH="+os.Getenv("PATH"), "GH_TOKEN=", "GH_REPO=")
	commit := func() {
		run(b, dir, env, "git", "add", "--all")
		run(b, dir, env, "git", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "--quiet", "--message", "Work")
	}
	run(b, dir, env, "git", "init", "--initial-branch=main")
	writeModules(b, dir, moduleCount, "")
	commit()
	run(b, dir, env, "git", "gc", "--quiet")
	run(b, dir, env, "git", "switch", "--create", "topic")
	for _, lines := range []int{1_000, 10_000} {
		writeModules(b, dir, lines/linesPerEdit/perModule, ", 1")
		commit()
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			provider := model.Start(b, model.World{Answer: model.Script(model.Reply{Text: `{"findings": []}`})})
			measure(b, server, dir, append(provider.Env(), env...), binary, "review", "--base", "main", "--no-cache", "--max-budget-usd", "100")
		})
	}
}
