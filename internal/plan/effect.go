package plan

// An Effect says where a step writes, and whether the write can be taken back.
type Effect struct {
	Target Target
	// Irreversible steps are judged again just before they are applied.
	Irreversible bool
	// Pinned steps name a head commit, and the forge refuses them if the head has moved.
	Pinned bool
}

// A Target is a place that steps write to.
type Target int

// The targets.
const (
	Forge Target = iota
	Tracker
	Disk
)

func (Comment) Effect() Effect       { return Effect{} }
func (Edit) Effect() Effect          { return Effect{} }
func (Delete) Effect() Effect        { return Effect{} }
func (s Label) Effect() Effect       { return Effect{Irreversible: s.Passing} }
func (Retitle) Effect() Effect       { return Effect{} }
func (Close) Effect() Effect         { return Effect{Irreversible: true} }
func (Status) Effect() Effect        { return Effect{} }
func (s Review) Effect() Effect      { return Effect{Irreversible: s.Event == Approve} }
func (EditReview) Effect() Effect    { return Effect{} }
func (EditInline) Effect() Effect    { return Effect{} }
func (EditIssue) Effect() Effect     { return Effect{} }
func (Reply) Effect() Effect         { return Effect{} }
func (Resolve) Effect() Effect       { return Effect{} }
func (Dismiss) Effect() Effect       { return Effect{} }
func (RequestReview) Effect() Effect { return Effect{} }
func (File) Effect() Effect          { return Effect{Target: Disk} }
func (TicketLink) Effect() Effect    { return Effect{Target: Tracker} }
func (TicketComment) Effect() Effect { return Effect{Target: Tracker} }
func (TicketMove) Effect() Effect    { return Effect{Target: Tracker} }
func (TicketCreate) Effect() Effect  { return Effect{Target: Tracker} }

// Irreversible reports whether a step cannot be undone.
func Irreversible(step Step) bool { return step.Effect().Irreversible }
