//go:build linux

package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// BenchmarkVersion times the start of the program. "true" shows what any process costs.
func BenchmarkVersion(b *testing.B) {
	for name, args := range map[string][]string{"pullgate": {buildBinary(b), "--version"}, "true": {"true"}} {
		b.Run(name, func(b *testing.B) {
			var busy time.Duration
			fastest := time.Hour
			for b.Loop() {
				began := time.Now()
				ended := run(b, ".", nil, args...)
				busy, fastest = busy+ended.UserTime()+ended.SystemTime(), min(fastest, time.Since(began))
			}
			b.ReportMetric(busy.Seconds()*1000/float64(b.N), "cpu-ms")
			b.ReportMetric(fastest.Seconds()*1000, "fastest-ms")
		})
	}
}

// BenchmarkActionInstall times all that the Action does before pullgate runs. The release is
// the real program, behind a round trip's latency and a link of 100 Mbit/s.
func BenchmarkActionInstall(b *testing.B) {
	const bytesPerSecond = 100e6 / 8
	binary := filepath.Join(b.TempDir(), "pullgate")
	run(b, ".", append(os.Environ(), "CGO_ENABLED=0"), "go", "build", "-ldflags=-s -w", "-o", binary, ".")
	program, err := os.ReadFile(binary)
	if err != nil {
		b.Fatal(err)
	}
	files := releaseFiles(b, string(program))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body := files[strings.TrimPrefix(request.URL.Path, "/"+actionRepo)]
		time.Sleep(roundTrip + time.Duration(float64(len(body))/bytesPerSecond*float64(time.Second)))
		_, _ = io.WriteString(w, body)
	}))
	b.Cleanup(server.Close)
	for name, ref := range map[string]string{"version": releaseTag, "commit": releaseCommit} {
		b.Run(name, func(b *testing.B) {
			temp := b.TempDir()
			env := []string{
				"PATH=" + os.Getenv("PATH"), "RELEASES_FROM=" + server.URL + "/" + actionRepo, "ACTION_REF=" + ref,
				"RUNNER_OS=Linux", "RUNNER_ARCH=" + runtime.GOARCH, "RUNNER_TEMP=" + temp, "GITHUB_OUTPUT=" + filepath.Join(temp, "output"),
			}
			for b.Loop() {
				run(b, "../..", env, "bash", "-ec", `bash action/install.sh | grep Downloaded; . "$GITHUB_OUTPUT"; "$program" --version`)
			}
			b.ReportMetric(float64(len(files[releaseFolder+archiveName()]))/1e6, "archive-MB")
		})
	}
}
