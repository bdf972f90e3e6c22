package setup

import (
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/render"
)

// A Result is what to write, and what to tell the person who asked.
type Result struct {
	// Files do not exist yet.
	Files []plan.File

	found []observation
	kept  []string
	next  []advice
}

type observation struct{ topic, text string }

type advice struct {
	text     string
	commands []string
}

func (r *Result) note(topic, format string, args ...any) {
	r.found = append(r.found, observation{topic, fmt.Sprintf(format, args...)})
}

func (r *Result) then(text string, commands ...string) {
	r.next = append(r.next, advice{text, commands})
}

func (r *Result) written(path string) (content string, ok bool) {
	if index := slices.IndexFunc(r.Files, func(file plan.File) bool { return file.Path == path }); index >= 0 {
		return r.Files[index].Content, true
	}
	return "", false
}

func (r *Result) advise(options Options) {
	if len(r.Files) == 0 {
		return
	}
	config := policy.ConfigPaths()[0]
	if _, ok := r.written(config); ok {
		r.then("Read "+config+", and try it. These need a GitHub token, and write nothing:",
			"pullgate ready --all --config "+config, "pullgate replay --config "+config)
	}
	gate, hasGate := r.written(gatePath)
	if hasGate {
		before, _, _ := strings.Cut(gate, placeholder)
		r.then(fmt.Sprintf("Fill in %s at %s. pullgate has no public repository yet: push its source to one of yours, and name that and its commit.",
			placeholder, render.Place(gatePath, 1+strings.Count(before, "\n"))))
	} else if options.Policy && !options.Workflow {
		r.then("To get a verdict on every pull request, add the workflow:", "pullgate init --workflow")
	}
	r.then("Commit what was written, and merge it into the default branch.")
	if hasGate {
		r.then("When its verdicts look right, make pullgate/ready a required check.")
	}
}

// Text says what was found, what was written and what to do next.
func (r *Result) Text(term render.Terminal) string {
	var found, files, next strings.Builder
	for _, each := range r.found {
		found.WriteString(term.Hang(term.Paint(render.Faint, fmt.Sprintf("%-11s", each.topic)), render.Line(each.text)))
	}
	for _, file := range r.Files {
		files.WriteString(term.Hang(term.Paint(render.Good, "wrote")+" ", file.Path))
	}
	for _, path := range r.kept {
		files.WriteString(term.Hang(term.Paint(render.Caution, "kept")+"  ", render.Line(path)+", which is already there"))
	}
	for i, each := range r.next {
		if i == 0 {
			next.WriteString(term.Paint(render.Bold, "Next") + "\n")
		}
		next.WriteString(term.Hang(fmt.Sprintf("%d. ", i+1), each.text))
		for _, command := range each.commands {
			next.WriteString(term.Command("     ", command))
		}
	}
	parts := []string{found.String(), files.String(), next.String()}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}
