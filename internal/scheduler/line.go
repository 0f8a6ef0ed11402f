package scheduler

import (
	"cmp"
	"slices"
	"time"
)

// Waiting gangs are filed so that no decision walks them all:
//
//	queue → group (size, priority) → class (demand) → lane (user) → waiter (age)
//
// A quick check on its size passes over a whole group. A class is tried by its first
// waiter alone, and when that fails, it is tried again only on members that have got more room.
type (
	group struct {
		groupKey

		classes   []*class
		blockedAt uint64
	}

	groupKey struct {
		size
		priority int32
		timed    bool
	}

	class struct {
		classKey
		*demand

		group     *group // nil if it is hindered
		lanes     []lane
		waiters   map[*waiter]bool // those with an earmark too, which are in no lane
		blockedAt uint64
		// settling says that it waits only for others' pods to be bound.
		settling bool

		first        *waiter
		firstUser    *user
		firstVersion uint64
		hope         hope
		wait         Wait
		// unmarkableAt is when no member was found to hold room for it.
		unmarkableAt uint64
	}

	classKey struct {
		likeness   digest
		queue      *queue
		priority   int32
		maxRuntime time.Duration
		hindrance  Hindrance
	}

	lane struct {
		user    *user
		waiters []*waiter
	}

	waiter struct {
		Gang

		likeness digest
		class    *class
		user     *user
		earmark  *earmark
		told     Wait
		// marks counts the earmarks that it has had in the pass markedIn.
		marks, markedIn uint64
		// arrived says that it is among those that have yet to be told why they wait.
		arrived bool
	}
)

func byAge(a, b *waiter) int {
	if order := cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Sequence, b.Sequence)); order != 0 {
		return order
	}
	return cmp.Compare(a.ID, b.ID)
}

// inLine orders the waiters of one queue: by priority, then by what their users hold, then by age.
func inLine(a, b *waiter) int {
	switch {
	case a.class.priority != b.class.priority:
		return cmp.Compare(b.class.priority, a.class.priority)
	case a.user.less(b.user):
		return -1
	case b.user.less(a.user):
		return 1
	}
	return byAge(a, b)
}

func (u *user) less(other *user) bool {
	return u.devices < other.devices || (u.devices == other.devices && u.cpu < other.cpu)
}

// before is inLine for the heads of two classes, which must be up to date.
func (c *class) before(other *class) bool {
	if c.priority == other.priority && *c.firstUser != *other.firstUser {
		return c.firstUser.less(other.firstUser)
	}
	return inLine(c.first, other.first) < 0
}

// head is the class's first waiter, or nil if all have earmarks.
func (c *class) head() *waiter {
	if c.firstVersion != c.queue.version {
		c.first, c.firstVersion = nil, c.queue.version
		// Only a tie between users needs a look at the waiters themselves, which are scattered in memory.
		var best *lane
		for i := range c.lanes {
			l := &c.lanes[i]
			if best == nil || l.user.less(best.user) || (*l.user == *best.user && byAge(l.waiters[0], best.waiters[0]) < 0) {
				best = l
			}
		}
		if best != nil {
			c.first, c.firstUser = best.waiters[0], best.user
		}
	}
	return c.first
}

func (s *Scheduler) keyOf(w *waiter) classKey {
	key := classKey{likeness: w.likeness, maxRuntime: w.Needs.MaxRuntime.Duration}
	key.queue, key.priority, key.hindrance = s.standing(&w.Gang)
	return key
}

func (s *Scheduler) enter(w *waiter) {
	key := s.keyOf(w)
	c := s.classes[key]
	if c == nil {
		c = &class{classKey: key, demand: s.compile(&w.Gang), waiters: map[*waiter]bool{}}
		if s.classes[key] = c; key.hindrance.Sort == notHindered {
			c.queue.add(c)
		}
	}
	w.class, c.waiters[w] = c, true
	if q := c.queue; q != nil {
		w.user, q.waiting, q.pending = q.user(w.Needs.User), q.waiting+1, q.pending.add(c.total, 1)
		c.queueUp(w)
	}
	if !w.arrived {
		w.arrived, s.arrivals = true, append(s.arrivals, w)
	}
}

func (q *queue) add(c *class) {
	key := groupKey{c.size, c.priority, c.maxRuntime > 0}
	at := slices.IndexFunc(q.groups, func(g *group) bool { return g.groupKey == key })
	if at < 0 {
		at, q.groups = len(q.groups), append(q.groups, &group{groupKey: key})
	}
	q.largest = q.largest.grown(len(c.total))
	for dim, amount := range c.total {
		q.largest[dim] = max(q.largest[dim], amount)
	}
	c.group = q.groups[at]
	c.group.classes = append(c.group.classes, c)
}

// reopen has a class tried on every member.
func (c *class) reopen() {
	if c.group != nil {
		c.blockedAt, c.group.blockedAt, c.queue.checkedAt = 0, 0, 0
	}
}

// reopenWithOwners also has the gangs of its queue that room is held for tried again.
func (c *class) reopenWithOwners() {
	c.reopen()
	for _, e := range c.queue.earmarks {
		e.triedAt = 0
	}
}

func (c *class) queueUp(w *waiter) {
	if len(c.lanes) == 0 {
		c.reopen()
	}
	at := slices.IndexFunc(c.lanes, func(l lane) bool { return l.user == w.user })
	if at < 0 {
		at, c.lanes = len(c.lanes), append(c.lanes, lane{user: w.user})
	}
	l := &c.lanes[at]
	at, _ = slices.BinarySearchFunc(l.waiters, w, byAge)
	l.waiters = slices.Insert(l.waiters, at, w)
	c.queue.changed()
}

func (c *class) stepOut(w *waiter) {
	at := slices.IndexFunc(c.lanes, func(l lane) bool { return l.user == w.user })
	l := &c.lanes[at]
	// The first is the usual one, and taking it moves nothing.
	if l.waiters[0] == w {
		l.waiters[0], l.waiters = nil, l.waiters[1:]
	} else if i, found := slices.BinarySearchFunc(l.waiters, w, byAge); found {
		l.waiters = slices.Delete(l.waiters, i, i+1)
	}
	if len(l.waiters) == 0 {
		c.lanes = slices.Delete(c.lanes, at, at+1)
	}
	c.queue.changed()
}

func (s *Scheduler) leave(w *waiter) {
	c := w.class
	if c.settling {
		s.settlingAt = 0
	}
	if q := c.queue; q != nil {
		if w.earmark != nil {
			s.erase(w.earmark)
		} else {
			c.stepOut(w)
		}
		q.waiting, q.pending = q.waiting-1, q.pending.add(c.total, -1)
		q.changed()
	}
	if delete(c.waiters, w); len(c.waiters) > 0 {
		return
	}
	delete(s.classes, c.classKey)
	if g := c.group; g != nil {
		if g.classes = without(g.classes, c); len(g.classes) == 0 {
			c.queue.groups = without(c.queue.groups, g)
		}
	}
}

// placeOf counts from 1. Only the present holdings are known, so it may change as they do.
func (q *queue) placeOf(w *waiter) int {
	place := 1
	for _, e := range q.earmarks {
		if e.owner.ID != w.ID && (w.earmark == nil || inLine(e.owner, w) < 0) && e.owner.class.priority >= w.class.priority {
			place++
		}
	}
	for _, g := range q.groups {
		for _, c := range g.classes {
			for _, l := range c.lanes {
				ahead, _ := slices.BinarySearchFunc(l.waiters, w, inLine)
				place += ahead
			}
		}
	}
	return place
}
