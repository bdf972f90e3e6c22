package pr

import "time"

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
