package github

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"

	fake "pullgate/internal/fake/github"
	"pullgate/internal/forge"
	"pullgate/internal/forge/forgetest"
)

func TestConformance(t *testing.T) {
	forgetest.Run(t, func(t *testing.T, scene forgetest.Scene) forgetest.Site {
		server := fake.Start(t, staged(scene))
		connect := func(token string) forge.Forge {
			address, err := url.Parse(server.URL + "/")
			if err != nil {
				t.Fatal(err)
			}
			client, err := NewClient(Endpoint{Host: shop().Host, REST: address, GraphQL: address.JoinPath("graphql"), Token: token}, forgetest.Options())
			if err != nil {
				t.Fatal(err)
			}
			return client
		}
		return forgetest.Site{
			Forge: connect(fake.TokenWrite), BadToken: connect(fake.TokenBad), Repo: shop(),
			Push: func(number int) {
				server.Update(func(world *fake.World) { world.Pull(number).Commits = append(world.Pull(number).Commits, "More") })
			},
			LoseReplies: func() {
				server.After(func(request fake.Request) *fake.Reply {
					if request.IsWrite() {
						return &fake.Reply{Lost: true}
					}
					return nil
				})
			},
		}
	})
}

func staged(scene forgetest.Scene) fake.World {
	repo := fake.Repo{Files: scene.Files, Permissions: map[string]string{forgetest.Outsider: "READ"}}
	if len(scene.RequiredChecks)+scene.RequiredApprovals > 0 {
		rules := &fake.Rules{Approvals: scene.RequiredApprovals}
		for _, name := range scene.RequiredChecks {
			rules.Checks = append(rules.Checks, fake.RequiredCheck{Name: name})
		}
		repo.Protection.Ruleset = rules
	}
	for i, made := range scene.Pulls {
		pull := &fake.Pull{Number: i + 1, Title: made.Title, Body: made.Body, Head: made.Branch, Labels: made.Labels, Checks: []fake.Check{}, Reviews: []fake.Review{}}
		for _, path := range slices.Sorted(maps.Keys(made.Files)) {
			pull.Files = append(pull.Files, fake.File{Path: path, Content: made.Files[path]})
		}
		for name, state := range made.Statuses {
			pull.Statuses = append(pull.Statuses, fake.Status{Context: name, State: strings.ToUpper(state)})
		}
		for _, text := range made.Comments {
			pull.Comments = append(pull.Comments, fake.Comment{Author: forgetest.Reviewer, Body: text})
		}
		for _, label := range made.Labels {
			pull.Events = append(pull.Events, fake.Event{Labeled: label, Actor: forgetest.Reviewer})
		}
		if made.Approved {
			pull.Reviews = append(pull.Reviews, fake.Review{Author: forgetest.Reviewer})
		}
		repo.Pulls = append(repo.Pulls, pull)
	}
	for i, title := range scene.Issues {
		repo.Issues = append(repo.Issues, &fake.Issue{Number: len(scene.Pulls) + i + 1, Title: title})
	}
	return fake.World{Repo: repo}
}
