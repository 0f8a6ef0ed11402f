package scheduler

import (
	"cmp"
	"slices"
	"time"
)

// liftable lists the earmarks that a waiter may take room or quota from on a member, its own included.
func (s *Scheduler) liftable(w *waiter, m *member, guaranteed bool) []*earmark {
	return s.earmarksWhere(w, m, func(e *earmark) bool {
		return outranks(w, e, guaranteed) || s.endsInTime(w, e) || (e.member == m && s.visits(w, e, guaranteed))
	})
}

// outranked is liftable for a gang that is about to evict others, and so must be sure of keeping its room.
func (s *Scheduler) outranked(w *waiter, m *member, guaranteed bool) []*earmark {
	return s.earmarksWhere(w, m, func(e *earmark) bool { return outranks(w, e, guaranteed) })
}

func (*Scheduler) earmarksWhere(w *waiter, m *member, may func(*earmark) bool) []*earmark {
	var found []*earmark
	for _, list := range [][]*earmark{m.earmarks, w.class.queue.earmarks} {
		for _, e := range list {
			if !slices.Contains(found, e) && (e.owner == w || (!e.firm && may(e))) {
				found = append(found, e)
			}
		}
	}
	return found
}

// outranks reports whether a waiter could preempt an earmark's gang if that were running, has an earmark that
// goes before it, or is owed the room that its victims have left.
func outranks(w *waiter, e *earmark, guaranteed bool) bool {
	// Another earmark may have been laid over the same nodes, or the same quota, since.
	if own := w.earmark; own != nil && own.firm && !slices.ContainsFunc(own.awaited, (*tenant).present) {
		return true
	}
	if other := e.owner.class; other.queue == w.class.queue {
		return other.priority < w.class.priority || (w.earmark != nil && senior(w, e.owner))
	}
	return guaranteed && e.borrowing
}

// senior orders the gangs of one queue that room is held for. Their earmarks can add up to more than its
// limit, and with no order none would ever start. It is not inLine, which changes as users' jobs come and go.
func senior(a, b *waiter) bool {
	return cmp.Or(cmp.Compare(b.class.priority, a.class.priority), byAge(a, b)) < 0
}

// visits reports whether a waiter may use an earmark's room only as a guest, until its gang can start.
func (*Scheduler) visits(w *waiter, e *earmark, guaranteed bool) bool {
	return w.class.queue.spec.Backfill && w.class.maxRuntime == 0 && w.earmark == nil && !outranks(w, e, guaranteed)
}

// endsInTime reports whether a waiter's max-runtime proves that it will not delay an earmark's gang.
func (s *Scheduler) endsInTime(w *waiter, e *earmark) bool {
	if w.class.maxRuntime == 0 {
		return false
	}
	if changed := max(e.member.freedAt, e.owner.class.queue.freedAt); e.shadowAt < changed {
		e.shadow, e.shadowAt = e.earliestStart(), s.clock
	}
	return !s.now.Add(w.class.maxRuntime).After(e.shadow)
}

// earliestStart goes by the max-runtime of those in the gang's way. One that gives none may end at any moment, so it proves nothing.
func (e *earmark) earliestStart() time.Time {
	var start time.Time
	await := func(tenants []*tenant, blocked func() bool, free func(*tenant)) {
		slices.SortFunc(tenants, func(a, b *tenant) int { return cmp.Or(a.deadline().Compare(b.deadline()), cmp.Compare(a.id, b.id)) })
		for _, t := range slices.Compact(tenants) {
			if !blocked() {
				return
			}
			if free(t); t.deadline().After(start) && !t.leaving {
				start = t.deadline()
			}
		}
	}
	for _, o := range e.occupants {
		var tenants []*tenant
		for _, other := range o.node.occupants {
			if other.tenant != nil {
				tenants = append(tenants, other.tenant)
			}
		}
		room := slices.Clone(o.node.free)
		await(tenants, func() bool { return room.short(o.request) }, func(t *tenant) {
			for _, other := range o.node.occupants {
				if other.tenant == t {
					room = room.add(other.request, int64(other.count))
				}
			}
		})
	}
	if q := e.owner.class.queue; len(e.occupants) == 0 {
		tenants := make([]*tenant, 0, len(q.tenants))
		for t := range q.tenants {
			tenants = append(tenants, t)
		}
		// Their charges are summed into one tenant, so that each step takes the same time.
		ended := &tenant{queue: q}
		own := terms{queue: q, lifted: []*earmark{e}, gone: []*tenant{ended}}
		await(tenants, func() bool { return !own.affords(e.owner.class.total) }, func(t *tenant) {
			for _, c := range t.charges {
				ended.charges = addCharge(ended.charges, c.quota, c.amount, 1)
			}
		})
	}
	return start
}

// quotaAllows reports whether a waiter's queue would let it run now, if its guests left and its juniors waited.
func (s *Scheduler) quotaAllows(w *waiter) bool {
	own := terms{queue: w.class.queue}
	if !own.queue.limited {
		return true
	}
	for _, e := range own.queue.earmarks {
		if e.owner == w || (!e.firm && senior(w, e.owner)) {
			own.lifted = append(own.lifted, e)
		}
	}
	for _, m := range s.members {
		for i := 0; m.guests > 0 && i < len(m.tenants); i++ {
			if slices.Contains(m.tenants[i].grant.GuestOf, w.Job) {
				own.gone = append(own.gone, m.tenants[i])
			}
		}
	}
	return own.affords(w.class.total)
}
