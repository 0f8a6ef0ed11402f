package lifecycle

// Doubt is a part of the observation that a decision cannot take from a cache, since no lock on a write
// would catch it being old. The controller reads it live, and drops the decision if it has changed.
type Doubt int

// The doubts.
const (
	DoubtNone Doubt = iota
	// DoubtNoWork is that the attempt whose room is given up has no Work. The reply to its creation may have been lost, or gone to an earlier leader.
	DoubtNoWork
	// DoubtBinding is that the binding does not know the attempt whose Work is removed. A new leader may see a Work before its binding's placement.
	DoubtBinding
	// DoubtWrapper is that a job which is to get a binding has yet to run. It may have run and gone under an earlier leader.
	DoubtWrapper
)

func (m *machine) doubt() Doubt {
	switch room, b := m.next.Claim.Room, m.Binding; {
	case m.Work == nil && b != nil && b.Member != "" && room != RoomKeep && room != RoomDelete:
		return DoubtNoWork
	case m.Work != nil && (b == nil || b.Attempt != m.Work.Attempt) && m.next.Work != WorkKeep:
		return DoubtBinding
	case b == nil && room == RoomSeek && !m.wrapper.CreationTimestamp.After(m.LeadingSince):
		return DoubtWrapper
	}
	return DoubtNone
}
