package fix

import (
	"testing"

	"pullgate/internal/pr"
)

// This marker is on pull requests. It must be read for as long as v1 is.
func TestAStoredMarkerKeepsARepairFromBeingOfferedAgain(t *testing.T) {
	const stored = "The repairs.\n\n" + `<!-- pullgate:fix v1 {"key":"a9e3f76e01034152","digest":"d8d2b26ffa51d7b3"} -->`
	us := pr.Actor{Login: "github-actions", Bot: true}
	pull := &pr.Snapshot{
		Head: pr.Ref{SHA: "3d009e517bd7cbcba58d13a7a481c33e7d340c4f"}, Viewer: pr.Known(us),
		Reviews: pr.Known([]pr.Review{{Comment: pr.Comment{Author: us, Body: stored}}}), Comments: pr.Known([]pr.Comment{}),
	}
	for patch, steps := range map[string]int{"-a\n+b\n": 0, "-a\n+c\n": 1} {
		if offer, err := (&Result{Patch: patch}).Suggest(pull, nil, nil, nil); err != nil || len(offer.Steps) != steps {
			t.Errorf("%q: got %v, %v", patch, offer.Steps, err)
		}
	}
}
