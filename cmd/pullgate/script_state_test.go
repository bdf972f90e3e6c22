package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/rogpeppe/go-internal/testscript"

	"pullgate/internal/fake/github"
	"pullgate/internal/fake/linear"
)

func (s *stage) startTracker(env *testscript.Env) error {
	var world linear.World
	declared, err := os.ReadFile(filepath.Join(env.WorkDir, "linear.yml"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := errors.Join(err, yaml.UnmarshalWithOptions(declared, &world, yaml.Strict())); err != nil {
		return fmt.Errorf("linear.yml: %w", err)
	}
	s.tracker = linear.Start(s.t, world)
	env.Vars = append(env.Vars, s.tracker.Env()...)
	return nil
}

// show prints what the writes so far have left, for stdout and cmp to look at.
func (s *stage) show(script *testscript.TestScript, args []string) {
	number, err := strconv.Atoi(args[0])
	if err != nil {
		s.showTicket(script, args[0])
		return
	}
	s.server.View(func(world *github.World) {
		issue := world.Issue(number)
		if pull := world.Pull(number); pull != nil {
			issue = &github.Issue{Title: pull.Title, State: pull.State, Labels: pull.Labels, Comments: pull.Comments}
		}
		fmt.Fprintf(script.Stdout(), "%s: %s\nlabels: %s\n", issue.State, issue.Title, sortedList(issue.Labels))
		for _, comment := range issue.Comments {
			fmt.Fprintf(script.Stdout(), "--- %s\n%s\n", comment.Author, comment.Body)
		}
	})
}

func (s *stage) showTicket(script *testscript.TestScript, identifier string) {
	ticket := s.tracker.Ticket(identifier)
	fmt.Fprintf(script.Stdout(), "%s in %s\nlabels: %s\n", ticket.State, ticket.Team, sortedList(ticket.Labels))
	for _, link := range ticket.Links {
		fmt.Fprintf(script.Stdout(), "link: %s %s\n", link.Title, link.URL)
	}
	for _, comment := range ticket.Comments {
		fmt.Fprintf(script.Stdout(), "comment: %s\n", comment.Body)
	}
}

func sortedList(names []string) string {
	return strings.Join(slices.Sorted(slices.Values(names)), ", ")
}

func (s *stage) resolve(script *testscript.TestScript, args []string) {
	which := number(script, args[0])
	s.server.Update(func(world *github.World) {
		threads := world.Pull(which).Threads
		for i := range threads {
			threads[i].Resolved, threads[i].ResolvedBy = true, args[1]
		}
	})
}
