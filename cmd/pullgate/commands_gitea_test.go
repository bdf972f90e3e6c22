//go:build unix

package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/forge/gitea/giteatest"
)

func TestTheServerAnswersCommandsOnGitea(t *testing.T) {
	t.Parallel()
	repo := giteatest.NewRepo(t, giteatest.Files{".pullgate.yml": "serve: {merge: true}\n"})
	pull := repo.Open(giteatest.Pull{})
	repo.Status(pull.Head, "test", "failure")
	serveGitea(t, repo)
	type entry struct{ Context, Status, Body, Content string }
	await := func(path string, matches func(entry) bool) {
		t.Helper()
		repo.Await(path+" has what is due", func() bool {
			var entries []entry
			repo.Call(giteatest.Admin, http.MethodGet, path, nil, &entries)
			return slices.ContainsFunc(entries, matches)
		})
	}
	says := func(text string) {
		t.Helper()
		await(fmt.Sprintf("/issues/%d/comments", pull.Number), func(each entry) bool { return strings.Contains(each.Body, text) })
	}
	gate := func(state string) {
		t.Helper()
		await("/statuses/"+pull.Head, func(each entry) bool { return each.Context == "pullgate/ready" && each.Status == state })
	}

	refused := repo.Comment(giteatest.Author, pull.Number, "/pullgate override ci It is fine.")
	says("other than the pull request")
	await(fmt.Sprintf("/issues/comments/%d/reactions", refused), func(each entry) bool { return each.Content == "confused" })
	gate("failure")

	repo.Comment(giteatest.Reviewer, pull.Number, "/pullgate override ci The runner is down.")
	gate("success")
	pull.Push(giteatest.Files{"more.txt": "more\n"})
	repo.Status(pull.Head, "test", "failure")
	gate("failure")

	// A command in a review's comment comes in an event that does not name it.
	pull.Review(giteatest.Reviewer, "COMMENT", giteatest.Object{"path": "more.txt", "new_position": 1, "body": "/pullgate merge"})
	repo.Status(pull.Head, "test", "success")
	repo.Await("it is merged", func() bool {
		var now struct{ Merged bool }
		pull.Call(giteatest.Admin, http.MethodGet, "", nil, &now)
		return now.Merged
	})
}
