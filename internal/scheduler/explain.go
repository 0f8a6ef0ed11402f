package scheduler

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
)

// Explanation is each member's answer to a gang. It is data; words.go puts it into words.
type Explanation struct {
	Sets      []workv1alpha2.Component
	Queue     string
	Priority  int32
	Hindrance Hindrance
	// Missing says which dependencies keep it off every member.
	Missing  string
	Verdicts []Verdict
	// Place is the gang's place in its queue, from 1.
	Place int
	// Member is where it would go now, if anywhere, and Victims how many gangs it would first evict.
	Member  string
	Victims int
	// Leaving counts the evicted gangs that it waits for.
	Leaving int
	// Provisions says that its queue may get nodes for it.
	Provisions bool
}

// Verdict is one member's answer.
type Verdict struct {
	Member   string
	Obstacle Obstacle
	// Detail names what an obstacle other than ObstacleRoom is about.
	Detail string
	// Fits of the gang's Pods have room now; -1 if the nodes were not considered.
	Fits, Pods int32
	// Never says that the gang would not fit if the member were idle.
	Never bool
	// Shortfall is set for ObstacleRoom and ObstacleQuota.
	Shortfall Shortfall
	// HeldFor is the gang that the room is held for, with ObstacleHeld.
	HeldFor *Gang
	// Behind says that HeldFor is ahead of the gang in their queue.
	Behind bool
	// Holding says that room on this member is held for the gang itself.
	Holding bool
}

// Obstacle is what keeps a gang from a member.
type Obstacle int

// The obstacles.
const (
	ObstacleNone Obstacle = iota
	ObstacleUnavailable
	ObstacleNotListed
	ObstacleNotSelected
	ObstacleWorkspace
	ObstacleKindNotServed
	ObstacleKindNotAllowed
	ObstacleNamespace
	ObstacleBarred
	ObstaclePolicy
	ObstacleResourceQuota
	ObstacleRoom
	ObstacleQuota
	ObstacleHeld
	// ObstacleSettling passes once the pods of gangs that were just placed are bound, and ObstacleGrowth once a pool has grown.
	ObstacleSettling
	ObstacleGrowth
)

// Shortfall describes the room for the first pod set that lacks some. If the
// verdict is Never, it describes the idle member. For a quota, Total is its limit.
type Shortfall struct {
	// Pods is the size of the set.
	Pods int32
	// Nodes is how many nodes the set may use. Excluded counts the others.
	Nodes    int
	Excluded map[Exclusion]int
	// Resource is the scarcest one, of which each pod needs Each and the set Needed.
	Resource     corev1.ResourceName
	Each, Needed resource.Quantity
	// Free and Total are summed over those nodes, and Largest is the most that one has free.
	Free, Total, Largest resource.Quantity
	// Enough counts the nodes with at least Each free, and Holds the pods that this resource has room for.
	Enough int
	Holds  int64
	// Topology is the label that keeps the gang together, if it has one.
	Topology string
	// Apart says that the pods have host ports or anti-affinity.
	Apart bool
	// Selector is that of the quota.
	Selector map[string]string
}

// Explain says what would become of a gang now, whether or not it is in line. It decides nothing.
func (s *Scheduler) Explain(gang Gang, now time.Time) Explanation {
	s.refresh()
	s.now = now
	w := s.asWaiter(gang)
	c := w.class
	e := Explanation{Sets: c.asked, Priority: c.priority, Hindrance: c.hindrance, Missing: s.missing(c.demand)}
	if c.queue == nil {
		return e
	}
	if w.user == nil {
		w.user = &user{}
		if known := c.queue.users[gang.Needs.User]; known != nil {
			w.user = known
		}
	}
	e.Queue, e.Place, e.Provisions = c.queue.name, c.queue.placeOf(w), c.queue.spec.Provisioning != nil
	for _, m := range s.members {
		if m.joined {
			e.Verdicts = append(e.Verdicts, s.verdict(w, m))
		}
	}
	switch {
	case c.hindrance.Sort != notHindered:
	case w.earmark != nil && w.earmark.firm && !c.settling:
		e.Leaving = max(len(w.earmark.member.leaving), 1)
	case s.waiting[gang.ID] == nil:
		e.Member, e.Victims = s.foresee(w)
	}
	return e
}

// asWaiter gives a gang's place in line, or else one that is in no line.
func (s *Scheduler) asWaiter(gang Gang) *waiter {
	w := s.waiting[gang.ID]
	if w == nil {
		w = &waiter{Gang: gang}
		w.class = &class{classKey: s.keyOf(w), demand: s.compile(&w.Gang)}
	}
	return w
}

func (s *Scheduler) foresee(w *waiter) (string, int) {
	r := s.reachOf(w.class.queue, groupKey{w.class.size, w.class.priority, w.class.maxRuntime > 0})
	members := slices.DeleteFunc(slices.Clone(s.members), func(m *member) bool { return !r.mightUse(m) })
	t := s.choose(w, members, r)
	if t == nil {
		t = s.grow(w, members)
	}
	if t != nil {
		// It might wait long for others' binds, or placing it might first make room be held for a gang that is ahead of it.
		if t.cost.stalled || (len(t.lifted) == 0 && s.overtaken(w.class.queue, w, t) != nil) {
			return "", 0
		}
		return t.member.Name, 0
	}
	if e := s.planEviction(w, members, r); e != nil {
		return e.trial.member.Name, len(e.victims)
	}
	return "", 0
}

// verdict takes away one limit after another, until the gang fits. The last one is the reason.
func (s *Scheduler) verdict(w *waiter, m *member) Verdict {
	c := w.class
	l, v := s.admit(c, m)
	if v.Obstacle != ObstacleNone {
		return v
	}
	entitled := terms{gang: &w.Gang, queue: c.queue, lifted: s.liftable(w, m, false)}
	unheld := terms{gang: &w.Gang, queue: c.queue, lifted: slices.Concat(m.earmarks, slices.DeleteFunc(slices.Clone(c.queue.earmarks), func(e *earmark) bool { return e.member == m }))}
	idle := terms{gang: &w.Gang, queue: c.queue, view: viewIdle}
	v.Fits, v.Holding = c.pods, w.earmark != nil && w.earmark.member == m
	if t := s.goRound(s.fit(l, m, entitled)); t.fits() {
		if s.mustWait(c, t) {
			v.Obstacle = ObstacleSettling
		}
		return v
	}
	if t := s.growOn(c, m, entitled); t != nil {
		v.Obstacle = ObstacleGrowth
		return v
	}
	if s.fit(l, m, unheld).fits() {
		holder := s.inTheWay(l, m, entitled, unheld.lifted).owner
		v.Obstacle, v.HeldFor, v.Behind = ObstacleHeld, new(holder.Gang), holder.class.queue == c.queue && inLine(holder, w) < 0
		return v
	}

	limited := unheld
	if v.Never = !s.fit(l, m, idle).fits() && s.growOn(c, m, idle) == nil; v.Never {
		limited = idle
	}
	unheld.queue = nil
	v.Fits = min(s.fit(l, m, unheld).placed, c.pods)
	unlimited := limited
	unlimited.queue = nil
	t := s.fit(l, m, unlimited)
	if grown := s.growOn(c, m, unlimited); !t.fits() && grown != nil {
		t = grown
	}
	if t.fits() {
		v.Obstacle, v.Detail, v.Shortfall = ObstacleQuota, c.queue.name, s.quotaShortfall(t, limited)
	} else {
		v.Obstacle, v.Shortfall = ObstacleRoom, t.shortfall()
	}
	return v
}

// inTheWay lifts one earmark after another, and gives the one that lets a gang fit. With all of them lifted, it must.
func (s *Scheduler) inTheWay(l *layout, m *member, terms terms, held []*earmark) *earmark {
	last := len(held) - 1
	for _, e := range held[:last] {
		if slices.Contains(terms.lifted, e) {
			continue
		}
		if terms.lifted = append(slices.Clip(terms.lifted), e); s.fit(l, m, terms).fits() {
			return e
		}
	}
	return held[last]
}
