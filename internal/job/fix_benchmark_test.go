//go:build unix

package job_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pullgate/internal/fix"
	fixjob "pullgate/internal/job/fix"
	"pullgate/internal/load"
)

// BenchmarkFix repairs and proves in a repository of 5,000 files. The agent and
// the check take a few milliseconds, so the time is pullgate's own.
func BenchmarkFix(b *testing.B) {
	dir := b.TempDir()
	b.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	commit := func(branch string, files texts) {
		for name, text := range files {
			name = filepath.Join(dir, name)
			if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil || os.WriteFile(name, []byte(text), 0o600) != nil {
				b.Fatal("cannot write", name)
			}
		}
		git := exec.CommandContext(b.Context(), "sh", "-c", "git init -q && git checkout -qb "+branch+" && git add . && git -c user.name=M -c user.email=m@example.com commit -qm Work && git repack -qad --window=0")
		if git.Dir = dir; git.Run() != nil {
			b.Fatal("cannot commit")
		}
	}
	files := texts{}
	for i := range 5000 {
		files[fmt.Sprintf("lib/part%d/file%d.go", i/25, i)] = strings.Repeat(fmt.Sprintf("var value%d = compute(%[1]d, 2) // Filler.\n", i), 100)
	}
	commit("main", files)
	commit("topic", texts{"src/cart.sh": shopCode, "tests/cart_test.sh": shopSuite})

	for rounds, agent := range []string{mendNet + testNet, "if grep -q '/ 100' src/cart.sh; then " + mendTax + testTax + "else " + mendNet + testNet + "fi"} {
		b.Run(fmt.Sprint("rounds=", rounds+1), func(b *testing.B) {
			options := repairing(agent, []texts{netBug, taxBug}[:rounds+1]...)
			options.DryRun = true
			for b.Loop() {
				result, err := fixjob.Run(b.Context(), load.New(load.Settings{Dir: dir}), options)
				if err != nil || result.Rounds != rounds+1 || result.Findings[rounds].Outcome != fix.Proved {
					b.Fatalf("got %+v, %v", result, err)
				}
			}
		})
	}
}
