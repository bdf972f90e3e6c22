package github

import (
	"errors"
	"sync"

	"pullgate/internal/pr"
)

// A Section is a part of a snapshot that is asked for, and can be refused, on
// its own. Its value is the name of its fragment in the queries folder.
type Section string

// The sections of a snapshot.
const (
	identity     Section = "Identity"
	Viewer       Section = "Viewer"
	Permission   Section = "Permission"
	MergeOptions Section = "MergeOptions"
	HeadRepo     Section = "HeadRepo"
	Draft        Section = "Draft"
	Updated      Section = "Updated"
	Files        Section = "Files"
	Mergeability Section = "Mergeability"
	Queue        Section = "Queue"
	Behind       Section = "Behind"
	Rulesets     Section = "Rulesets"
	Protection   Section = "Protection"
	Checks       Section = "Checks"
	Suites       Section = "Suites"
	Decision     Section = "Decision"
	Reviews      Section = "Reviews"
	Requests     Section = "Requests"
	Threads      Section = "Threads"
	Comments     Section = "Comments"
	Labels       Section = "Labels"
	Labellings   Section = "Labellings"
	Templates    Section = "Templates"
	Closes       Section = "Closes"
)

// A handler says how a section's answer becomes part of a snapshot.
type handler struct {
	// absorb stores one page and returns the cursor of the next, if any. With
	// a fault, the answer is partial or empty and must not be stored as known.
	absorb func(pull *reading, answer *answer, fault error) (next string)
	// optional names nullable fields that the section can do without.
	optional []string
}

var handlers = sync.OnceValue(func() map[Section]handler {
	return map[Section]handler{
		identity:     {absorb: absorbIdentity, optional: []string{"author"}},
		Viewer:       {absorb: absorbViewer},
		Permission:   {absorb: absorbPermission},
		MergeOptions: {absorb: absorbMergeOptions},
		HeadRepo:     {absorb: absorbHeadRepo},
		Draft:        {absorb: absorbDraft},
		Updated:      {absorb: absorbUpdated},
		Files:        {absorb: absorbFiles},
		Mergeability: {absorb: absorbMergeability},
		Queue:        {absorb: absorbQueue},
		Behind:       {absorb: absorbBehind, optional: []string{"target"}},
		Rulesets:     {absorb: absorbRulesets},
		Protection:   {absorb: absorbProtection, optional: []string{"branchProtectionRule"}},
		Checks:       {absorb: absorbChecks, optional: []string{"workflowRun", "app", "creator"}},
		Suites:       {absorb: absorbSuites, optional: []string{"workflowRun", "app"}},
		Decision:     {absorb: absorbDecision},
		Reviews:      {absorb: absorbReviews},
		Requests:     {absorb: absorbRequests, optional: []string{"requestedReviewer"}},
		Threads:      {absorb: absorbThreads, optional: []string{"resolvedBy"}},
		Comments:     {absorb: absorbComments},
		Labels:       {absorb: absorbLabels},
		Labellings:   {absorb: absorbLabellings},
		Templates:    {absorb: absorbTemplates},
		Closes:       {absorb: absorbCloses},
	}
})

// reduced returns the smaller form of a section, if it has one.
func (s Section) reduced() (definition, bool) {
	form, ok := definitions()[string(s)+"Reduced"]
	return form, ok
}

// refusals remembers which sections a repository's host will not answer, so
// that later requests do not pay for the same refusal.
type refusals struct {
	mutex sync.Mutex
	known map[refusalKey]refusal
}

type refusalKey struct {
	repo    pr.Repo
	section Section
}

// A refusal is of a section's full form only, or with a cause, of all its forms.
type refusal struct {
	reduce bool
	cause  error
}

func (r *refusals) of(repo pr.Repo, section Section) refusal {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.known[refusalKey{repo, section}]
}

func (r *refusals) add(repo pr.Repo, section Section, refused refusal) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.known == nil {
		r.known = map[refusalKey]refusal{}
	}
	if key := (refusalKey{repo, section}); r.known[key].cause == nil {
		r.known[key] = refused
	}
}

// serverLacks reports whether a fault is a field missing from the server's schema.
func serverLacks(fault error) bool {
	problem, ok := errors.AsType[*graphError](fault)
	return ok && problem.lacksField()
}
