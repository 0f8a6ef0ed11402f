package scheduler

import (
	"slices"
	"time"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// A member's scheduler knows nothing of reservations. It fills each of a pod set's planned nodes but the last as far
// as it can, and whatever ends there meanwhile lets it go further. So two sets must not both await binds on
// a node where either could spill over its plan. The one that was placed first is a contender for that node.

const (
	// settling is how long pods that were just sent are waited for. After that they have stalled, and other nodes are sought.
	settling = 5 * time.Second
	// longestContest ends the wait where there are none, since some of a gang's pods may be made much later.
	longestContest = time.Minute
)

// contendersFor lists those that some pods of a set would meet on a node. more says that the set has others for later nodes.
func (t *trial) contendersFor(n *node, set *podSet, pods int32, more bool) []*heldSet {
	if t.view != viewNow {
		return nil
	}
	found := slices.Clone(t.s.heldUp[n])
	spills := more && n.couldHoldMore(set.request, set.traitsOf(t.gang), pods)
	for _, o := range n.occupants {
		other := o.tenant.setOf(o)
		if other == nil || !t.s.contends(other) || !t.sees(o) || slices.Contains(found, other) {
			continue
		}
		// A service's pods keep to no plan; crowded looks after those.
		if (spills && o.reserved) || (o.tenant.service == nil && other.spillsOn(n)) {
			found = append(found, other)
		}
	}
	return found
}

// spillsOn reports whether a pod that is planned for another node, and is still awaited, could go to this one.
func (set *heldSet) spillsOn(n *node) bool {
	at := slices.IndexFunc(set.plan, func(share sealiftv1alpha1.NodeShare) bool { return share.Node == n.name })
	return at >= 0 && at < len(set.plan)-1 && set.awaited > set.reservations[at].count && n.couldHoldMore(set.request, set.traits, set.plan[at].Pods)
}

// couldHoldMore reports whether the node, if it were empty, would take more than so many pods of one sort.
func (n *node) couldHoldMore(request vector, traits *traits, pods int32) bool {
	return n.shape.allocatable.holds(request) > int64(pods) && !traits.keepsApart()
}

func (s *Scheduler) contends(set *heldSet) bool {
	return set.awaited > 0 && s.now.Before(set.since.Add(longestContest))
}

func (s *Scheduler) stalled(set *heldSet) bool { return !s.now.Before(set.since.Add(settling)) }

// goRound replaces a plan that meets a stalled contender with one on the same member that meets none, if there is one.
func (s *Scheduler) goRound(t *trial) *trial {
	if !t.fits() || !t.cost.stalled {
		return t
	}
	terms := t.terms
	terms.wary = true
	if round := s.fit(t.layout, t.member, terms); round.fits() {
		return round
	}
	return t
}

// mustWait reports whether a plan has to wait for others' pods to be bound.
func (s *Scheduler) mustWait(c *class, t *trial) bool {
	return len(t.contenders) > 0 || s.crowded(c, t.member)
}

// awaitBinds brings another try once a plan's contenders are bound, stall or cease to contend. Whoever else
// wants its nodes meets the same contenders meanwhile, and so neither takes its room nor makes it wait again.
func (s *Scheduler) awaitBinds(t *trial) {
	t.member.awaitsBinds = true
	for _, set := range t.contenders {
		if s.stalled(set) {
			s.wakeBy(set.since.Add(longestContest))
		} else {
			s.wakeBy(set.since.Add(settling))
		}
	}
	for _, share := range slices.Concat(t.plan...) {
		s.heldUp[share.node] = t.contenders
	}
}

// reopenSettling forgets who waits for binds after any change, so that they are tried afresh and in turn.
// A try of only the members that have changed would overlook the room that they wait for, and might evict others.
func (s *Scheduler) reopenSettling() {
	if s.settlingAt == s.clock {
		return
	}
	for _, c := range s.settling {
		c.settling = false
		c.reopenWithOwners()
	}
	clear(s.heldUp)
	s.settling, s.settlingAt = nil, s.clock
}
