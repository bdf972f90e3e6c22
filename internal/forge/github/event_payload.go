package github

import (
	"encoding/json"
	"fmt"

	"pullgate/internal/pr"
)

// A payload is the few fields that pullgate reads, of all its events together.
type payload struct {
	Action       string
	Repository   repository
	Installation struct{ ID int64 }

	PullRequest numbered `json:"pull_request"`
	Issue       struct {
		numbered
		PullRequest *struct{} `json:"pull_request"`
	}
	Comment struct {
		ID   int64
		Body string
		User account
	}

	CheckRun    wireRun `json:"check_run"`
	CheckSuite  wireRun `json:"check_suite"`
	WorkflowRun wireRun `json:"workflow_run"`
	MergeGroup  wireRun `json:"merge_group"`
	// SHA and Context are a status's.
	SHA, Context string

	// Ref and Deleted are a push's.
	Ref     string
	Deleted bool

	Inputs map[string]json.RawMessage
}

type numbered struct {
	Number int32
	State  string
}

// A wireRun is anything that works on a commit.
type wireRun struct {
	Name    string
	HeadSHA string `json:"head_sha"`
	// Event is what started a workflow.
	Event string
	Pulls []struct {
		Number int32
		Base   struct{ Repo repository }
	} `json:"pull_requests"`
}

type account struct{ Login, Type string }

func (a account) actor() pr.Actor {
	actor := pr.ParseActor(a.Login)
	actor.Bot = actor.Bot || a.Type == "Bot"
	return actor
}

type repository struct {
	ID       int64
	FullName string `json:"full_name"`
}

// repo refuses a host: a payload does not choose where a token goes.
func (r repository) repo() (pr.Repo, error) {
	repo, err := pr.ParseRepo(r.FullName)
	if err != nil || repo.String() != r.FullName {
		return pr.Repo{}, fmt.Errorf("its repository, %q, is not OWNER/REPO", r.FullName)
	}
	return repo, nil
}
