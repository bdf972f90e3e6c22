package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"

	"pullgate/internal/frontend/cli"
)

func TestManPageSaysWhatHelpSays(t *testing.T) {
	command := &cobra.Command{
		Use:     "open [PR]",
		Short:   "Open it",
		Long:    ".yml files and\n.json files aren't a\\b.\n\nEnvironment:\n  TOKEN   a token",
		Example: "  gate open --wait 1s",
		Run:     func(*cobra.Command, []string) {},
	}
	command.Flags().DurationP("wait", "w", time.Minute, "the `time` to wait")
	command.Flags().Bool("secret", false, "")
	command.Flags().Lookup("secret").Hidden = true
	(&cobra.Command{Use: "gate"}).AddCommand(command)

	const want = `.TH GATE-OPEN 1 1970-01-02 gate
.nh
.ad l
.SH NAME
gate\-open \- Open it
.SH SYNOPSIS
gate open [PR] [flags]
.SH DESCRIPTION
\&.yml files and
\&.json files aren\(aqt a\eb.
.PP
.nf
Environment:
  TOKEN   a token
.fi
.SH OPTIONS
.TP
\fB\-h\fR, \fB\-\-help\fR
help for open
.TP
\fB\-w\fR, \fB\-\-wait\fR \fItime\fR
the time to wait (default 1m0s)
.SH EXAMPLES
.nf
  gate open \-\-wait 1s
.fi
.SH SEE ALSO
.BR gate (1)
`
	if diff := cmp.Diff(want, manPage(command, time.Unix(24*60*60, 0))); diff != "" {
		t.Error(diff)
	}
}

func TestEveryCommandHasAPage(t *testing.T) {
	folder, root := t.TempDir(), cli.Commands()
	if err := writeManual(folder, root, time.Now()); err != nil {
		t.Fatal(err)
	}
	for _, command := range append(listed(root), root) {
		packed, err := os.ReadFile(filepath.Join(folder, pageName(command)+".1.gz"))
		if err != nil {
			t.Fatal(err)
		}
		unpacker, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			t.Fatal(err)
		}
		if page, err := io.ReadAll(unpacker); err != nil || !strings.Contains(string(page), escape(command.Short)) {
			t.Errorf("%s: %v\n%s", command.Name(), err, page)
		}
	}
}

// module lays out a module's files, and returns its package in dir.
func module(t *testing.T, name, dir string, files map[string]string) goPackage {
	t.Helper()
	root := t.TempDir()
	for path, text := range files {
		if err := write(filepath.Join(root, path), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	return goPackage{Dir: filepath.Join(root, dir), Module: goModule{Path: name, Version: "v1", Dir: root}}
}

func TestNoticesHoldEachLinkedTextOnce(t *testing.T) {
	got, err := notices([]goPackage{
		module(t, "b", ".", map[string]string{"License.txt": "shared\r\n", "license.go": "code"}),
		module(t, "a", "copied/deep", map[string]string{
			"LICENSE": "shared\n", "NOTICE": "thanks", "copied/COPYING": "theirs", "copied/deep/x.go": "code", "unused/LICENSE": "unused",
		}),
	})
	want := preamble + strings.ReplaceAll(`
=
a@v1/LICENSE
b@v1/License.txt
=

shared

=
a@v1/NOTICE
=

thanks

=
a@v1/copied/COPYING
=

theirs
`, "=", strings.Repeat("=", 80))
	if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestNoticesRefuseAModuleWithNoLicence(t *testing.T) {
	_, err := notices([]goPackage{
		module(t, "good", ".", map[string]string{"LICENSE": "text"}),
		module(t, "bare", ".", map[string]string{"NOTICE": "text", "license.go": "code", "licenses/x": "text"}),
	})
	if err == nil || err.Error() != "no licence file in bare@v1" {
		t.Errorf("got %v", err)
	}
}

func TestNoticesCoverGoAndEverySystem(t *testing.T) {
	if os.Getenv("PULLGATE_TEST_ALL") == "" {
		t.Skip("downloads the modules of other systems: set PULLGATE_TEST_ALL=1")
	}
	linked, err := linkedPackages(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	paths, err := legalFiles(linked)
	if err != nil {
		t.Fatal(err)
	}
	names := "\n" + strings.Join(slices.Collect(maps.Keys(paths)), "\n")
	// mousetrap is linked on Windows only, and rapid into tests only.
	for text, want := range map[string]bool{"\ngo@": true, "/mousetrap@": true, "/rapid@": false, "\npullgate@": false, "/../": false} {
		if strings.Contains(names, text) != want {
			t.Errorf("is %q among the notices? want %t", text, want)
		}
	}
}

func TestNoticesCoverTheTargetsThatAreReleased(t *testing.T) {
	text, err := os.ReadFile("../../.goreleaser.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var config struct{ Builds []struct{ Targets []string } }
	if err := yaml.Unmarshal(text, &config); err != nil {
		t.Fatal(err)
	}
	var released []string
	for _, build := range config.Builds {
		for _, target := range build.Targets {
			released = append(released, strings.ReplaceAll(target, "_", "/"))
		}
	}
	if !slices.Equal(released, targets) {
		t.Errorf("released for %v, but the notices cover %v", released, targets)
	}
}

func TestTheImageIsSentEveryPackageThatItBuilds(t *testing.T) {
	ignore, err := os.ReadFile("../../.dockerignore")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Fields(string(ignore))
	listing, err := goTool(t.Context(), nil, "list", "-deps", "pullgate/cmd/pullgate", "pullgate/tools/release")
	if err != nil {
		t.Fatal(err)
	}
	for path := range strings.FieldsSeq(string(listing)) {
		dir, isOwn := strings.CutPrefix(path, "pullgate/")
		top, _, _ := strings.Cut(dir, "/")
		if isOwn && !slices.Contains(lines, "!"+top) && !slices.Contains(lines, "!"+dir) {
			t.Errorf(".dockerignore leaves out %s", dir)
		}
	}
}
