package gitea

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pullgate/internal/forge/gitea/giteatest"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
)

var (
	firstSeed = flag.Uint64("oracle.seed", 1, "the first seed of TestVerdictsAgreeWithGiteasMergeCall")
	seedCount = flag.Uint64("oracle.count", 10, "how many seeds it tries")
)

// adminOnly are the refusals whose rules a writer's token cannot read. docs/gitea.md lists them.
func adminOnly(refusal error, rule giteatest.Object) bool {
	says := func(words string) bool { return strings.Contains(refusal.Error(), words) }
	return says("behind the base branch") || says("official review requests") || says("protected files") || says("wont sign") ||
		says("enough approvals") && rule["ignore_stale_approvals"] == true
}

// Each seed builds one pull request, and pullgate judges it at once, while Gitea
// may still be working. Then the merge call says what the verdict should have been.
func TestVerdictsAgreeWithGiteasMergeCall(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			r := newRig(t, giteatest.Files{"shared.txt": sharedText("first", "last")})
			story := &story{rig: r, random: rand.New(rand.NewPCG(seed, 0))}
			story.tell()
			byWriter, byAdmin := r.settled(r.client, story.pull), r.settled(r.as(giteatest.Admin), story.pull)
			refusal := story.merge()
			t.Logf("%v\nafter: %s\nGitea: %v", story.rule, strings.Join(story.events, "; "), refusal)

			for who, pull := range map[string]*pr.Snapshot{"a writer": byWriter, "an administrator": byAdmin} {
				merge, _ := pull.Mergeability.Get()
				result := ready.Judge(pull, policy.Default(), pr.Fact[ready.Requirements]{}, time.Now())
				switch draft := known(t, pull.Draft); {
				case refusal == nil && (!merge.State.Allowed() || result.Verdict != ready.Merge && !isStricter(pull)):
					t.Errorf("Gitea merges, but %s gets %s with the state %s: %s", who, result.Verdict, merge.State, result.Reason)
				case refusal == nil, who == "a writer" && adminOnly(refusal, story.rule):
				case result.Verdict == ready.Merge || merge.State.Allowed() && !draft:
					t.Errorf("Gitea refuses, but %s gets %s with the state %s", who, result.Verdict, merge.State)
				}
			}
		})
	}
}

// isStricter reports whether pullgate holds a pull request back for its own
// reasons: any check that has not passed, and any objection by a writer.
func isStricter(pull *pr.Snapshot) bool {
	checks, _ := pull.Checks.Get()
	reviews, _ := pull.Reviews.Get()
	return slices.ContainsFunc(checks, func(check pr.Check) bool {
		return slices.Contains([]pr.CheckState{pr.Pending, pr.Failure, pr.Errored}, check.State)
	}) ||
		slices.ContainsFunc(reviews, func(review pr.Review) bool { return review.State == pr.ChangesRequested && review.Writer })
}

// settled reads until the answer is more than "ask again", which on a busy machine takes longer than a read waits.
func (r *rig) settled(client *Client, pull *giteatest.Pull) (read *pr.Snapshot) {
	r.Await("Gitea has checked the pull request", func() bool {
		read = r.readWith(client, pull)
		merge, _ := read.Mergeability.Get()
		return merge.State != pr.MergeComputing
	})
	return read
}

func sharedText(first, last string) string {
	return first + "\n" + strings.Repeat("same\n", 12) + last + "\n"
}

// A story is a random branch rule, and random things that happen to a pull request under it.
type story struct {
	*rig
	random *rand.Rand
	rule   giteatest.Object
	pull   *giteatest.Pull
	events []string
}

func (s *story) chance(percent int) bool { return s.random.IntN(100) < percent }

func pick[T any](s *story, choices ...T) T { return choices[s.random.IntN(len(choices))] }

func (s *story) note(format string, args ...any) {
	s.events = append(s.events, fmt.Sprintf(format, args...))
}

func (s *story) tell() {
	s.pull = s.Open(giteatest.Pull{By: pick(s, giteatest.Author, giteatest.Author, giteatest.Outsider), Files: giteatest.Files{"shared.txt": sharedText("changed", "last")}})
	if s.chance(85) {
		s.protect()
	}
	for i := range 1 + s.random.IntN(5) {
		pick(s, s.review, s.review, s.review, s.review, s.request, s.pushToHead, s.pushToBase, s.depend)(i)
	}
	for _, name := range []string{"ci / test", "lint"} {
		if state := pick(s, "success", "success", "success", "success", "success", "success", "success", "skipped", "warning", "pending", "failure", ""); state != "" {
			s.Status(s.pull.Head, name, state)
			s.note("%s is %s", name, state)
		}
	}
	if s.chance(5) {
		s.pull.Call(giteatest.Admin, http.MethodPatch, "", giteatest.Object{"title": "WIP: Round the total"}, nil)
		s.note("a draft")
	}
	if s.chance(20) {
		s.pushToBase(9)
	}
}

func (s *story) protect() {
	s.rule = giteatest.Object{"required_approvals": pick(s, 0, 0, 1, 1, 2), "enable_status_check": s.chance(60)}
	s.rule["status_check_contexts"] = pick(s, []string{"ci / test"}, []string{"ci*", "lint"}, []string{"*"}, []string{"{lint,docs}"}, nil)
	for _, name := range []string{"block_on_outdated_branch", "block_on_rejected_reviews", "block_on_official_review_requests", "ignore_stale_approvals", "dismiss_stale_approvals"} {
		if s.chance(35) {
			s.rule[name] = true
		}
	}
	if s.chance(15) {
		s.rule["enable_approvals_whitelist"], s.rule["approvals_whitelist_username"] = true, []string{giteatest.Reviewer}
	}
	if s.chance(15) {
		s.rule["protected_file_patterns"] = pick(s, "*", "*.TXT", "docs/**;shared.*")
	}
	s.Protect(s.rule)
}

func (s *story) review(int) {
	who, event := pick(s, giteatest.Reviewer, giteatest.Reviewer, giteatest.Second, giteatest.Outsider), pick(s, approved, approved, approved, approved, rejected, commented)
	if who != s.pull.By {
		s.pull.Review(who, event)
		s.note("%s reviews: %s", who, event)
	}
}

func (s *story) request(int) {
	who := pick(s, giteatest.Reviewer, giteatest.Second)
	s.pull.Request(who)
	s.note("%s is asked", who)
}

func (s *story) pushToHead(i int) {
	s.pull.Push(giteatest.Files{fmt.Sprint("head-", i): "more\n"})
	s.note("a push")
}

func (s *story) pushToBase(i int) {
	if s.rule["protected_file_patterns"] != nil && s.rule["protected_file_patterns"] != "" {
		return // Gitea would refuse the push.
	}
	kind := pick(s, "elsewhere", "elsewhere", "in the same file", "in conflict")
	s.Commit("main", map[string]giteatest.Files{
		"elsewhere":        {fmt.Sprint("base-", i): "more\n"},
		"in the same file": {"shared.txt": sharedText("first", fmt.Sprint("last ", i))},
		"in conflict":      {"shared.txt": sharedText(fmt.Sprint("first ", i), "last")},
	}[kind])
	s.note("the base changes %s", kind)
}

func (s *story) depend(int) {
	issue, state := s.Issue("Agree on the rounding", ""), pick(s, "open", "closed", "closed")
	s.Call(giteatest.Admin, http.MethodPost, fmt.Sprintf("/issues/%d/dependencies", s.pull.Number), giteatest.Object{"owner": giteatest.Org, "repo": s.Name, "index": issue}, nil)
	s.Call(giteatest.Admin, http.MethodPatch, fmt.Sprintf("/issues/%d", issue), giteatest.Object{"state": state}, nil)
	s.note("it depends on an issue that is %s", state)
}

// merge asks Gitea. "Try again later" is its answer both to a conflict and while it checks for one.
func (s *story) merge() (refusal error) {
	for range 8 {
		if refusal = s.pull.Merge(giteatest.Gate); refusal == nil || !strings.Contains(refusal.Error(), "again later") {
			break
		}
		time.Sleep(250 * time.Millisecond)
	}
	return refusal
}
