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

	found      []observation
	done, kept []string
	next       []advice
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

// Did records a change, such as "wrote" and a file's path.
func (r *Result) Did(verb, what string) { r.done = append(r.done, verb+" "+what) }

// Kept records something that was already there.
func (r *Result) Kept(what string) { r.kept = append(r.kept, what) }

// KeptHook records another program's pre-push hook, and says how to add pullgate to it.
func (r *Result) KeptHook(path string) {
	r.Kept(path)
	r.then("Add this line to "+path+". It needs the hook's standard input:", `pullgate pre-push "$@" || exit`)
}

func (r *Result) written(path string) (content string, ok bool) {
	if index := slices.IndexFunc(r.Files, func(file plan.File) bool { return file.Path == path }); index >= 0 {
		return r.Files[index].Content, true
	}
	return "", false
}

// Finish adds the last steps of advice.
func (r *Result) Finish(options Options) {
	runs := options.Workflow || options.Server != ""
	config := policy.ConfigPaths()[0]
	if _, ok := r.written(config); ok {
		r.next = slices.Insert(r.next, 0, advice{"Read " + config + ", and try it. These commands need a token, and write nothing:",
			[]string{"pullgate ready --all --config " + config, "pullgate replay --config " + config}})
		if !runs {
			r.then("To get a verdict on every pull request, add a workflow or connect a server:", "pullgate init --workflow", "pullgate init --server URL")
		}
	}
	if len(r.Files) > 0 {
		r.then("Commit the new files, and merge them into the default branch.")
	}
	switch {
	case options.Require:
		r.then("Each pull request now needs pullgate/ready to merge. If no workflow or server publishes it yet, run:", "pullgate ready --all --publish")
	case runs && len(r.done) > 0 && slices.Contains(options.Jobs, Ready):
		r.then("Check the set-up. When the verdicts look right, make pullgate/ready a required check:", "pullgate doctor", "pullgate init --require")
	}
}

// Text says what was found, what was written and what to do next.
func (r *Result) Text(term render.Terminal) string {
	var found, changes, next strings.Builder
	for _, each := range r.found {
		found.WriteString(term.Hang(term.Paint(render.Faint, fmt.Sprintf("%-11s", each.topic)), render.Line(each.text)))
	}
	for _, change := range r.done {
		verb, what, _ := strings.Cut(change, " ")
		changes.WriteString(term.Hang(term.Paint(render.Good, fmt.Sprintf("%-5s", verb))+" ", render.Line(what)))
	}
	for _, path := range r.kept {
		changes.WriteString(term.Hang(term.Paint(render.Caution, "kept")+"  ", render.Line(path)+", which is already there"))
	}
	for i, each := range r.next {
		if i == 0 {
			next.WriteString(term.Paint(render.Bold, "Next") + "\n")
		}
		next.WriteString(term.Hang(fmt.Sprintf("%d. ", i+1), render.Line(each.text)))
		for _, command := range each.commands {
			next.WriteString(term.Command("     ", render.Line(command)))
		}
	}
	parts := []string{found.String(), changes.String(), next.String()}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}
