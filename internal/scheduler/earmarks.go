package scheduler

import (
	"time"
)

// earmark is room held for a waiting gang. It is charged to its nodes on top of
// their present tenants, so whatever those free goes to nobody else.
//
// A gang gets one when another that is behind it is about to take room that it
// could use, so a fair share costs no idle room until someone would be overtaken.
// A queue has one for each set of nodes that its gangs compete for. A firm one is room that victims are leaving.
type earmark struct {
	owner   *waiter
	member  *member
	layout  *layout
	domain  string
	firm    bool
	charges []charge
	// occupants is empty while the gang waits for its queue's quota, when nodes would be held in vain.
	occupants []*occupant
	// borrowing says that the gang will not be within its queue's guarantee.
	borrowing bool
	// reclaimed says that borrowers are leaving for it.
	reclaimed bool
	// awaited are the tenants that a firm earmark counts on to leave.
	awaited []*tenant
	// doubtful says that one of its nodes has changed, or has got someone else's pod.
	doubtful bool
	// When its gang was last tried, and its member last found able to hold it.
	triedAt, checkedAt uint64

	shadow   time.Time
	shadowAt uint64
}

// mayMark bounds how often one pass moves a gang's earmark, so that every pass ends.
func (s *Scheduler) mayMark(w *waiter) bool { return w.markedIn != s.passes || w.marks < 3 }

// mark holds the room of a trial for a waiter, in place of any that it had.
func (s *Scheduler) mark(w *waiter, t *trial, onNodes, firm bool) {
	if w.markedIn != s.passes {
		w.marks, w.markedIn = 0, s.passes
	}
	w.marks++
	q, m := w.class.queue, t.member
	if w.earmark != nil {
		s.erase(w.earmark)
	} else {
		w.class.stepOut(w)
	}
	e := &earmark{owner: w, member: m, layout: t.layout, domain: t.domain, firm: firm}
	for i, shares := range t.plan {
		for _, share := range shares {
			if e.charges = q.charge(e.charges, share.node.has, t.sets[i].request, share.pods); onNodes {
				e.occupy(t.sets[i], share.node, share.pods)
			}
		}
	}
	e.borrowing = !q.covers(w.class.total) || !terms{queue: q, guaranteed: true}.affords(w.class.total)
	e.count(+1)
	w.earmark, q.earmarks, m.earmarks = e, append(q.earmarks, e), append(m.earmarks, e)
}

func (e *earmark) occupy(set *podSet, n *node, pods int32) {
	o := &occupant{node: n, request: set.request, traits: set.traitsOf(&e.owner.Gang), set: set.index, earmark: e}
	e.occupants = append(e.occupants, o)
	e.member.occupy(o, pods)
}

func (e *earmark) count(sign int64) {
	for _, c := range e.charges {
		if c.quota.promised = c.quota.promised.add(c.amount, sign); e.firm {
			c.quota.settled = c.quota.settled.add(c.amount, sign)
		}
	}
	e.owner.class.queue.changed()
}

// erase frees an earmark's room, and leaves its owner in no lane.
func (s *Scheduler) erase(e *earmark) {
	q := e.owner.class.queue
	for _, o := range e.occupants {
		e.member.occupy(o, 0)
	}
	e.count(-1)
	e.owner.earmark, q.earmarks, e.member.earmarks = nil, without(q.earmarks, e), without(e.member.earmarks, e)
	s.freed(e.member)
	q.giveBack(e.charges, s.clock)
	s.vacatedAt = s.clock
}

// unmark puts an earmark's owner back in line.
func (s *Scheduler) unmark(e *earmark) {
	s.erase(e)
	e.owner.class.queueUp(e.owner)
	e.owner.class.reopen()
}

// replan has the gangs that count on a node looked at again, since it has changed or someone else has taken room there.
func (s *Scheduler) replan(n *node) {
	for _, o := range n.occupants {
		if o.earmark != nil {
			o.earmark.doubtful, o.earmark.triedAt = true, 0
		}
	}
}

// review drops or lays anew an earmark that will no longer let its gang start, and reports whether it did.
func (s *Scheduler) review(e *earmark) bool {
	w, m := e.owner, e.member
	own := terms{gang: &w.Gang, queue: w.class.queue, lifted: []*earmark{e}}
	var sound bool
	switch {
	case !m.usable():
	case e.firm:
		own.gone, own.lifted = s.allLeaving(), s.earmarksWhere(w, m, func(*earmark) bool { return true })
		sound = s.attempt(w.class, m, own).fits()
	case e.doubtful:
	// It holds nodes exactly while its quota would let it run.
	case (len(e.occupants) > 0) != s.quotaAllows(w):
		// Once its quota is free, a junior with an earmark would take that unasked.
		if s.unmark(e); len(e.occupants) == 0 && s.mayMark(w) {
			s.holdRoomFor(w)
		}
		return true
	case m.reshapedAt > e.checkedAt:
		own.view, e.checkedAt = viewVacated, s.clock
		sound = s.attempt(w.class, m, own).fits()
	default:
		sound = true
	}
	if !sound {
		s.unmark(e)
	}
	return !sound
}

func (s *Scheduler) allLeaving() []*tenant {
	var leaving []*tenant
	for _, m := range s.members {
		leaving = append(leaving, m.leaving...)
	}
	return leaving
}
