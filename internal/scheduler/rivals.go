package scheduler

import (
	"slices"
	"time"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// A member's scheduler knows nothing of reservations. It fills each of a pod set's planned nodes but the last as far
// as it can, and whatever ends there meanwhile lets it go further. So two gangs must not both wait for binds
// on a node where either could spill over its plan. The one that was placed first is the other's rival.

const (
	// settling is how long pods that were just sent are simply waited for. After that they have stalled.
	settling = 5 * time.Second
	// longestRivalry bounds the wait for a rival, since some of its pods may be made much later.
	longestRivalry = 2 * time.Minute
)

// rivalsOn lists the rivals to some pods of a set on a node. more says that others of the set would go there if they could.
func (t *trial) rivalsOn(n *node, set *podSet, pods int32, more bool) (rivals []*tenant) {
	if t.view != viewNow {
		return nil
	}
	spills := more && n.shape.allocatable.holds(set.request) > int64(pods)
	for _, o := range n.occupants {
		other := o.tenant.setOf(o)
		if other == nil || other.awaited == 0 || !t.sees(o) || !t.s.now.Before(o.tenant.grant.Since.Add(longestRivalry)) {
			continue
		}
		// A service's pods keep to no plan; crowded looks after those.
		if (spills && o.reserved) || (o.tenant.service == nil && other.spillsOn(n)) {
			rivals = append(rivals, o.tenant)
		}
	}
	return rivals
}

// spillsOn reports whether a pod that is planned for another node, and is still awaited, could go to this one.
func (set *heldSet) spillsOn(n *node) bool {
	at := slices.IndexFunc(set.plan, func(share sealiftv1alpha1.NodeShare) bool { return share.Node == n.name })
	if at < 0 || at == len(set.plan)-1 || set.awaited <= set.reservations[at].count {
		return false
	}
	alone := false
	if set.traits != nil {
		set.traits.clashes(set.traits, func(string) { alone = true })
	}
	return !alone && n.shape.allocatable.holds(set.request) > int64(set.plan[at].Pods)
}

func (s *Scheduler) stalled(rival *tenant) bool {
	return !s.now.Before(rival.grant.Since.Add(settling))
}

// mustSettle reports whether a plan that fits has to wait for others' pods. It is tried again when they are bound, stall or cease to count.
func (s *Scheduler) mustSettle(c *class, t *trial) bool {
	for _, rival := range t.rivals {
		wait := settling
		if s.stalled(rival) {
			wait = longestRivalry
		}
		s.wakeBy(rival.grant.Since.Add(wait))
	}
	waits := len(t.rivals) > 0 || s.crowded(c, t.member)
	t.member.awaitsBinds = t.member.awaitsBinds || waits
	return waits
}
