package scheduler

// InLine is one waiting gang.
type InLine struct {
	ID string
	// Queue is empty if the one that it names does not exist, or does not take it.
	Queue string
	// Reason is that of its Wait; empty until it has one.
	Reason string
}

// Backlog lists every waiting gang, in no order.
func (s *Scheduler) Backlog() []InLine {
	s.refresh()
	all := make([]InLine, 0, len(s.waiting))
	for id, w := range s.waiting {
		all = append(all, InLine{ID: id, Queue: s.WaitsIn(id), Reason: w.told.Reason})
	}
	return all
}

// Waiting counts the gangs in the Backlog.
func (s *Scheduler) Waiting() int { return len(s.waiting) }

// WaitsIn names the queue that a gang waits in. It is empty for one that does not wait, or that no queue will have.
func (s *Scheduler) WaitsIn(id string) string {
	w := s.waiting[id]
	if w == nil || w.class.queue == nil {
		return ""
	}
	return w.class.queue.name
}
