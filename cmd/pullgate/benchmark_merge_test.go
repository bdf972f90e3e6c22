//go:build linux

package main

import (
	"os"
	"testing"

	"pullgate/internal/fake/github"
)

// BenchmarkMerge times a whole process that merges one ready pull request.
func BenchmarkMerge(b *testing.B) {
	binary, server := buildBinary(b), github.Start(b, usualWorld(1))
	dir, env := b.TempDir(), append(isolated(b, server), "PATH="+os.Getenv("PATH"))
	for b.Loop() {
		run(b, dir, env, binary, "merge", "1", "--yes")
		server.Update(func(world *github.World) { world.Pull(1).State = "OPEN" })
	}
	b.ReportMetric(float64(len(server.Requests()))/float64(b.N), "requests")
	b.ReportMetric(float64(b.Elapsed())/float64(roundTrip)/float64(b.N), "round-trips")
}
