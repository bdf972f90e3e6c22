package github

import (
	"cmp"
	"net/http"
	"slices"
)

type reviewInput struct {
	CommitID    string `json:"commit_id"`
	Body, Event string
	Comments    []inlineInput
}

type inlineInput struct {
	Path, Body, Side string
	Line             int
	StartLine        int    `json:"start_line"`
	StartSide        string `json:"start_side"`
}

func unprocessable(reason string) *Reply {
	return restError(http.StatusUnprocessableEntity, "Unprocessable Entity", reason)
}

func (c *call) createReview() *Reply {
	var input reviewInput
	if problem := c.decode(&input); problem != nil {
		return problem
	}
	review := Review{
		Author: c.token.Login, Body: input.Body, Commit: cmp.Or(input.CommitID, c.pull.HeadOID),
		State: map[string]string{"": pending, "APPROVE": approved, "REQUEST_CHANGES": changesRequested, "COMMENT": commented}[input.Event],
	}
	if reason := c.reviewProblem(review, len(input.Comments)); reason != "" {
		return unprocessable(reason)
	}
	if reason := c.anchorProblem(review.Commit, input.Comments); reason != "" {
		return unprocessable(reason)
	}
	c.assignID(&review.ID)
	if review.State != pending {
		review.SubmittedAt = c.now()
		c.pull.Requested = filter(c.pull.Requested, func(name string) bool { return name != review.Author })
		c.touch()
	}
	c.pull.Reviews = append(c.pull.Reviews, review)
	for _, inline := range input.Comments {
		c.pull.Threads = append(c.pull.Threads, Thread{
			Path: inline.Path, Line: inline.Line, StartLine: inline.StartLine, Side: inline.Side, Commit: review.Commit,
			Comments: []Comment{{Author: review.Author, Body: inline.Body, Review: review.ID, CreatedAt: c.now()}},
		})
	}
	return jsonReply(http.StatusOK, c.reviewJSON(review))
}

// reviewProblem returns GitHub's reason to refuse a review, or "".
func (c *call) reviewProblem(review Review, inlineComments int) string {
	own := c.pull.Author == review.Author
	switch {
	case review.State == "":
		return "Variable $event of type PullRequestReviewEvent was provided invalid value"
	case slices.ContainsFunc(c.visibleReviews(), func(other Review) bool { return other.State == pending }):
		return "User can only have one pending review per pull request"
	case own && review.State == approved:
		return "Review Can not approve your own pull request"
	case own && review.State == changesRequested:
		return "Review Can not request changes on your own pull request"
	case review.State == approved && review.Author == actionsLogin && !c.repo.ActionsMayApprove:
		return "GitHub Actions is not permitted to approve pull requests."
	case tooLong(review.Body):
		return bodyTooLong
	case review.Body == "" && inlineComments == 0 && (review.State == commented || review.State == changesRequested):
		return "Review body is required"
	case !slices.Contains(c.pull.state.commits, c.repo.git.objects[review.Commit]):
		return "The commitOID is not part of the pull request"
	}
	return ""
}

// anchorProblem returns why an inline comment is refused, or "". Like GitHub, it
// does not say which comment.
func (c *call) anchorProblem(commit string, comments []inlineInput) string {
	if len(comments) == 0 {
		return ""
	}
	files := c.fileDiffs(c.pull.state.forkPoint.oid, commit)
	for _, comment := range comments {
		file := find(files, func(file fileDiff) bool { return file.path == comment.Path })
		hunk := file.hunkOf(comment.Side, comment.Line)
		startSide := cmp.Or(comment.StartSide, comment.Side)
		switch {
		case tooLong(comment.Body):
			return bodyTooLong
		case comment.Body == "":
			return "Pull request review thread body can't be blank"
		case file.path == "":
			return "Path could not be resolved"
		case hunk < 0:
			return "Pull request review thread line must be part of the diff"
		case comment.StartLine == 0:
		case file.hunkOf(startSide, comment.StartLine) != hunk:
			return "Pull request review thread start_line must be part of the same hunk as the line."
		case (startSide == "LEFT") == (comment.Side == "LEFT") && comment.StartLine >= comment.Line:
			return "Pull request review thread start line must precede the end line."
		}
	}
	return ""
}

func (c *call) editReview() *Reply {
	at := slices.IndexFunc(c.pull.Reviews, func(review Review) bool { return review.ID == c.number("review_id") })
	body, problem := c.commentBody()
	switch {
	case at < 0:
		return missing()
	case problem != nil:
		return problem
	case c.pull.Reviews[at].Author != c.token.Login && !c.mayWrite():
		return c.refused()
	}
	review := &c.pull.Reviews[at]
	review.Body, review.Editor = body, c.token.Login
	return jsonReply(http.StatusOK, c.reviewJSON(*review))
}

func (c *call) dismissReview() *Reply {
	at := slices.IndexFunc(c.pull.Reviews, func(review Review) bool { return review.ID == c.number("review_id") })
	switch {
	case at < 0:
		return missing()
	case !c.mayWrite():
		return c.refused()
	}
	review := &c.pull.Reviews[at]
	if review.State != approved && review.State != changesRequested {
		return unprocessable("Can not dismiss a review that neither approves nor requests changes")
	}
	review.State = dismissed
	c.touch()
	return jsonReply(http.StatusOK, c.reviewJSON(*review))
}

func (c *call) requestReviewers() *Reply {
	var input struct {
		Reviewers []string
		Teams     []string `json:"team_reviewers"`
	}
	switch problem := c.decode(&input); {
	case !c.mayTriage():
		return c.refused()
	case problem != nil:
		return problem
	case indexFold(input.Reviewers, c.pull.Author) >= 0:
		return restError(http.StatusUnprocessableEntity, "Review cannot be requested from pull request author.")
	case slices.ContainsFunc(input.Reviewers, func(login string) bool { return c.repo.permission(login) == None }):
		return restError(http.StatusUnprocessableEntity, "Reviews may only be requested from collaborators.")
	}
	teams := each(input.Teams, func(slug string) string { return c.repo.owner() + "/" + slug })
	for _, name := range slices.Concat(input.Reviewers, teams) {
		if indexFold(c.pull.Requested, name) < 0 {
			c.pull.Requested = append(c.pull.Requested, name)
		}
	}
	c.touch()
	return jsonReply(http.StatusCreated, c.pullJSON())
}

func (c *call) listInlineComments() *Reply {
	var comments []object
	for _, thread := range c.pull.Threads {
		for _, comment := range thread.Comments {
			comments = append(comments, c.inlineCommentJSON(c.pull, thread, comment))
		}
	}
	return c.list(comments)
}

// createReply takes only the id of a thread's first comment, as GitHub does.
func (c *call) createReply() *Reply {
	body, problem := c.commentBody()
	at := slices.IndexFunc(c.pull.Threads, func(thread Thread) bool { return thread.Comments[0].ID == c.number("comment_id") })
	switch {
	case problem != nil:
		return problem
	case at < 0:
		return missing()
	}
	thread, reply := &c.pull.Threads[at], Comment{Author: c.token.Login, Body: body, CreatedAt: c.now(), UpdatedAt: c.now()}
	c.assignID(&reply.ID)
	thread.Comments = append(thread.Comments, reply)
	c.touch()
	return jsonReply(http.StatusCreated, c.inlineCommentJSON(c.pull, *thread, reply))
}
