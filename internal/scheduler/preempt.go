package scheduler

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// preemptionsCompared is how many members that could make room are compared. Those with the least important gangs are tried first.
const preemptionsCompared = 4

// Grounds are why one gang may evict another. Earlier ones are used first.
type Grounds int

// The grounds.
const (
	// GroundsGuest is that the victim uses room which was held for the gang.
	GroundsGuest Grounds = iota
	// GroundsReclaim is that the victim's queue has borrowed what the gang's is guaranteed.
	GroundsReclaim
	// GroundsPriority is that the victim has a lower priority in the same queue.
	GroundsPriority
)

type victim struct {
	*tenant

	grounds Grounds
}

// importance orders victims as far as policy does.
func importance(a, b victim) int {
	return cmp.Or(cmp.Compare(a.grounds, b.grounds), cmp.Compare(a.grant.Priority, b.grant.Priority))
}

// cheaper also prefers the smaller, and then the one that loses less work.
func cheaper(a, b victim) int {
	return cmp.Or(importance(a, b), cmp.Compare(a.devices, b.devices), b.grant.Since.Compare(a.grant.Since.Time), cmp.Compare(a.id, b.id))
}

// eviction is some victims, and the plan that is certain to fit once they have gone.
type eviction struct {
	victims []victim // cheapest first
	trial   *trial
}

// better prefers the less important victims, then fewer, then fewer devices, then less work lost.
func (e *eviction) better(other *eviction) bool {
	if other == nil || len(e.victims) == 0 || len(other.victims) == 0 {
		return other == nil || len(e.victims) < len(other.victims)
	}
	devices := func(victims []victim) (sum int64) {
		for _, v := range victims {
			sum += v.devices
		}
		return sum
	}
	mine, theirs := e.victims[len(e.victims)-1], other.victims[len(other.victims)-1]
	return cmp.Or(importance(mine, theirs), cmp.Compare(len(e.victims), len(other.victims)), cmp.Compare(devices(e.victims), devices(other.victims)), cheaper(mine, theirs)) < 0
}

// preempt evicts for a waiter, if that makes it fit, and holds the room for it.
func (p *pass) preempt(w *waiter, members []*member, r reach) bool {
	e := p.planEviction(w, members, r)
	if e == nil || (len(e.victims) == 0 && !p.mayMark(w)) || (len(e.victims) > 0 && p.passesOver(w)) {
		return false
	}
	p.mark(w, e.trial, true, true)
	for _, v := range e.victims {
		p.evict(v.tenant)
		w.earmark.reclaimed = w.earmark.reclaimed || v.grounds == GroundsReclaim || v.grant.Reclaimed
		p.decisions = append(p.decisions, Decision{Gang: v.id, Eviction: &sealiftv1alpha1.Eviction{For: w.Job, Message: evictionMessage(w, v)}})
	}
	w.earmark.awaited = slices.DeleteFunc(p.allLeaving(), func(t *tenant) bool { return t.member != e.trial.member && t.queue != w.class.queue })
	return true
}

func (s *Scheduler) planEviction(w *waiter, members []*member, r reach) *eviction {
	members = slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return !r.mightPreempt(m) })
	lowest := func(m *member) (priority int32) {
		priority = 1<<31 - 1
		for _, st := range m.stakes {
			priority = min(priority, st.priority)
		}
		return priority
	}
	slices.SortFunc(members, func(a, b *member) int {
		return cmp.Or(cmp.Compare(lowest(a), lowest(b)), cmp.Compare(b.spare, a.spare), cmp.Compare(a.Name, b.Name))
	})
	// Its own queue's victims may free enough of the guarantee.
	r.owed = r.owed || r.outranks
	var best *eviction
	for _, guaranteed := range s.modes(w.class, r) {
		found := 0
		for _, m := range members {
			if !s.worthALook(w.class, m, guaranteed) {
				continue
			}
			if e := s.evictionOn(w, m, guaranteed); e != nil {
				if e.better(best) {
					best = e
				}
				if found++; found == preemptionsCompared {
					break
				}
			}
		}
		// A queue that must evict its own gangs may lose fewer by going on borrowing.
		if best != nil && !slices.ContainsFunc(best.victims, func(v victim) bool { return v.grounds == GroundsPriority }) {
			break
		}
	}
	return best
}

// worthALook passes over a member, without a look at its tenants, if no victims there could help.
func (s *Scheduler) worthALook(c *class, m *member, guaranteed bool) bool {
	q := c.queue
	if c.ruledOut(m) && (guaranteed || !q.limited || terms{queue: q}.affords(c.total)) {
		return false
	}
	if !guaranteed {
		return true
	}
	// At best, every device of its queue's gangs there goes back to each guarantee. But a queue
	// that borrows more than the gang asks for does not give all that up, only to reclaim less.
	var freed int64
	for _, st := range m.stakes {
		if st.queue == q && (st.priority < c.priority || m.guests > 0) {
			freed += st.devices
		}
	}
	for dim, asked := range c.total {
		if q.guaranteedDimensions.at(dim) == 0 {
			continue
		}
		var room int64
		back := 2 * asked
		if slices.Contains(s.dims.devices, dim) {
			back = min(back, freed)
		}
		for _, quota := range q.quotas {
			room += max(quota.guarantee(dim)-quota.settled.at(dim)+back, 0)
		}
		if room < asked {
			return false
		}
	}
	return true
}

// evictionOn takes victims from one member. The gang is to run there too or, if only its queue's limit is in the way, wherever it has room.
func (s *Scheduler) evictionOn(w *waiter, m *member, guaranteed bool) *eviction {
	candidates, c := s.candidates(w, m, guaranteed), w.class
	if len(candidates)+len(m.leaving) == 0 {
		return nil
	}
	targets := []*member{m}
	if c.queue.limited && !guaranteed {
		if at := slices.IndexFunc(s.members, func(other *member) bool {
			return other != m && other.free >= c.size.total && s.attempt(c, other, terms{gang: &w.Gang}).fits()
		}); at >= 0 {
			targets = append(targets, s.members[at])
		}
	}
	leaving := s.allLeaving()
	for _, target := range targets {
		base := terms{gang: &w.Gang, queue: c.queue, guaranteed: guaranteed, lifted: s.outranked(w, target, guaranteed)}
		try := func(victims []victim) *trial {
			base.gone = append(base.gone[:0], leaving...)
			for _, v := range victims {
				base.gone = append(base.gone, v.tenant)
			}
			return s.attempt(c, target, base)
		}
		if t := try(nil); t.fits() {
			return &eviction{trial: t}
		}
		// A more important gang is touched only if all the less important ones would not do.
		for end := 1; end <= len(candidates); end++ {
			if end < len(candidates) && importance(candidates[end-1], candidates[end]) == 0 {
				continue
			}
			if t := try(candidates[:end]); t.fits() {
				if e := s.fewest(t.order[0], candidates[:end], try); e != nil {
					return e
				}
			}
		}
	}
	return nil
}

func (s *Scheduler) evict(t *tenant) {
	if t.held() && !t.leaving {
		t.count(-1)
		t.leaving, t.member.leaving = true, append(t.member.leaving, t)
		t.count(+1)
		s.freed(t.member)
		t.queue.giveBack(t.charges, s.clock)
	}
}

// Evicted says that a gang which holds room has been told to leave, for a job.
func (s *Scheduler) Evicted(id string, job types.UID) {
	if t := s.tenants[id]; t != nil && t.held() && !t.leaving {
		s.evict(t)
		// It is not emptied while a member is loading, so it keeps only the latest.
		s.owedRoom = append(s.owedRoom[max(len(s.owedRoom)-1000, 0):], job)
	}
}

// resumePreemptions lets the gangs that an earlier leader evicted for claim that room before anyone else can.
func (p *pass) resumePreemptions() {
	if len(p.owedRoom) == 0 {
		return
	}
	var owed []*waiter
	for _, w := range p.waiting {
		if w.class.group != nil && slices.Contains(p.owedRoom, w.Job) {
			owed = append(owed, w)
		}
	}
	slices.SortFunc(owed, byAge)
	// A member that is still loading is waited for.
	if !slices.ContainsFunc(p.members, func(m *member) bool { return len(m.leaving) > 0 && !m.usable() }) {
		p.owedRoom = nil
	}
	for _, w := range owed {
		if w.earmark == nil {
			p.try(w, 0)
		}
	}
}
