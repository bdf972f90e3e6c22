package setup

import (
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/render"
	"pullgate/internal/rules/owners"
	"pullgate/internal/rules/template"
	"pullgate/internal/rules/title"
)

// maxTeams keeps the file short; the first few show the form.
const maxTeams = 5

//go:embed files/pullgate.yml.tmpl
var policyTemplate string

// templateData fill the policy's template in.
type templateData struct {
	Title policy.Title
	// Types is the title's, as YAML.
	Types             string
	Titles, Following int
	MaxAdditions      int
	Teams             []string
	HasTemplate       bool
	// Serve are the jobs to turn on for the server.
	Serve []Job
	// Flaky and Enforcement say that another file sets those, and would be overridden.
	Flaky, Enforcement bool
}

func (r *Result) planPolicy(facts Facts, options Options) error {
	current, serve := facts.Policy, facts.jobsToServe(options)
	if existing := facts.first(policy.ConfigPaths()...); existing != "" {
		if r.Kept(existing); len(serve) > 0 {
			r.then("Turn the jobs on in "+existing+", and merge that into the default branch:", "serve: {"+joinJobs(serve, ": true, ")+": true}")
		}
		return nil
	}
	seen := templateData{MaxAdditions: current.Triage.MaxAdditions, Flaky: len(current.Ready.CI.AllowFlaky) > 0, Enforcement: facts.has(policy.PersonalPath), Serve: serve}
	r.findTitles(facts, &seen)
	r.findTemplate(facts, &seen)
	r.findOwners(facts, &seen)
	r.findSettings(facts)
	text, err := render.Fill("policy", policyTemplate, seen)
	r.Files = append(r.Files, plan.File{Path: policy.ConfigPaths()[0], Content: text + "\n"})
	return err
}

// PolicySources returns the policy's files as they will be once some files are written.
func (f Facts) PolicySources(added ...plan.File) (policy.Sources, error) {
	sources := policy.Sources{Files: map[string]string{}}
	for _, file := range policy.Paths() {
		if read, ok := f.Texts[file]; ok {
			text, err := read.Get()
			if err != nil {
				return sources, fmt.Errorf("%s: %w", file, err)
			}
			sources.Files[file] = text
		}
		if at := slices.IndexFunc(added, func(each plan.File) bool { return each.Path == file }); at >= 0 {
			sources.Files[file] = added[at].Content
		}
	}
	return sources.Offline(), nil
}

func (r *Result) findTitles(facts Facts, seen *templateData) {
	history, err := facts.History.Get()
	titles := titlesOf(history)
	seen.Title, seen.Following = title.InferConvention(titles)
	seen.Titles, seen.Types = len(titles), flowList(seen.Title.Types)
	switch {
	case err != nil:
		r.note("titles", "not checked, as the history cannot be read: %v", err)
	case seen.Following == 0:
		r.note("titles", "not checked: no convention shows in %s", render.Count(len(titles), "title"))
	default:
		r.note("titles", `%d of the last %d read "type: summary", so triage asks for that`, seen.Following, len(titles))
	}
}

func (r *Result) findTemplate(facts Facts, seen *templateData) {
	templates := template.Find(facts.files())
	if seen.HasTemplate = len(templates) > 0; seen.HasTemplate {
		r.note("template", "triage holds descriptions to %s", render.List(templates, 3))
	} else {
		r.note("template", "none, so a description only has to say something")
	}
}

func (r *Result) findOwners(facts Facts, seen *templateData) {
	file := facts.first(facts.Dialect.Conventions().CodeOwners...)
	if _, ok := facts.Texts[file]; !ok {
		r.note("owners", "no CODEOWNERS, so triage names no team")
		return
	}
	text, err := facts.Texts[file].Get()
	if err != nil {
		r.note("owners", "%s cannot be read: %v", file, err)
		return
	}
	names := owners.Parse(text, facts.Dialect).Names()
	for _, name := range names {
		team := strings.ToLower(path.Base(name))
		if strings.Contains(name, "/") && isPlain(team) && len(seen.Teams) < maxTeams && !slices.Contains(seen.Teams, team) {
			seen.Teams = append(seen.Teams, team)
		}
	}
	r.note("owners", "%s names %s, for triage to route to", file, render.Count(len(names), "owner"))
}

// findSettings names the other tools' files, which are not copied so that they stay the one source.
func (r *Result) findSettings(facts Facts) {
	others := slices.DeleteFunc(policy.Paths(), func(file string) bool {
		text, _ := facts.Texts[file].Get()
		return text == "" || file == ".gitattributes" && !strings.Contains(text, "linguist-")
	})
	if len(others) > 0 {
		r.note("settings", "pullgate also reads %s", render.List(others, len(others)))
	}
}
