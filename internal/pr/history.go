package pr

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// ErrLagging is a history that does not yet show what the pull request itself does.
var ErrLagging = errors.New("the forge does not yet say")

// A Moment places an event in a pull request's history.
type Moment struct {
	At time.Time `json:"at,omitzero"`
	// Order rises with each event, on a forge that numbers them. Elsewhere it is zero.
	Order int64 `json:"order,omitempty"`
}

// Before reports whether m is known to be earlier than another moment. Forges count
// time in whole seconds, so without an Order neither of two events in one second is earlier.
func (m Moment) Before(other Moment) bool {
	if m.Order != 0 && other.Order != 0 {
		return m.Order < other.Order
	}
	return m.At.Before(other.At)
}

// A Push moved a pull request's branch. Its account and time are the forge's own
// record, unlike a commit's author and date, which the pusher chooses.
type Push struct {
	Moment
	By   Actor  `json:"by"`
	Head string `json:"head"`
}

// PushersSince returns the accounts that have pushed since a moment. It fails if the pushes do not lead to the head.
func PushersSince(pushes []Push, head string, moment Moment) (pushers []Actor, err error) {
	if len(pushes) == 0 || pushes[len(pushes)-1].Head != head {
		return nil, fmt.Errorf("%w who pushed %s", ErrLagging, Short(head))
	}
	for _, push := range pushes {
		if !push.Before(moment) && !slices.Contains(pushers, push.By) {
			pushers = append(pushers, push.By)
		}
	}
	return pushers, nil
}

// A Retarget is a change of a pull request's base.
type Retarget struct {
	Moment
	By Actor `json:"by"`
}

// RetargetersSince returns the accounts that have changed the base since a moment.
func (s *Snapshot) RetargetersSince(moment Moment) (accounts []Actor, err error) {
	retargets, err := s.Retargets.Get()
	for _, retarget := range retargets {
		if !retarget.Before(moment) {
			accounts = append(accounts, retarget.By)
		}
	}
	return accounts, err
}
