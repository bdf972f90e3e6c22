package github

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"pullgate/internal/fake/graphql"
)

// said holds the fields of GraphQL's Comment interface, and those that go with them.
func (v repoView) said(typeName, url string, comment Comment) object {
	fields := object{
		"__typename": typeName, "id": nodeID(typeName, v.repo, comment.ID), "url": url,
		"databaseId": comment.ID, "fullDatabaseId": strconv.Itoa(comment.ID),
		"body": comment.Body, "author": actor(comment.Author), "editor": actor(comment.Editor),
		"authorAssociation": v.repo.association(comment.Author), "viewerDidAuthor": comment.Author == v.token.Login,
		"createdAt": comment.CreatedAt, "updatedAt": comment.UpdatedAt, "lastEditedAt": nil, "includesCreatedEdit": comment.Editor != "",
		"isMinimized": comment.Minimized, "minimizedReason": nil, "reactionGroups": []object{},
	}
	if comment.Editor != "" {
		fields["lastEditedAt"] = comment.UpdatedAt
	}
	if comment.Minimized {
		fields["minimizedReason"] = "outdated"
	}
	return fields
}

func commentURL(conversationURL string, comment Comment) string {
	return fmt.Sprintf("%s#issuecomment-%d", conversationURL, comment.ID)
}

func (v repoView) issueOrPull(talk conversation) object {
	if talk.pull != nil {
		return v.on(talk.pull).pullRequest()
	}
	fields := v.conversation("Issue", talk)
	fields["stateReason"] = nil
	if *talk.state != stateOpen {
		fields["stateReason"] = completed
	}
	return fields
}

// conversation holds the fields that issues and pull requests share.
func (v repoView) conversation(typeName string, talk conversation) object {
	url := talk.url(v.repo)
	fields := v.said(typeName, url, Comment{
		ID: *talk.number, Author: *talk.author, Body: *talk.body, CreatedAt: *talk.createdAt, UpdatedAt: *talk.updatedAt,
	})
	maps.Copy(fields, object{
		"number": *talk.number, "title": *talk.title, "state": *talk.state, "locked": false, "milestone": nil,
		"closed": *talk.state != stateOpen, "closedAt": talk.closedAt(),
		"repository": func() any { return v.repository() },
		"labels":     page(*talk.labels, v.label),
		"assignees":  page(*talk.assignees, user),
		"comments": page(*talk.comments, func(comment Comment) object {
			return v.said("IssueComment", commentURL(url, comment), comment)
		}),
		"timelineItems": func(given args) any { return v.timeline(talk, given) },
	})
	return fields
}

func (e Event) kind() (itemType, typeName string) {
	switch {
	case e.Labeled != "":
		return "LABELED_EVENT", "LabeledEvent"
	case e.Unlabeled != "":
		return "UNLABELED_EVENT", "UnlabeledEvent"
	case e.Requested != "":
		return "REVIEW_REQUESTED_EVENT", "ReviewRequestedEvent"
	case e.Retargeted:
		return "BASE_REF_CHANGED_EVENT", "BaseRefChangedEvent"
	case e.MarkedReady:
		return "READY_FOR_REVIEW_EVENT", "ReadyForReviewEvent"
	}
	return "CROSS_REFERENCED_EVENT", "CrossReferencedEvent"
}

func (v repoView) timeline(talk conversation, given args) any {
	wanted := given.Strings("itemTypes")
	events := filter(*talk.events, func(event Event) bool {
		itemType, _ := event.kind()
		return wanted == nil || slices.Contains(wanted, itemType)
	})
	return graphql.Connection(given, events, func(event Event) object {
		_, typeName := event.kind()
		fields := object{
			"__typename": typeName, "id": nodeID(typeName, v.repo, numericID(fmt.Sprint(*talk.number, event))),
			"actor": actor(event.Actor), "createdAt": event.CreatedAt, "label": v.label(cmp.Or(event.Labeled, event.Unlabeled)),
		}
		if event.Requested != "" {
			fields["requestedReviewer"] = reviewer(event.Requested)
		}
		if source, exists := v.repo.conversation(event.ReferencedBy); exists {
			fields["source"], fields["isCrossRepository"] = v.issueOrPull(source), false
			fields["willCloseTarget"] = source.pull != nil && slices.Contains(source.pull.Closes, fmt.Sprint("#", *talk.number))
		}
		return fields
	})
}

// closedIssue looks up "#7" or "acme/docs#7". An issue that the world lacks is
// null, like one that the token cannot see.
func (v repoView) closedIssue(reference string) object {
	repoName, digits, _ := strings.Cut(reference, "#")
	number, _ := strconv.Atoi(digits)
	repo := v.world.repo(cmp.Or(repoName, v.repo.Name))
	if repo == nil || repo.Issue(number) == nil {
		return nil
	}
	return v.in(repo).issueOrPull(repo.Issue(number).conversation())
}
