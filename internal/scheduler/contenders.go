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
	// settling is how long pods that were just sent are waited for. After that they have stalled, and their nodes are passed over.
	settling = 5 * time.Second
	// longestContest ends that too, since some of a gang's pods may be made much later.
	longestContest = 2 * time.Minute
)

// contendersFor lists those that some pods of a set would meet on a node. more says that the set has others for later nodes.
func (t *trial) contendersFor(n *node, set *podSet, pods int32, more bool) []*heldSet {
	if !t.wary {
		return nil
	}
	found := t.s.arriving(n.awaits)
	spills := more && n.couldHoldMore(set.request, set.traitsOf(t.gang), pods)
	for _, o := range n.occupants {
		other := o.tenant.setOf(o)
		if other == nil || other.awaited == 0 || !t.sees(o) || !t.s.now.Before(other.since.Add(longestContest)) || slices.Contains(found, other) {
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

// arriving picks the sets that are awaited, and have not stalled.
func (s *Scheduler) arriving(sets []*heldSet) []*heldSet {
	return slices.DeleteFunc(slices.Clone(sets), func(set *heldSet) bool { return set.awaited == 0 || s.stalled(set) })
}

func (s *Scheduler) stalled(set *heldSet) bool { return !s.now.Before(set.since.Add(settling)) }

// blockedBy reports whether any of some contenders has stalled.
func (t *trial) blockedBy(contenders []*heldSet) bool {
	blocked := slices.ContainsFunc(contenders, t.s.stalled)
	if blocked {
		t.s.retryAfter(t.member, contenders)
	}
	return blocked
}

// retryAfter brings another try once some sets are bound, stall or cease to contend.
func (s *Scheduler) retryAfter(m *member, contenders []*heldSet) {
	for _, set := range contenders {
		if m.awaitsBinds = true; s.stalled(set) {
			s.wakeBy(set.since.Add(longestContest))
		} else {
			s.wakeBy(set.since.Add(settling))
		}
	}
}

// settling is where it is noted that a waiter waits only for others' pods to be bound.
func (w *waiter) settling() *bool {
	if w.earmark != nil {
		return &w.earmark.settling
	}
	return &w.class.settling
}

// awaitBinds holds a plan back if others' pods must be bound first, and reports whether it did. Whoever
// else wants its nodes then waits for the same pods, and so neither takes its room nor makes it wait again.
func (s *Scheduler) awaitBinds(c *class, t *trial) bool {
	if len(t.contenders) == 0 && !s.crowded(c, t.member) {
		return false
	}
	t.member.awaitsBinds = true
	s.retryAfter(t.member, t.contenders)
	for _, share := range slices.Concat(t.plan...) {
		if n := share.node; len(s.arriving(n.awaits)) == 0 {
			n.awaits = t.contenders
		}
	}
	return true
}
