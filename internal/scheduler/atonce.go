package scheduler

import "time"

// PlaceAtOnce places a gang that is not in line, if nobody else waits and it need evict nobody. The placement
// is the one that Schedule would make. Otherwise the gang stays unknown.
func (s *Scheduler) PlaceAtOnce(gang Gang, now time.Time) (Decision, bool) {
	if len(s.waiting) > 0 || len(s.owedRoom) > 0 || s.tenants[gang.ID] != nil {
		return Decision{}, false
	}
	s.Submit(gang)
	defer s.dequeue(gang.ID)
	for _, decision := range (&pass{Scheduler: s, gentle: true}).run(now) {
		if decision.Member != "" {
			return decision, true
		}
	}
	return Decision{}, false
}
