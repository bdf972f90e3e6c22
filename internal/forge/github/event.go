package github

import (
	"encoding/json"
	"errors"
	"fmt"

	"pullgate/internal/forge"
)

// ParseEvent implements [forge.Provider].
func (Provider) ParseEvent(name string, body []byte) (forge.Event, error) {
	event, err := parseEvent(name, body)
	if err != nil {
		return forge.Event{}, fmt.Errorf("cannot read the %q event: %w", name, err)
	}
	return event, nil
}

func parseEvent(name string, body []byte) (forge.Event, error) {
	read := readerOf(name)
	if read == nil {
		// Other events use the same keys for other shapes, so they are not decoded.
		if !json.Valid(body) {
			return forge.Event{}, errors.New("its payload is not JSON")
		}
		return forge.Event{Name: name, Ignored: "pullgate has no use for this event"}, nil
	}
	var sent payload
	if err := json.Unmarshal(body, &sent); err != nil {
		return forge.Event{}, err
	}
	event, err := read(&sent)
	if err != nil {
		return forge.Event{}, err
	}
	event.Name, event.Installation = name, sent.Installation.ID
	if sent.Repository.FullName == "" && !event.Kind.NeedsRepo() {
		return event, nil
	}
	event.Repo, err = sent.Repository.repo()
	return event, err
}

func readerOf(name string) func(*payload) (forge.Event, error) {
	switch name {
	case "pull_request", "pull_request_target":
		return (*payload).pull
	case "pull_request_review", "pull_request_review_comment", "pull_request_review_thread":
		return (*payload).review
	case "issue_comment":
		return (*payload).comment
	case "check_run":
		return (*payload).checkRun
	case "check_suite":
		return (*payload).checkSuite
	case "status":
		return (*payload).status
	case "workflow_run":
		return (*payload).workflowRun
	case "merge_group":
		return (*payload).mergeGroup
	case "push":
		return (*payload).push
	case "installation", "installation_repositories":
		return (*payload).installation
	case "schedule":
		return func(*payload) (forge.Event, error) { return forge.Event{Kind: forge.ScheduleEvent}, nil }
	case "workflow_dispatch":
		return func(p *payload) (forge.Event, error) { return forge.NewManualEvent(p.Inputs) }
	}
	return nil
}

func ignored(why string) (forge.Event, error) { return forge.Event{Ignored: why}, nil }
