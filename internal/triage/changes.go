package triage

import (
	"cmp"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/filekind"
	"pullgate/internal/rules/testcode"
	"pullgate/internal/triage/screen"
)

// This file holds the checks that look at what changed: the screen, and tests.

// ScreenEnabled reports whether any part of the screen is on.
func ScreenEnabled(config policy.Screen) bool {
	return config.TypoOnly || config.LowValue || len(config.NewComponents.Paths) > 0
}

// NeedsPatches reports whether the changed lines matter, beside the files' names.
func NeedsPatches(pull *pr.Snapshot, config *policy.Policy) bool {
	files, _ := pull.Files.Get()
	return ScreenEnabled(config.Triage.Screen) || len(sourceFiles(files, config)) > 0
}

// ScreenReads returns what to read for the screen. It asks for the typo and low-value checks' files
// even when those are off, because a change without logic also needs no test.
func ScreenReads(patches []diff.File, config policy.Screen) screen.Reads {
	config.TypoOnly, config.LowValue = true, true
	return screen.Needs(patches, config)
}

func (r *Result) screenWith(config policy.Screen, body string) screen.Result {
	change, _ := r.facts.Screened.Get()
	change.Title, change.Body = r.title, body
	change.Labels, _ = r.facts.Pull.Labels.Get()
	change.Files, _ = r.facts.Patches.Get()
	return screen.Screen(change, config)
}

func (r *Result) screen() {
	config := r.policy.Triage.Screen
	if !ScreenEnabled(config) {
		return
	}
	_, patchesErr := r.facts.Patches.Get()
	_, contentsErr := r.facts.Screened.Get()
	templates, templatesErr := r.facts.Pull.Templates.Get()
	if err := cmp.Or(patchesErr, contentsErr, templatesErr); err != nil {
		r.unread("screen", err)
		return
	}
	switch found := r.screenWith(config, ownLines(r.facts.Pull.Body, templates)); {
	case found.Reason != "":
		r.Checks.AutoReject = &found.Reason
		r.found("screen", Fail, string(found.Reason), found.Evidence...)
	case found.Suspected != "":
		r.suspected = found.Suspected
		r.found("screen", Note, "suspected, for a person to judge: "+found.Suspected, found.Evidence...)
	default:
		r.found("screen", Pass, "nothing to turn it away for")
	}
}

// ownLines takes the template's lines out of a description, since they give no reason for anything.
func ownLines(body string, templates []string) string {
	key := func(line string) string {
		return strings.Replace(strings.ToLower(strings.TrimSpace(line)), "[x]", "[ ]", 1)
	}
	given := map[string]bool{}
	for line := range strings.Lines(strings.Join(templates, "\n")) {
		given[key(line)] = true
	}
	var own strings.Builder
	for line := range strings.Lines(body) {
		// A line that opens or closes an HTML comment stays, or the comment's text would become visible.
		if !given[key(line)] || key(line) == "" || strings.Contains(line, "<!--") != strings.Contains(line, "-->") {
			own.WriteString(line)
		}
	}
	return own.String()
}

// sourceFiles leaves out deleted files and plain renames, which have no lines to test.
func sourceFiles(files []pr.File, config *policy.Policy) []string {
	needsTest := func(path string) bool {
		covered := slices.ContainsFunc(config.Triage.Tests.Paths, func(glob string) bool { return policy.Matches(glob, path) })
		return covered && filekind.IsSource(path) && !filekind.Of(path, config.Files).Mechanical()
	}
	var paths []string
	for _, file := range files {
		changed := file.Change != pr.Deleted && file.Additions+file.Deletions > 0
		if changed && slices.ContainsFunc(file.Paths(), needsTest) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// testFiles leaves out a test that was only cut down or reworded.
func testFiles(files []pr.File, patches []diff.File) []string {
	reworded := map[string]bool{}
	for _, patch := range patches {
		reworded[patch.Path] = testcode.OnlyRewords(patch)
	}
	var paths []string
	for _, file := range files {
		if file.Additions > 0 && filekind.IsTest(file.Path) && !reworded[file.Path] {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

func inlineTests(patches []diff.File) []string {
	var paths []string
	for _, file := range patches {
		var added []string
		for _, line := range file.Added() {
			added = append(added, line.Text)
		}
		if filekind.AddsInlineTest(file.Path, added) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

func (r *Result) checkTests() (needed, included Answer) {
	files, _ := r.facts.Pull.Files.Get()
	_, filesErr := r.facts.Pull.ChangedPaths()
	patches, patchesErr := r.facts.Patches.Get()
	_, contentsErr := r.facts.Screened.Get()
	source, tests := sourceFiles(files, r.policy), slices.Concat(testFiles(files, patches), inlineTests(patches))
	included = answer(len(tests) > 0)
	switch kind := r.kind(); {
	case r.waived(WaiveTests):
		r.found("tests", Skip, "waived")
	case slices.Contains(r.policy.Triage.Tests.SkipTypes, kind):
		r.found("tests", Skip, "none needed for the type "+kind)
	case len(source) > 0 && len(tests) > 0 && patchesErr == nil:
		r.found("tests", Pass, render.List(tests, 3))
		return Yes, Yes
	case filesErr != nil:
		return r.unread("tests", filesErr), Unknown
	case len(source) == 0:
		r.found("tests", Skip, "none needed, as no source changed")
	case patchesErr != nil:
		return Yes, r.unread("tests", patchesErr)
	case contentsErr != nil:
		return r.unread("tests", contentsErr), included
	case r.screenWith(policy.Screen{TypoOnly: true, LowValue: true}, "").Reason != "":
		r.found("tests", Skip, "none needed, as no logic changed")
	default:
		r.found("tests", Fail, "source changed, and no test did", source...)
		r.askForTests(kind, source)
		return Yes, No
	}
	return No, included
}

func (r *Result) askForTests(kind string, source []string) {
	var names []string
	for _, path := range source {
		names = append(names, render.Code(path))
	}
	if kind == "fix" {
		r.ask("**Tests:** add a regression test that fails without your change to %s, and say how to see it fail.", render.List(names, 3))
	} else {
		r.ask("**Tests:** add tests that cover your change to %s.", render.List(names, 3))
	}
}
