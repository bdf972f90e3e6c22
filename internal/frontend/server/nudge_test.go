package server

import (
	"strings"
	"testing"
	"time"

	"pullgate/internal/fake/github"
)

func TestAReminderComesWithNoEventAndOnlyOnce(t *testing.T) {
	due := time.Now().Add(2 * time.Second)
	began := due.Add(-48 * time.Hour)
	world := github.With(&github.Pull{CreatedAt: began, Events: []github.Event{{Requested: "carol", CreatedAt: began}}, Reviews: []github.Review{}, Requested: []string{"carol"}})
	world.Files = map[string]string{".pullgate.yml": "nudge: {after: 2d}"}
	r := newRig(t, world).start()
	r.announce(1)
	r.until("the reminder", func() bool { return len(r.github.Pull(1).Comments) > 0 })
	r.announce(1)
	r.drain()
	r.sweep()
	if said := r.github.Pull(1).Comments; len(said) != 1 || !strings.HasPrefix(said[0].Body, "@carol: ") || strings.Count(said[0].Body, "@") != 1 {
		t.Errorf("it said %v", said)
	}
}
