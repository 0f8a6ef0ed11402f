package scheduler

import (
	"cmp"
	"slices"
)

// protect holds room for the gangs that a waiter is about to overtake. It reports
// whether it did, in which case the waiter's plan may no longer stand.
func (s *Scheduler) protect(w *waiter, t *trial) bool {
	for _, q := range s.queues {
		own := q == w.class.queue
		if len(q.groups) == 0 || (!own && (!s.ahead(q, w.class.queue) || t.guaranteed)) {
			continue
		}
		for _, e := range q.earmarks {
			if (!own || e.owner.class.priority >= w.class.priority) && s.improve(e, t) {
				return true
			}
		}
		if first := s.overtaken(q, w, t); first != nil {
			if !s.holdRoomFor(first) {
				first.class.unmarkableAt = s.clock
			}
			return true
		}
	}
	return false
}

// handOn holds room for the gang that an earmark's owner has just gone before. With other node rules, it could
// have none while that earmark lay on its nodes, and the owner's next rival would lay another there.
func (s *Scheduler) handOn(w *waiter, t *trial) {
	t.charged = true
	if first := s.overtaken(w.class.queue, w, t); first != nil && first.class.rivalry != w.class.rivalry {
		s.holdRoomFor(first)
	}
}

// overtaken finds a queue's first gang that a plan would set back, and that no room is held for.
func (s *Scheduler) overtaken(q *queue, w *waiter, t *trial) *waiter {
	var first *waiter
	for _, g := range q.groups {
		if (q == w.class.queue && g.priority < w.class.priority) || (first != nil && g.priority < first.class.priority) {
			continue
		}
		for _, c := range g.classes {
			if c == w.class || c.settling || c.unmarkableAt >= max(s.vacatedAt, s.reshapedAt, 1) || (q.rival(c) != nil && q.rival(c).owner.class.priority >= c.priority) {
				continue
			}
			head := c.head()
			if head != nil && s.mayMark(head) && (q != w.class.queue || inLine(head, w) < 0) && (first == nil || inLine(head, first) < 0) && t.setsBack(c) && s.hopeful(c) {
				first = head
			}
		}
	}
	return first
}

// rival is the queue's earmark for the nodes that a class competes for.
func (q *queue) rival(c *class) *earmark {
	for _, e := range q.earmarks {
		if !e.firm && e.owner.class.rivalry == c.rivalry {
			return e
		}
	}
	return nil
}

// setsBack reports whether a plan takes something that a class is then short of: on a node that it may use, or from its queue's limit.
func (t *trial) setsBack(c *class) bool {
	// left is what remains once the plan has had its part.
	left := func(free, taken int64) int64 {
		if t.charged {
			return free
		}
		return free - taken
	}
	if c.queue == t.queue && t.queue.limited {
		for dim, amount := range c.total {
			var taken int64
			for _, set := range t.sets {
				taken += set.request.at(dim) * int64(set.count)
			}
			if amount > 0 && taken > 0 && slices.ContainsFunc(t.queue.quotas, func(q *quota) bool { return left(terms{queue: t.queue}.headroom(q, dim), taken) < amount }) {
				return true
			}
		}
	}
	for i, shares := range t.plan {
		for _, share := range shares {
			for _, set := range c.sets {
				if set.rules.excludes(share.node).Cause != causeNone || share.node.shape.allocatable.holds(set.request) == 0 {
					continue
				}
				for dim, taken := range t.sets[i].request {
					if taken > 0 && left(share.node.free.at(dim), taken*int64(share.pods)) < set.request.at(dim)*min(int64(set.count), share.node.shape.allocatable.holds(set.request)) {
						return true
					}
				}
			}
		}
	}
	return false
}

// holdRoomFor earmarks the member that is nearest to having room, and reports whether any would ever have it.
func (s *Scheduler) holdRoomFor(w *waiter) bool {
	c := w.class
	type option struct {
		*member

		ready int64
	}
	var options []option
	for _, m := range s.members {
		if m.usable() && m.devices >= c.size.total && !c.ruledOut(m) {
			options = append(options, option{m, m.readyFor(c.size)})
		}
	}
	// A larger member frees nodes more often.
	better := func(a, b option) int {
		return cmp.Or(cmp.Compare(b.ready, a.ready), cmp.Compare(b.devices*int64(1+len(a.earmarks)), a.devices*int64(1+len(b.earmarks))))
	}
	for len(options) > 0 {
		best := slices.MinFunc(options, better)
		if s.markOn(w, best.member) {
			return true
		}
		options = without(options, best)
	}
	return false
}

func (m *member) readyFor(s size) int64 {
	if s.each == 0 {
		return 0
	}
	return min(m.slots(s.each), s.pods)
}

func (s *Scheduler) markOn(w *waiter, m *member) bool {
	c := w.class
	terms := terms{gang: &w.Gang, queue: c.queue, view: viewVacated}
	if rival := c.queue.rival(c); rival != nil {
		terms.lifted = []*earmark{rival}
	}
	t := s.attempt(c, m, terms)
	// If it must, it takes the nodes that are held for its juniors.
	for _, e := range c.queue.earmarks {
		if !t.fits() && e.member == m && !e.firm && senior(w, e.owner) && !slices.Contains(terms.lifted, e) {
			terms.lifted = append(terms.lifted, e)
			t = s.attempt(c, m, terms)
		}
	}
	if !t.fits() {
		return false
	}
	for _, e := range terms.lifted {
		s.unmark(e)
	}
	s.mark(w, t, s.quotaAllows(w), false)
	w.earmark.checkedAt = s.clock
	return true
}

// improve trades an earmark's nodes that are still busy for free ones that a plan was about to take.
// Or it moves the earmark to the plan's member, if more of the room is ready there.
func (s *Scheduler) improve(e *earmark, t *trial) bool {
	c := e.owner.class
	if e.firm || len(e.occupants) == 0 {
		return false
	}
	if t.member != e.member {
		ready := e.ready()
		if t.member.readyFor(c.size) <= ready || !s.mayMark(e.owner) {
			return false
		}
		trial := s.attempt(c, t.member, terms{gang: &e.owner.Gang, queue: c.queue, view: viewVacated})
		if !trial.fits() || trial.ready(c.size) <= ready {
			return false
		}
		s.mark(e.owner, trial, true, false)
		e.owner.earmark.checkedAt = s.clock
		return true
	}
	improved := false
	for _, share := range slices.Concat(t.plan...) {
		for _, o := range slices.Clone(e.occupants) {
			improved = s.trade(e, o, share.node) || improved
		}
	}
	return improved
}

func (s *Scheduler) trade(e *earmark, o *occupant, to *node) bool {
	set, q, m := e.layout.sets[o.set], e.owner.class.queue, e.member
	pods := int32(min(to.free.holds(o.request), int64(o.count)))
	if pods == 0 || to.tier == nil || !e.room(o.node).short(o.request) || o.traits.picky() || len(m.repelling) > 0 ||
		set.rules.excludes(to).Cause != causeNone || q.quotaOf(to.has) != q.quotaOf(o.node.has) {
		return false
	}
	if value, _ := to.label(e.layout.topology); value != e.domain {
		return false
	}
	if m.occupy(o, o.count-pods); o.count == 0 {
		e.occupants = without(e.occupants, o)
	}
	e.occupy(set, to, pods)
	s.freed(m)
	return true
}

// room is what a node has free once the earmark's guests have left.
func (e *earmark) room(n *node) vector {
	room := n.free
	for i := 0; e.member.guests > 0 && i < len(n.occupants); i++ {
		if o := n.occupants[i]; o.tenant != nil && slices.Contains(o.tenant.grant.GuestOf, e.owner.Job) {
			room = slices.Clone(room).add(o.request, int64(o.count))
		}
	}
	return room
}

// ready counts the gang's largest pods whose room is free already.
func (e *earmark) ready() int64 {
	var pods int64
	for _, o := range e.occupants {
		if e.layout.sets[o.set].devices >= e.owner.class.size.each {
			pods += int64(o.count)
			// The node is short by some pods' worth.
			var lacking int64
			room := e.room(o.node)
			for dim, amount := range o.request {
				if free := room.at(dim); amount > 0 && free < 0 {
					lacking = max(lacking, (amount-1-free)/amount)
				}
			}
			pods -= min(lacking, int64(o.count))
		}
	}
	return pods
}

func (t *trial) ready(s size) int64 {
	var pods int64
	for i, shares := range t.plan {
		for _, share := range shares {
			if t.sets[i].devices >= s.each {
				pods += min(int64(share.pods), share.node.free.holds(t.sets[i].request))
			}
		}
	}
	return pods
}
