package action

import (
	"pullgate/internal/ready"
	"pullgate/internal/render"
)

// A grade is how a step stands. Each outranks those before it.
type grade int

const (
	// ungraded is a step that has judged nothing.
	ungraded grade = iota
	// passing finds nothing wrong; only ready can go further and say mergeable.
	passing
	mergeable
	waiting
	failing
	broken
)

// A report collects what a step has to say. No text in it is safe to print yet,
// except the pages' Markdown.
type report struct {
	grade       grade
	log         []string
	notes       []string
	failures    []error
	annotations []annotation
	jobs        []*results
	// named are the jobs that were assigned. They decide the shape of the JSON.
	named []string
	// said holds the notes and failures, which many pull requests may share.
	said map[string]bool
}

// results are one job's.
type results struct {
	job string
	// several makes the JSON a list, however long it turns out.
	several bool
	values  []any
	pages   []string
}

// A page is a result that can be shown to a person.
type page interface {
	Text(render.Terminal) string
	Markdown() string
}

func (r *report) raise(to grade) { r.grade = max(r.grade, to) }

func (r *report) verdict() string {
	return map[grade]string{
		passing: "PASS", mergeable: string(ready.Merge), waiting: string(ready.Wait), failing: string(ready.Fix), broken: "ERROR",
	}[r.grade]
}

func (r *report) start(job string, several bool) *results {
	started := &results{job: job, several: several, values: []any{}}
	r.jobs = append(r.jobs, started)
	return started
}

// add takes a result for the outputs, and shows it.
func (r *report) add(to *results, result page) {
	to.values = append(to.values, result)
	r.show(to, result)
}

func (r *report) show(in *results, shown page) {
	in.pages = append(in.pages, shown.Markdown())
	r.log = append(r.log, shown.Text(render.Terminal{}))
}

func (r *report) annotate(marked annotation) { r.annotations = append(r.annotations, marked) }

func (r *report) note(text string) {
	if r.isNew(text) {
		r.notes, r.log = append(r.notes, text), append(r.log, text)
	}
}

// warn is a note that also shows on the run's page.
func (r *report) warn(text string) {
	if r.isNew(text) {
		r.notes = append(r.notes, text)
		r.annotate(annotation{level: levelWarning, title: "pullgate", message: text, urgent: true})
	}
}

// fail takes an error, if there is one.
func (r *report) fail(err error) {
	if err != nil && r.isNew(err.Error()) {
		r.raise(broken)
		r.failures = append(r.failures, err)
		r.annotate(annotation{level: levelError, title: "pullgate", message: err.Error(), urgent: true})
	}
}

func (r *report) isNew(text string) bool {
	if r.said == nil {
		r.said = map[string]bool{}
	}
	known := r.said[text]
	r.said[text] = true
	return !known
}
