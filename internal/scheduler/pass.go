package scheduler

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// pass is one call of Schedule.
type pass struct {
	*Scheduler

	decisions []Decision
	// rehearsal says that another scheduler places and evicts. passedOver are the classes that this one would have done so for.
	rehearsal  bool
	passedOver []*class
	// gentle says that nobody is evicted.
	gentle bool
}

// Schedule makes every decision that can be made now. Gangs that others were evicted for go first, and
// then the rest that room is held for. Then the queue with the least share has its first gang tried, again and again.
func (s *Scheduler) Schedule(now time.Time) []Decision { return (&pass{Scheduler: s}).run(now) }

// Rehearse holds room for waiting gangs as Schedule does, and places and evicts nothing. It is for a replica that hears of those from the leader.
func (s *Scheduler) Rehearse(now time.Time) {
	p := &pass{Scheduler: s, rehearsal: true}
	p.run(now)
	// They have not failed, so the next pass must try them everywhere.
	for _, c := range p.passedOver {
		c.reopenWithOwners()
	}
}

// passesOver reports whether a placement or an eviction for a waiter is left to the leader.
func (p *pass) passesOver(w *waiter) bool {
	if p.rehearsal {
		p.passedOver = append(p.passedOver, w.class)
	}
	return p.rehearsal
}

func (p *pass) run(now time.Time) []Decision {
	s := p.Scheduler
	s.refresh()
	s.Advance(now)
	s.passes++
	s.balance(now)
	defer s.noteShares()
	p.resumePreemptions()
	for {
		s.reopenSettling()
		if p.tryOwners(true) || p.tryOwners(false) {
			continue
		}
		q := s.nextQueue()
		if q == nil {
			break
		}
		if c := s.nextClass(q); c != nil {
			p.tryClass(c)
		} else {
			q.checkedAt = s.clock
		}
	}
	p.tellWaits()
	return p.decisions
}

func (s *Scheduler) nextQueue() *queue {
	var next *queue
	for _, q := range s.queues {
		if len(q.groups) > 0 && q.checkedAt != s.clock && (next == nil || s.ahead(q, next)) {
			next = q
		}
	}
	return next
}

// ahead reports whether it is one queue's turn before another's.
func (s *Scheduler) ahead(a, b *queue) bool {
	if x, y := s.turn(a), s.turn(b); x != y {
		return x < y
	}
	return cmp.Or(cmp.Compare(b.weight(), a.weight()), cmp.Compare(a.name, b.name)) < 0
}

// since is the time from which members' gains count, for a gang of a queue that last failed at another.
// Whatever frees its quota or gives it a claim on others makes every member worth a try.
func (s *Scheduler) since(q *queue, failedAt uint64) uint64 {
	if q.unlimitedAt > failedAt || (max(q.freedAt, s.borrowedAt) > failedAt && s.fairnessOf(q).owed) {
		return 0
	}
	return failedAt
}

// nextClass finds the class whose head is first in line, among those that might fit.
func (s *Scheduler) nextClass(q *queue) *class {
	var next *class
	for _, g := range q.groups {
		if g.blockedAt == s.clock || (next != nil && g.priority < next.priority) {
			continue
		}
		open := false
		if reach := s.reachOf(q, g.groupKey); slices.ContainsFunc(s.freedSince(s.since(q, g.blockedAt)), reach.mightUse) {
			for _, c := range g.classes {
				if c.blockedAt != s.clock && c.head() != nil {
					if open = true; next == nil || c.before(next) {
						next = c
					}
				}
			}
		}
		if !open {
			g.blockedAt = s.clock
		}
	}
	return next
}

func (p *pass) tryClass(c *class) {
	w := c.head()
	p.repelled, c.settling = false, false
	switch {
	case p.try(w, max(c.blockedAt, c.group.blockedAt)):
	case p.repelled && w.likeness != likeness(&w.Gang, true):
		// Its own labels kept it out, which says nothing of the rest of its class.
		p.leave(w)
		w.likeness = likeness(&w.Gang, true)
		p.enter(w)
	default:
		c.blockedAt = p.clock
	}
}

// tryOwners tries the gangs that have firm earmarks, or the others, and reports whether it changed anything.
func (p *pass) tryOwners(firm bool) bool {
	for _, q := range p.queues {
		for _, e := range q.earmarks {
			if failedAt := e.triedAt; e.firm == firm && failedAt != p.clock {
				if e.triedAt = p.clock; p.try(e.owner, failedAt) || p.review(e) {
					return true
				}
			}
		}
	}
	return false
}

// try looks for room that exists, then for room that a pool can add, then for victims. It reports whether it changed anything.
func (p *pass) try(w *waiter, failedAt uint64) bool {
	c := w.class
	reach := p.reachOf(c.queue, c.group.groupKey)
	reach.owner = w.earmark != nil
	members := p.reachable[:0]
	for _, m := range p.freedSince(p.since(c.queue, failedAt)) {
		if reach.mightUse(m) {
			members = append(members, m)
		}
	}
	if p.reachable = members; len(members) == 0 {
		return false
	}
	t := p.choose(w, members, reach)
	if t == nil {
		t = p.grow(w, members)
	}
	switch {
	case t == nil:
		return !p.gentle && (w.earmark == nil || !w.earmark.firm) && p.preempt(w, members, reach)
	case p.mustWait(c, t):
		// It is worth the moment's wait: a worse plan could cost a large gang its whole nodes.
		if p.awaitBinds(t); !c.settling {
			c.settling, p.settling = true, append(p.settling, c)
		}
		return false
	case w.earmark == nil && p.protect(w, t):
	case p.passesOver(w):
		return false
	case w.earmark == nil:
		p.place(w, t)
	default:
		p.place(w, t)
		p.handOn(w, t)
	}
	return true
}

func (p *pass) place(w *waiter, t *trial) {
	c, m := w.class, t.member
	grant := sealiftv1alpha1.Grant{Queue: c.queue.name, Priority: c.priority, Since: metav1.NewTime(p.now), MaxRuntime: w.Needs.MaxRuntime}
	if grant.Reclaimed = w.earmark != nil && w.earmark.reclaimed; t.topology != nodeName {
		grant.Domain = t.domain
	}
	for _, e := range t.lifted {
		if p.visits(w, e, t.guaranteed) && e.member == m {
			grant.GuestOf = append(grant.GuestOf, e.owner.Job)
		}
	}
	plan := make(sealiftv1alpha1.Plan, len(t.sets))
	for i, shares := range t.plan {
		if plan[i] = t.describe(shares, &grant); t.tailored {
			grant.Requests = append(grant.Requests, p.dims.list(t.sets[i].request))
		}
	}
	p.dequeue(w.ID)
	p.hold(&w.Gang, c.demand, m, plan, grant)
	p.decisions = append(p.decisions, Decision{Gang: w.ID, Member: m.Name, Plan: plan, Grant: grant})
	// Its queue's other gangs may have become fair game.
	if q := c.queue; q.guarantees && q.borrows(p.tenants[w.ID].charges, nil) {
		p.clock++
		p.borrowedAt = p.clock
	}
}

// describe gives one pod set's plan in the form that is stored.
func (t *trial) describe(shares []share, grant *sealiftv1alpha1.Grant) []sealiftv1alpha1.NodeShare {
	described := make([]sealiftv1alpha1.NodeShare, 0, len(shares))
	for _, share := range shares {
		n := share.node
		if pool := t.member.poolShaped(n.shape); pool != nil {
			if len(described) == 0 {
				described = append(described, sealiftv1alpha1.NodeShare{Pool: pool.Name, Labels: pool.Labels})
			}
			described[0].Pods += share.pods
			grant.GrowthTimeout.Duration = cmp.Or(pool.Timeout.Duration, defaultGrowthTimeout)
			continue
		}
		next := sealiftv1alpha1.NodeShare{Node: n.name, Pods: share.pods, Labels: t.queue.quotaOf(n.has).selector}
		if len(shares) > sealiftv1alpha1.NamedNodes && t.member.hostnames[n.hostname] == 1 {
			next.Hostname = n.hostname
		}
		described = append(described, next)
	}
	return described
}
