package scheduler

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// compared is how many members that fit are compared by cost. They are tried in the order of an estimate of it.
const compared = 2

// reach is what a group's gangs could get at. Its checks count only devices, take no
// time, and never pass over a member that would do.
type reach struct {
	groupKey

	s     *Scheduler
	queue *queue
	// owed says that the queue has some guarantee unused, and outranks that it has gangs of a lower priority.
	owed, outranks bool
	owner          bool
}

func (s *Scheduler) reachOf(q *queue, key groupKey) reach {
	return reach{groupKey: key, s: s, queue: q, owed: s.fairnessOf(q).owed, outranks: slices.ContainsFunc(q.stakes, func(st stake) bool { return st.priority < key.priority })}
}

func (r reach) mightUse(m *member) bool {
	return m.usable() && (r.mightFit(m) || r.mightLift(m) || len(m.pools) > 0 || r.mightPreempt(m))
}

func (r reach) mightFit(m *member) bool {
	return m.free >= r.total && (r.each == 0 || m.slots(r.each) >= r.pods)
}

func (r reach) mightLift(m *member) bool {
	return m.spare >= r.total && len(m.earmarks) > 0 && (r.owner || r.owed || r.timed || r.queue.spec.Backfill ||
		slices.ContainsFunc(r.queue.earmarks, func(e *earmark) bool { return e.owner.class.priority < r.priority }))
}

func (r reach) mightPreempt(m *member) bool {
	if r.owner && m.guests > 0 {
		return true
	}
	if (!r.owed && !r.outranks) || r.queue.spec.NeverPreempts {
		return false
	}
	devices, some := m.spare, len(m.leaving) > 0
	for _, t := range m.leaving {
		devices += t.devices
	}
	for _, st := range m.stakes {
		if (st.queue == r.queue && st.priority < r.priority) || (st.queue != r.queue && r.owed && r.s.mayBorrow(st.queue)) {
			devices, some = devices+st.devices, true
		}
	}
	// Its victims may be there only for their quota.
	return some && (devices >= r.total || r.queue.limited)
}

func (s *Scheduler) mayBorrow(q *queue) bool { return !q.guarantees || s.fairnessOf(q).share > 0 }

// choose finds the best plan in room that exists: within the guarantee before borrowing, in free
// room before held room, and off the avoided nodes before on them.
func (s *Scheduler) choose(w *waiter, members []*member, r reach) *trial {
	c := w.class
	for _, guaranteed := range s.modes(c, r) {
		base := terms{gang: &w.Gang, queue: c.queue, guaranteed: guaranteed}
		if w.earmark != nil {
			base.lifted = []*earmark{w.earmark}
		}
		for _, lifting := range []bool{false, true} {
			if len(s.suspects)+len(w.Needs.Avoided) > 0 {
				if t := s.cheapest(w, members, r, base, lifting, true); t != nil {
					return t
				}
			}
			if t := s.cheapest(w, members, r, base, lifting, false); t != nil {
				return t
			}
		}
	}
	return nil
}

var guaranteedOrNot = []bool{true, false}

// modes lists the values of terms.guaranteed that are worth a try.
func (*Scheduler) modes(c *class, r reach) []bool {
	if r.owed && c.queue.covers(c.total) {
		return guaranteedOrNot
	}
	return guaranteedOrNot[1:]
}

type estimate struct {
	member *member
	cost   cost
}

func (s *Scheduler) cheapest(w *waiter, members []*member, r reach, base terms, lifting, avoiding bool) *trial {
	if !lifting && !base.affords(w.class.total) {
		return nil
	}
	estimates := s.estimates[:0]
	for _, m := range members {
		if r.mightFit(m) || ((lifting || r.owner) && r.mightLift(m)) {
			estimates = append(estimates, estimate{m, m.estimate(r.size)})
		}
	}
	s.estimates = estimates

	var best *trial
	for found := 0; found < compared && len(estimates) > 0; {
		at := 0
		for i, e := range estimates {
			if e.cost.less(estimates[at].cost) || (e.cost == estimates[at].cost && e.member.Name < estimates[at].member.Name) {
				at = i
			}
		}
		m, terms := estimates[at].member, base
		if best != nil && !estimates[at].cost.less(best.cost) {
			break
		}
		estimates[at], estimates = estimates[len(estimates)-1], estimates[:len(estimates)-1]

		if lifting {
			if terms.lifted = s.liftable(w, m, base.guaranteed); len(terms.lifted) == len(base.lifted) || !terms.affords(w.class.total) {
				continue
			}
		}
		if avoiding {
			terms.avoided = s.avoided(w, m)
		}
		if t := s.goRound(s.attempt(w.class, m, terms)); t.fits() {
			if found++; best == nil || t.cost.less(best.cost) {
				best = t
			}
		}
	}
	return best
}

// attempt is fit, after all that a member could have against a gang. It is nil if there is something.
func (s *Scheduler) attempt(c *class, m *member, terms terms) *trial {
	if terms.pooled == nil && c.ruledOut(m) {
		return nil
	}
	l, verdict := s.admit(c, m)
	if verdict.Obstacle != ObstacleNone && (terms.view == viewNow || verdict.Obstacle != ObstacleResourceQuota || verdict.Never) {
		return nil
	}
	return s.fit(l, m, terms)
}

// ruledOut does not judge a gang that a RuntimeClass may give more tolerations.
func (d *demand) ruledOut(m *member) bool {
	return slices.ContainsFunc(d.sets, func(set *podSet) bool {
		return set.count > 0 && set.outline.RuntimeClassName == nil && set.rules.ruleOut(m)
	})
}

func (s *Scheduler) avoided(w *waiter, m *member) sets.Set[string] {
	avoided := s.suspects[m.Name]
	for _, ref := range w.Needs.Avoided {
		if ref.Member == m.Name {
			avoided = avoided.Union(sets.New(ref.Node))
		}
	}
	return avoided
}

// cost is what a plan does to a member's room. Packing keeps whole nodes free for the pods that need a whole node.
type cost struct {
	stalled     bool  // it would wait for a contender that has stalled
	rented      bool  // the member would otherwise shrink
	stranded    int64 // nodes with devices that get pods without
	opened      int64 // devices on the whole nodes that it breaks into
	largest     int64 // devices on the largest of those nodes
	leftDevices int64 // room left on the nodes that it uses
	leftCPU     int64
}

func (c *cost) add(devices int64, from tierKey, strands bool, leftDevices, leftCPU int64) {
	if strands && from.devices {
		c.stranded++
	}
	if from.whole {
		c.opened, c.largest = c.opened+devices, max(c.largest, devices)
	}
	c.leftDevices += leftDevices
	c.leftCPU += leftCPU
}

func (c cost) less(other cost) bool {
	switch {
	case c.stalled != other.stalled:
		return other.stalled
	case c.rented != other.rented:
		return other.rented
	case c.stranded != other.stranded:
		return c.stranded < other.stranded
	case c.opened != other.opened:
		return c.opened < other.opened
	case c.largest != other.largest:
		return c.largest < other.largest
	}
	return cmp.Or(cmp.Compare(c.leftDevices, other.leftDevices), cmp.Compare(c.leftCPU, other.leftCPU)) < 0
}

// estimate is the cost of a gang's largest pods if only devices counted.
func (m *member) estimate(s size) cost {
	c, left := cost{rented: m.OnDemand}, s.pods
	for _, t := range m.tiers {
		if len(t.nodes) == 0 || t.free < s.each {
			continue
		}
		if s.each == 0 {
			c.add(t.free, t.tierKey, true, t.free, 0)
			break
		}
		pods := min(t.free/s.each*int64(len(t.nodes)), left)
		nodes := (pods + t.free/s.each - 1) / (t.free / s.each)
		if c.leftDevices += nodes*t.free - pods*s.each; t.whole {
			c.opened, c.largest = c.opened+nodes*t.free, t.free
		}
		if left -= pods; left == 0 {
			break
		}
	}
	return c
}
