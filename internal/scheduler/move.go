package scheduler

import (
	"time"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// Relocate finds room for a job's next attempt on another member than that of the one which it
// has, and holds it. It goes before those in line, takes over its own quota, and evicts nobody.
func (s *Scheduler) Relocate(next Gang, from string, now time.Time) (Decision, bool) {
	s.refresh()
	s.now = now
	s.reopenSettling()
	old, w := s.tenants[from], &waiter{Gang: next}
	if old == nil || !old.held() || !old.queue.defined {
		return Decision{}, false
	}
	w.class = &class{classKey: classKey{queue: old.queue, priority: old.grant.Priority}, demand: s.compile(&w.Gang)}
	base := terms{gang: &w.Gang, queue: old.queue, gone: []*tenant{old}}
	var best *trial
	var heldBack []*trial
	for _, try := range []func(*class, *member, terms) *trial{s.attempt, s.growOn} {
		if best != nil {
			break
		}
		for _, m := range s.members {
			if m == old.member || !m.usable() {
				continue
			}
			switch t := s.goRound(try(w.class, m, base)); {
			case !t.fits():
			case s.mustWait(w.class, t):
				heldBack = append(heldBack, t)
			case best == nil || t.cost.less(best.cost):
				best = t
			}
		}
	}
	if best == nil {
		for _, t := range heldBack {
			s.awaitBinds(t)
		}
		return Decision{}, false
	}
	p := &pass{Scheduler: s}
	p.place(w, best)
	s.tenants[next.ID].spare = true
	return p.decisions[0], true
}

// HoldSpare is Hold for room that Relocate found earlier.
func (s *Scheduler) HoldSpare(gang Gang, member string, plan sealiftv1alpha1.Plan, grant sealiftv1alpha1.Grant) {
	s.Hold(gang, member, plan, grant)
	s.tenants[gang.ID].spare = true
}
