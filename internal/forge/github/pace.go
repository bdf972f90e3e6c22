package github

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"pullgate/internal/forge"
)

// A pace keeps writes within GitHub's limits on creating content: 80 a minute
// and 500 an hour.
type pace struct {
	// maxWait is the longest wait; zero is the usual one.
	maxWait time.Duration
	mutex   sync.Mutex
	// writes holds the times of the last hour's writes, oldest first.
	writes []time.Time
}

// reserve books a write and returns how long it must wait. One that would wait
// too long is refused instead.
func (p *pace) reserve(now time.Time) (time.Duration, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	wait := p.untilRoom(now)
	if wait > cmp.Or(p.maxWait, maxRateLimitWait) {
		return 0, &forge.RateLimitError{Forge: forgeName, Until: now.Add(wait)}
	}
	p.writes = append(p.writes, now.Add(wait))
	return wait, nil
}

// wait returns how long a write would have to wait.
func (p *pace) wait(now time.Time) time.Duration {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.untilRoom(now)
}

func (p *pace) untilRoom(now time.Time) time.Duration {
	p.writes = slices.DeleteFunc(p.writes, func(at time.Time) bool { return now.Sub(at) > time.Hour })
	var wait time.Duration
	for window, most := range map[time.Duration]int{time.Minute: 80, time.Hour: 500} {
		if len(p.writes) >= most {
			wait = max(wait, p.writes[len(p.writes)-most].Add(window+time.Second).Sub(now))
		}
	}
	return wait
}
