package github

import (
	"errors"
	"sync"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// identity is the part that is always read. Each part is a fragment of the same name in the queries folder.
const identity forge.Part = "Identity"

// stack is read along with the branch rules, which it can change.
const stack forge.Part = "Stack"

// A handler says how a section's answer becomes part of a snapshot.
type handler struct {
	// decode stores one page and returns the cursor of the next, if any. With
	// a fault, the answer is partial or empty and must not be stored as known.
	decode func(pull *reading, answer *answer, fault error) (next string)
	// optional names nullable fields that the section can do without.
	optional []string
}

var handlers = sync.OnceValue(func() map[forge.Part]handler {
	return map[forge.Part]handler{
		identity:           {decode: decodeIdentity, optional: []string{"author"}},
		stack:              {decode: decodeStack},
		forge.Viewer:       {decode: decodeViewer},
		forge.Permission:   {decode: decodePermission},
		forge.MergeOptions: {decode: decodeMergeOptions, optional: []string{"defaultBranchRef"}},
		forge.HeadRepo:     {decode: decodeHeadRepo},
		forge.Draft:        {decode: decodeDraft},
		forge.Updated:      {decode: decodeUpdated},
		forge.Files:        {decode: decodeFiles},
		forge.Mergeability: {decode: decodeMergeability},
		forge.Queue:        {decode: decodeQueue},
		forge.Behind:       {decode: decodeBehind, optional: []string{"target"}},
		forge.Rulesets:     {decode: decodeRulesets},
		forge.Protection:   {decode: decodeProtection, optional: []string{"branchProtectionRule"}},
		forge.Checks:       {decode: decodeChecks, optional: []string{"workflowRun", "app", "creator"}},
		forge.Suites:       {decode: decodeSuites, optional: []string{"workflowRun", "app"}},
		forge.Decision:     {decode: decodeDecision},
		forge.Reviews:      {decode: decodeReviews},
		forge.Requests:     {decode: decodeRequests, optional: []string{"requestedReviewer"}},
		forge.Threads:      {decode: decodeThreads, optional: []string{"resolvedBy"}},
		forge.Comments:     {decode: decodeComments},
		forge.Labels:       {decode: decodeLabels},
		forge.Labellings:   {decode: decodeLabellings},
		forge.Retargets:    {decode: decodeRetargets},
		forge.Templates:    {decode: decodeTemplates},
		forge.Closes:       {decode: decodeCloses},
		forge.Activity:     {decode: decodeActivity, optional: []string{"requestedReviewer"}},
		forge.Parents:      {decode: decodeParents},
		forge.CodeOwners:   {decode: decodeCodeOwners},
	}
})

// reducedForm returns the smaller form of a section, if it has one.
func reducedForm(part forge.Part) (definition, bool) {
	form, ok := definitions()[string(part)+"Reduced"]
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
	section forge.Part
}

// A refusal is of a section's full form only, or with a cause, of all its forms.
type refusal struct {
	reduce bool
	cause  error
}

func (r *refusals) of(repo pr.Repo, section forge.Part) refusal {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.known[refusalKey{repo, section}]
}

func (r *refusals) add(repo pr.Repo, section forge.Part, refused refusal) {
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
