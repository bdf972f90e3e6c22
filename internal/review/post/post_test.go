package post_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/diff"
	fake "pullgate/internal/fake/github"
	"pullgate/internal/finding"
	"pullgate/internal/forge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/review"
	"pullgate/internal/review/post"
	"pullgate/internal/rules/ledger"
)

func (r *rig) anchors() []string {
	return each(r.pull().Threads, func(thread fake.Thread) string { return fmt.Sprint(thread.StartLine, "-", thread.Line) })
}

// As in github.com/The-PR-Agent/pr-agent/issues/592.
func TestOnlyAFindingOutsideTheDiffMovesToTheBody(t *testing.T) {
	r := newRig(t, fake.TokenWrite, "")
	removed := defect(13, finding.Minor)
	removed.Removed = true
	r.post(found(defect(12, finding.High), defect(50, finding.High), removed))

	want(t, "reviews", r.states(), "COMMENTED")
	want(t, "anchors", r.anchors(), "0-12")
	want(t, "commit", []string{r.pull().Reviews[0].Commit}, r.pull().HeadOID)
	mentions(t, r.pull().Reviews[0].Body, "Z12Z. _(commented inline)_", "Y50Y", "Y13Y")
	times(t, r.posted(), "Y12Y", 1)
	mentions(t, r.notes.String(), "#pullrequestreview-")
	want(t, "open", lines(r.recall().Open), 12, 50, 13)
}

// As in github.com/qiniu/reviewbot/issues/179.
func TestARangeThatLeavesItsHunkIsNarrowedAndLosesItsReplacement(t *testing.T) {
	r := newRig(t, fake.TokenWrite, "")
	inside, across := defect(20, finding.High), defect(5, finding.High)
	inside.EndLine, inside.Replacement, across.EndLine, across.Replacement = 21, new("fits"), 12, new("spills")
	r.post(found(inside, across))

	want(t, "anchors", r.anchors(), "20-21", "0-11")
	mentions(t, r.posted(), "```suggestion\nfits\n```")
	times(t, r.posted(), "```suggestion", 1)
}

// As in github.com/alibaba/open-code-review/issues/158.
func TestManyFindingsAreOneWriteThatWaitsOutARateLimit(t *testing.T) {
	r := newRig(t, fake.TokenWrite, "")
	var many []finding.Finding
	for i := range 65 {
		many = append(many, defect(100+i, finding.Minor))
		many[i].Line = 11 + i%19
	}
	many[64].Severity, many[64].Line = finding.Critical, 30
	steps := r.plan(found(many...)).Steps
	r.server.Update(func(world *fake.World) { world.Faults.SecondaryLimit = 1 })
	r.apply(steps...)

	want(t, "steps, threads, the first one's line", []int{len(steps), len(r.pull().Threads), r.pull().Threads[0].Line}, 1, 15, 30)
	for i := range many {
		times(t, r.posted(), fmt.Sprintf("Y%dY", 100+i), 1)
	}
}

// As in github.com/reviewdog/reviewdog/issues/355.
func TestNoWriteIsRepeatedWhenItsReplyIsLost(t *testing.T) {
	r := newRig(t, fake.TokenWrite, governance)
	r.server.After(func(request fake.Request) *fake.Reply {
		if request.IsWrite() {
			return &fake.Reply{Lost: true}
		}
		return nil
	})
	bug := defect(12, finding.Critical)
	r.post(found(bug))
	r.push()
	r.options.Full = true
	r.post(fixed(bug))
	r.options.Escalate = true
	r.post()

	want(t, "reviews", r.states(), "DISMISSED", "DISMISSED", "COMMENTED")
	want(t, "resolved", r.resolved(), true)
	want(t, "requested", r.pull().Requested, "maya")
	var writes []string
	for _, request := range r.server.Requests() {
		if write := request.Path + request.Body; request.IsWrite() && slices.Contains(writes, write) {
			t.Errorf("sent twice: %s", write)
		} else if request.IsWrite() {
			writes = append(writes, write)
		}
	}
}

func TestARefusedReviewArrivesInAPlainerForm(t *testing.T) {
	for name, test := range map[string]struct {
		holding, reason, note string
		states                []string
	}{
		"anchors":  {`"comments"`, "Line could not be resolved", "refused the inline comments", []string{"CHANGES_REQUESTED"}},
		"anything": {"", "No", "refused the review", nil},
		"a draft":  {"", "User can only have one pending review per pull request", "refused the review", nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fake.TokenWrite, governance)
			r.refuse(test.holding, test.reason)
			r.post(found(defect(12, finding.High)))

			want(t, "reviews", r.states(), test.states...)
			mentions(t, r.posted(), test.note, "Y12Y")
			want(t, "open", lines(r.recall().Open), 12)
			if test.states == nil {
				want(t, "event", []string{r.metadata().Event}, "COMMENT")
			}
		})
	}
}

func TestNothingIsPostedIfTheHeadMovedBehindARefusal(t *testing.T) {
	r := newRig(t, fake.TokenWrite, "")
	steps := r.plan(found(defect(12, finding.High))).Steps
	r.push()
	r.refuse(`"comments"`, "Line could not be resolved")
	if _, err := r.client.Apply(t.Context(), steps[0]); !errors.Is(err, forge.ErrHeadMoved) || r.posted() != "" {
		t.Errorf("got %v, and posted %q", err, r.posted())
	}
}

func TestEarlierFindingsAreLinkedAndNotRepeated(t *testing.T) {
	r := newRig(t, fake.TokenWrite, "")
	theirs := defect(14, finding.High)
	theirs.Earlier, theirs.URL = true, "https://github.com/acme/shop/pull/1#discussion_r99"
	first := []edit{found(defect(12, finding.High), defect(50, finding.High), theirs), func(result *review.Result) {
		result.Documentation = []finding.Suggestion{{ID: "D1", Subject: "Cents as integers"}}
	}}
	r.post(first...)
	r.push()
	r.post(append(first, found(defect(13, finding.Minor)))...)

	want(t, "anchors", r.anchors(), "0-12", "0-13")
	for _, phrase := range []string{"Y12Y", "Z50Z", "Cents as integers"} {
		times(t, r.posted(), phrase, 1)
	}
	mentions(t, r.pull().Reviews[1].Body, "3 high", "[already raised]("+r.recall().Open[0].URL+")", theirs.URL)
}

func TestAFindingThatTurnsOutWorseIsRememberedSo(t *testing.T) {
	r := newRig(t, fake.TokenWrite, "")
	r.post(found(defect(12, finding.Minor)))
	r.post(found(defect(12, finding.Critical)))
	r.push()
	r.post(found(r.recall().Open...))

	want(t, "severity", []finding.Severity{r.recall().Open[0].Severity}, finding.Critical)
	times(t, r.posted(), "Y12Y", 1)
}

func TestAFixedDefectThatReturnsIsRaisedAgain(t *testing.T) {
	emptied := func(result *review.Result) { result.Empty, result.Judged = true, false }
	for name, test := range map[string]struct {
		token   string
		also    edit
		reviews int
	}{
		"a person's token": {fake.TokenWrite, found(), 3},
		"an App's token":   {fake.TokenApp, found(), 3},
		"an empty diff":    {fake.TokenWrite, emptied, 2},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, test.token, "")
			bugs := []finding.Finding{defect(12, finding.High), defect(50, finding.High)}
			r.post(found(bugs...))
			r.push()
			r.post(fixed(bugs...), test.also)
			want(t, "open or dismissed", []int{len(r.recall().Open), len(r.recall().Dismissed)}, 0, 0)
			r.push()
			r.post(found(bugs...))

			want(t, "resolved", r.resolved(), true, false)
			want(t, "open", lines(r.recall().Open), 12, 50)
			want(t, "reviews", []int{len(r.states())}, test.reviews)
			times(t, r.posted(), "Y50Y", 2)
		})
	}
}

func TestOnlySomeoneWhoMayPushDismissesAFinding(t *testing.T) {
	for resolver, dismisses := range map[string]bool{"robin": true, "maya": true, "alice": false} {
		t.Run(resolver, func(t *testing.T) {
			r := newRig(t, fake.TokenWrite, "", func(world *fake.World) { world.Pulls[0].Fork = "alice" })
			bug := found(defect(12, finding.High))
			r.post(bug)
			r.update(func(pull *fake.Pull) { pull.Threads[0].Resolved, pull.Threads[0].ResolvedBy = true, resolver })

			prior := r.recall()
			want(t, "dismissed, open", []bool{len(prior.Dismissed) == 1, len(prior.Open) == 1}, dismisses, !dismisses)
			r.wantNothing(bug)
		})
	}
}

func TestATokenThatMayNotResolveStillPostsTheRest(t *testing.T) {
	r := newRig(t, fake.TokenApp, governance)
	bug := defect(12, finding.High)
	r.post(found(bug))
	r.push()
	r.server.Before(func(request fake.Request) *fake.Reply {
		if request.IsGraphQL() && request.IsWrite() {
			return &fake.Reply{Body: `{"data":{"resolveReviewThread":null},"errors":[{"type":"FORBIDDEN","message":"Resource not accessible by integration"}]}`}
		}
		return nil
	})
	r.apply(r.plan(fixed(bug)).Steps...)

	want(t, "labels", r.pull().Labels, "ai:review-passed")
	want(t, "open", lines(r.recall().Open))
	mentions(t, r.notes.String(), "cannot resolve our thread", "contents: write")

	// The thread itself says so, once, and still holds its finding.
	r.apply(*r.plan().Steps[0].(plan.Resolve).Otherwise)
	times(t, r.pull().Threads[0].Comments[0].Body, "could not resolve the thread", 1)
	if again := r.plan().Steps[0].(plan.Resolve); again.Otherwise != nil {
		t.Errorf("it would be said again: %v", again.Otherwise)
	}
}

func TestOnlyACompleteReviewOfTheSameBaseIsBuiltOn(t *testing.T) {
	r := newRig(t, fake.TokenWrite, "")
	bug := found(defect(12, finding.High))
	reviewed := func(pull *pr.Snapshot) int { return len(must(post.ReadPrior(pull, r.config)).Reviewed) }
	r.post(bug, incomplete)
	unfinished := reviewed(r.read())
	r.post(bug, func(result *review.Result) {
		result.Criteria = []review.Verification{{Criterion: diff.Criterion{ID: "C1"}, Status: review.Pass}}
	})
	r.wantNothing(bug, incomplete)
	retargeted, lacking := r.read(), r.read()
	retargeted.Base.Name, lacking.Threads = "release", pr.Known([]pr.Thread{})

	want(t, "reviews", r.states(), "COMMENTED", "COMMENTED")
	want(t, "files: incomplete, complete, other base, thread deleted", []int{unfinished, reviewed(r.read()), reviewed(retargeted), reviewed(lacking)}, 0, 1, 0, 0)
	want(t, "criteria", each(r.recall().Criteria, func(criterion review.Verification) review.CriterionStatus { return criterion.Status }), review.Pass)
}

func TestAMarkerCountsOnlyInOurOwnUneditedWords(t *testing.T) {
	for name, change := range map[string]func(*fake.Review){
		"copied": func(review *fake.Review) { review.Author = "alice" },
		"edited": func(review *fake.Review) { review.Editor = "alice" },
	} {
		r := newRig(t, fake.TokenWrite, "")
		r.post(found(defect(50, finding.High)))
		r.update(func(pull *fake.Pull) { change(&pull.Reviews[0]) })
		if prior := r.recall(); len(prior.Reviewed)+len(prior.Open) > 0 {
			t.Errorf("%s: recalled %+v", name, prior)
		}
	}
}

func TestOtherBotsOpenCommentsAreRecalled(t *testing.T) {
	r := newRig(t, fake.TokenActions, "", func(world *fake.World) {
		for line, author := range []string{"coderabbitai[bot]", "housebot[bot]", "robin"} {
			world.Pulls[0].Threads = append(world.Pulls[0].Threads, fake.Thread{Line: 20 + line, Comments: []fake.Comment{{Author: author, Body: "The total is wrong."}}})
		}
	})
	r.post(found(defect(12, finding.High)))
	want(t, "others", lines(r.recall().Others), 20, 21)
}

func TestNothingIsPlannedOverWhatCannotBeRead(t *testing.T) {
	r := newRig(t, fake.TokenWrite, "")
	for name, forget := range map[string]func(*pr.Snapshot){
		"comments": func(pull *pr.Snapshot) { pull.Comments = pr.Fact[[]pr.Comment]{} },
		"reviews":  func(pull *pr.Snapshot) { pull.Reviews = pr.Fact[[]pr.Review]{} },
		"threads":  func(pull *pr.Snapshot) { pull.Threads = pr.Fact[[]pr.Thread]{} },
		"viewer":   func(pull *pr.Snapshot) { pull.Viewer = pr.Fact[pr.Actor]{} },
	} {
		pull := r.read()
		forget(pull)
		if todo, err := post.Plan(r.result(pull), pull, r.config, r.options); err == nil || len(todo.Steps) > 0 {
			t.Errorf("without %s: %v, %v", name, todo.Steps, err)
		}
	}
}

func TestASummaryIsOneCommentKeptUpToDate(t *testing.T) {
	r := newRig(t, fake.TokenWrite, summary)
	stays, goes := defect(12, finding.High), defect(13, finding.High)
	r.post(found(stays, goes))
	r.push()
	r.post(found(stays, defect(14, finding.Minor)), fixed(goes))

	want(t, "comments, reviews", []int{len(r.pull().Comments), len(r.states())}, 1, 0)
	mentions(t, r.posted(), "Y12Y", "Y14Y")
	times(t, r.posted(), "Y13Y", 0)
	want(t, "open", lines(r.recall().Open), 12, 14)
	times(t, r.notes.String(), "#issuecomment-", 2)
}

// noise is text that does not compress, and that grows when it is escaped.
func noise(random *rand.Rand, length int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyz0123456789 <@"
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func huge(result *review.Result) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 3000 {
		result.Reviewed["src/"+noise(random, 30)] = plan.Digest(fmt.Sprint(i))[:12]
	}
	for i := range 200 {
		bug := defect(100+i, finding.High)
		length := 200 + 70000*(i/198)
		bug.Line, bug.Claim, bug.Quote, bug.Fix = 11+i%20, noise(random, length), noise(random, length), noise(random, length)+" end"
		result.Findings = append(result.Findings, bug)
	}
}

func TestAHugeReviewFitsAndLosesNoFinding(t *testing.T) {
	for _, yaml := range []string{governance, summary} {
		r := newRig(t, fake.TokenWrite, yaml)
		r.post(huge)
		posted, prior := r.posted(), r.recall()
		for i := range 200 {
			times(t, posted, fmt.Sprintf("Y%dY", 100+i), 1)
		}
		times(t, posted, "Cut short", 0)
		if len(prior.Open) != 200 || len(prior.Reviewed) < 100 {
			t.Errorf("recalled %d findings and %d files", len(prior.Open), len(prior.Reviewed))
		}
		r.push()
		r.post(fixed(prior.Open[15:]...), found(prior.Open[:15]...))
		want(t, "open", []int{len(r.recall().Open)}, 15)
	}
}

func TestFindingsThatACrashKeptBackArePostedNextTime(t *testing.T) {
	r := newRig(t, fake.TokenWrite, "")
	interrupted := r.plan(huge).Steps[0].(plan.Review)
	interrupted.More = nil
	r.apply(interrupted)
	if _, skipped := r.recall().Reviewed[cart]; skipped {
		t.Error("a file with unposted findings would not be read again")
	}
	r.post(huge)
	posted := r.posted()
	for i := range 200 {
		times(t, posted, fmt.Sprintf("Y%dY", 100+i), 1)
	}
}

// The server works its diff out for itself, and refuses any anchor outside it.
func TestEveryAnchorLiesInTheDiff(t *testing.T) {
	anchored := 0
	for seed := range uint64(25) {
		random := rand.New(rand.NewPCG(seed, 0))
		var content strings.Builder
		for line := range strings.Lines(source(0, 0)) {
			switch random.IntN(25) {
			case 0:
			case 1:
				content.WriteString("added();\n" + line)
			case 2:
				content.WriteString("let " + line)
			default:
				content.WriteString(line)
			}
		}
		r := newRig(t, fake.TokenWrite, "review: {max_inline: 40}", func(world *fake.World) { world.Pulls[0].Files[0].Content = content.String() })
		var bugs []finding.Finding
		for i := range 40 {
			bug := defect(i, finding.High)
			bug.Line, bug.Removed = random.IntN(70), random.IntN(10) == 0
			bug.EndLine, bug.Path = bug.Line+random.IntN(12)-3, []string{cart, cart, cart, "src/other.ts"}[random.IntN(4)]
			bugs = append(bugs, bug)
		}
		step := r.plan(found(bugs...)).Steps[0].(plan.Review)
		step.Fallbacks = nil
		r.apply(step)
		anchored += len(r.pull().Threads)
		want(t, fmt.Sprint("open with seed ", seed), []int{len(r.recall().Open)}, len(bugs))
	}
	if anchored < 200 {
		t.Errorf("only %d findings were anchored", anchored)
	}
}

func TestFindingsBeyondTenCommentsAreCountedAndNotPostedLater(t *testing.T) {
	var many []finding.Finding
	for line := range 1200 {
		many = append(many, defect(100+line, finding.High))
	}
	for _, yaml := range []string{governance, summary} {
		r := newRig(t, fake.TokenWrite, yaml)
		r.post(found(many...))
		pull := r.read()
		viewer, _ := pull.Viewer.Get()
		past := must(ledger.Read(pull, plan.NewIdentity(viewer, nil)))
		omitted := past.Last().Omitted.Blocking
		if comments := len(r.pull().Comments); comments > 10 || omitted == 0 || omitted+len(past.Entries) != len(many) {
			t.Errorf("%d comments, with %d findings shown and %d counted", comments, len(past.Entries), omitted)
		}
		mentions(t, r.posted(), "not shown, but counted")
	}
}
