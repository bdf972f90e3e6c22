// Package forgetest is the conformance suite for adapters. Each adapter's tests
// call [Run], so that the jobs can rely on one behaviour from every forge.
package forgetest

import (
	"context"
	"reflect"
	"testing"
	"time"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// The accounts that every [Site] has, beside the token's own.
const (
	// Author and Reviewer may write. Author opens the pull requests.
	Author   = "alice"
	Reviewer = "bob"
	// Outsider may only read.
	Outsider = "oscar"
)

// A Scene is a repository for one test. Its default branch is main.
type Scene struct {
	Files map[string]string
	// RequiredChecks and RequiredApprovals protect main.
	RequiredChecks    []string
	RequiredApprovals int
	// Pulls are numbered from 1, and Issues, which are titles, after them.
	Pulls  []Pull
	Issues []string
}

// A Pull is an open pull request by [Author].
type Pull struct {
	Title, Body, Branch string
	Files               map[string]string
	// Statuses gives "success", "pending" or "failure" by name.
	Statuses map[string]string
	// Approved, Labels and Comments are the work of [Reviewer].
	Approved         bool
	Labels, Comments []string
}

// A Site is a [Scene] on a forge.
type Site struct {
	// Forge has a token that may write but not administer. BadToken has one that the forge rejects.
	Forge, BadToken forge.Forge
	Repo            pr.Repo
	// Push adds a commit to a pull request.
	Push func(number int)
	// LoseReplies drops the reply to every later write, once it has taken effect.
	LoseReplies func()
}

// Options returns the options for a site's forges. They shorten every wait.
func Options() forge.Options {
	return forge.Options{Sleep: func(ctx context.Context, wait time.Duration) error {
		time.Sleep(wait / 5)
		return ctx.Err()
	}}
}

// Run runs the suite on the sites that a function makes.
func Run(t *testing.T, start func(*testing.T, Scene) Site) {
	for name, test := range map[string]func(*testing.T, func(Scene) site){
		"every part is known":            testEveryPartIsKnown,
		"what is missing has a name":     testMissingThings,
		"rules block until they are met": testRules,
		"long lists are whole":           testLongLists,
		"pull requests are found":        testFinding,
		"files and patches":              testCode,
		"roles and issues":               testRolesAndIssues,
		"writes":                         func(t *testing.T, start func(Scene) site) { testWrites(t, start, false) },
		"writes whose replies are lost":  func(t *testing.T, start func(Scene) site) { testWrites(t, start, true) },
		"a change of base is on record":  testRetarget,
		"a review is of one head":        testReviewOfAnOldHead,
	} {
		t.Run(name, func(t *testing.T) {
			test(t, func(scene Scene) site { return site{Site: start(t, scene), t: t} })
		})
	}
}

// AllParts lists every part of a snapshot.
func AllParts() []forge.Part {
	return []forge.Part{
		forge.Viewer, forge.Permission, forge.MergeOptions, forge.HeadRepo, forge.Draft, forge.Updated, forge.Files, forge.Mergeability,
		forge.Queue, forge.Behind, forge.Rulesets, forge.Protection, forge.Checks, forge.Suites, forge.Decision, forge.Reviews,
		forge.Requests, forge.Threads, forge.Comments, forge.Labels, forge.Labellings, forge.Retargets, forge.Templates, forge.Closes,
		forge.Activity, forge.Parents, forge.Dependencies, forge.CodeOwners,
	}
}

type site struct {
	Site
	t *testing.T
}

func (s site) ref(number int) pr.IssueRef { return pr.IssueRef{Repo: s.Repo, Number: number} }

func (s site) read(number int) *pr.Snapshot {
	s.t.Helper()
	read := s.Forge.Read(s.t.Context(), s.Repo, []int{number}, forge.Want{Parts: AllParts()}).Pulls[0]
	if read.Err != nil {
		s.t.Fatal(read.Err)
	}
	return read.Pull
}

// known returns a fact's value, and fails the test if it is unknown.
func known[T any](t *testing.T, fact pr.Fact[T]) T {
	t.Helper()
	value, err := fact.Get()
	if err != nil {
		t.Fatalf("a %T is unknown: %v", value, err)
	}
	return value
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func each[From, To any](items []From, convert func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// plain returns a pull request that adds one file of three lines.
func plain(branch string) Pull {
	return Pull{Title: "Add " + branch, Body: "It was missing.", Branch: branch, Files: map[string]string{branch + ".txt": "one\ntwo\nthree\n"}}
}
