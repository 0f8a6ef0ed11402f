package scheduler

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"k8s.io/apimachinery/pkg/util/sets"
)

// view is the state of a member that a trial assumes.
type view int

const (
	viewNow view = iota
	// viewVacated is once every gang that can end has. Others' pods and earmarks stay.
	viewVacated
	// viewIdle has every node empty, ready and not cordoned, and the queue holding nothing.
	viewIdle
)

// terms are what a trial may assume.
type terms struct {
	gang  *Gang
	queue *queue // nil for no quotas
	view  view
	// guaranteed keeps the gang within its queue's guarantee.
	guaranteed bool
	// gone and lifted are taken to be absent. The nodes that they free are used first.
	gone   []*tenant
	lifted []*earmark
	// avoided nodes are left out.
	avoided sets.Set[string]
	// wary also leaves out the nodes where a contender has stalled.
	wary bool
	// pooled stands in for the member's nodes, for the pod sets that suit it.
	pooled []*node
	// only, if set, is all the nodes that there are.
	only []*node
}

// trial fits one gang onto one member. It works in scratch fields of the nodes
// that it touches, so trying changes nothing. Only the latest trial's scratch is valid.
type trial struct {
	terms
	*layout

	s      *Scheduler
	member *member
	stamp  uint64
	// within, if set, is the only nodes to use.
	within   []*node
	credited []*node
	budgets  []vector // by quota; nil for no limit

	plan   [][]share
	domain string
	cost   cost
	// placed counts pods, and short is the first set that lacked room.
	placed int32
	short  *podSet
	// contenders must be bound before the plan is safe.
	contenders []*heldSet
	// charged says that the plan is in the ledger already.
	charged bool
}

type share struct {
	node *node
	pods int32
}

func (t *trial) fits() bool { return t != nil && t.short == nil }

// fit is exact for a gang of one pod shape. It returns the trial that got furthest.
func (s *Scheduler) fit(l *layout, m *member, terms terms) *trial {
	base := trial{terms: terms, layout: l, s: s, member: m, within: terms.only, cost: cost{rented: m.OnDemand}}
	if l.topology == "" {
		return base.pack()
	}
	return base.packByDomain()
}

// pack places the largest pods first and, failing that, lets the set that lacked room go first.
func (t trial) pack() *trial {
	var best *trial
	for order, tries := t.order, max(len(t.order), 1); tries > 0; tries-- {
		next := t
		next.begin()
		for _, set := range order {
			next.place(set)
		}
		if best == nil || next.placed > best.placed || next.fits() {
			best = &next
		}
		at := slices.Index(order, next.short)
		if at <= 0 {
			return best // It fits, or one set does not fit even alone.
		}
		order = slices.Insert(slices.Delete(slices.Clone(order), at, at+1), 0, next.short)
	}
	return cmp.Or(t.search(), best)
}

func (t *trial) begin() {
	t.s.stamp++
	t.stamp, t.plan, t.credited = t.s.stamp, make([][]share, len(t.sets)), nil
	credit := func(occupants []*occupant) {
		for _, o := range occupants {
			if !t.sees(o) {
				continue
			}
			n := t.touch(o.node)
			if o.absentIn, n.room = t.stamp, n.room.add(o.request, int64(o.count)); !n.credited && n.tier != nil {
				n.credited, t.credited = true, append(t.credited, n)
			}
		}
	}
	for _, e := range t.lifted {
		if e.member == t.member {
			credit(e.occupants)
		}
	}
	for _, gone := range t.gone {
		if gone.member == t.member {
			t.s.scratch = gone.occupants(t.s.scratch[:0])
			credit(t.s.scratch)
		}
	}
	t.budgets = t.terms.budgets(len(t.s.dims.names))
}

// sees reports whether an occupant is there in this trial.
func (t *trial) sees(o *occupant) bool {
	ends := o.tenant != nil && (o.tenant.leaving || (o.tenant.held() && !o.tenant.endless))
	return o.absentIn != t.stamp && t.view != viewIdle && (t.view == viewNow || !ends)
}

func (t *trial) touch(n *node) *node {
	if n.stamp == t.stamp {
		return n
	}
	n.stamp, n.credited, n.room = t.stamp, false, append(n.room[:0], n.free...)
	if t.view != viewNow {
		for _, o := range n.occupants {
			if !t.sees(o) {
				n.room = n.room.add(o.request, int64(o.count))
			}
		}
	}
	return n
}

func (t *trial) room(n *node) vector {
	if n.stamp != t.stamp && t.view == viewNow {
		return n.free
	}
	return t.touch(n).room
}

// candidates yields the nodes that might have room for a pod, best first.
func (t *trial) candidates(set *podSet) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		listed, more := t.credited, false
		switch {
		case t.within != nil:
			listed = t.within
		case len(t.pooled) > 0 && set.rules.excludes(t.pooled[0]).Cause == causeNone:
			listed = t.pooled
		case t.view == viewIdle:
			listed = t.member.allNodes()
		default:
			more = true
		}
		for _, n := range listed {
			if !yield(n) {
				return
			}
		}
		if more {
			t.walkTiers(set, yield)
		}
	}
}

func (t *trial) walkTiers(set *podSet, yield func(*node) bool) {
	for i := range t.member.tiers {
		tier, from := t.member.tiers[i], 0
		switch {
		case t.view == viewVacated:
			// The emptiest nodes will be free soonest.
			if tier = t.member.tiers[len(t.member.tiers)-1-i]; set.devices > 0 && !tier.devices {
				continue
			}
		case tier.free < set.devices:
			continue
		default:
			from = sort.Search(len(tier.nodes), func(i int) bool {
				return tier.nodes[i].free[dimCPU] >= set.request.at(dimCPU) || set.request.at(dimCPU) == 0
			})
		}
		for _, n := range tier.nodes[from:] {
			if (n.stamp != t.stamp || !n.credited) && !yield(n) {
				return
			}
		}
	}
}

// excludes says why a node will not do, whatever its room.
func (t *trial) excludes(set *podSet, n *node, nb *neighbours) Exclusion {
	excluded := set.rules.excludes(n)
	switch {
	case t.view == viewIdle && excluded.Cause >= CauseNotReady:
		excluded = Exclusion{}
	case excluded.Cause != causeNone:
		return excluded
	}
	switch {
	case nb.close(n):
		return Exclusion{Cause: CauseNeighbour}
	case len(t.member.growing) > 0 && t.view != viewIdle && !n.shape.pooled && t.member.isGrowing(n):
		return Exclusion{Cause: CauseGrowing}
	}
	return excluded
}

// holds is how many more pods of a set a node can take.
func (t *trial) holds(set *podSet, n *node, nb *neighbours) int32 {
	// Working out a node's room in another view costs more than checking the rules.
	if t.view != viewNow && (n.shape.allocatable.holds(set.request) == 0 || t.excludes(set, n, nb).Cause != causeNone) {
		return 0
	}
	pods := t.room(n).holds(set.request)
	if pods == 0 || t.avoided.Has(n.name) || t.excludes(set, n, nb).Cause != causeNone {
		return 0
	}
	if budget := t.budget(n); budget != nil {
		pods = min(pods, budget.holds(set.request))
	}
	return int32(pods)
}

// place fills the best nodes one after the other.
func (t *trial) place(set *podSet) {
	left, nb := set.count, t.neighbours(set)
	if left == 0 {
		return
	}
	for n := range t.candidates(set) {
		pods := min(t.holds(set, n, nb), left)
		if pods == 0 {
			continue
		}
		contenders := t.contendersFor(n, set, pods, pods < left)
		if t.wary && slices.ContainsFunc(contenders, t.s.stalled) {
			continue
		}
		if nb != nil && nb.add(n, nb.own) {
			pods = 1
		}
		left -= pods
		if t.take(set, n, pods, contenders); left == 0 {
			return
		}
	}
	t.short = cmp.Or(t.short, set)
}

func (t *trial) take(set *podSet, n *node, pods int32, contenders []*heldSet) {
	before := t.s.dims.tierOf(n.shape, t.touch(n).room)
	t.spend(set, n, pods)
	t.plan[set.index] = append(t.plan[set.index], share{n, pods})
	t.cost.add(n.shape.devices, before, set.devices == 0, t.s.dims.deviceCount(n.room), n.room.at(dimCPU))
	for _, other := range contenders {
		if !slices.Contains(t.contenders, other) {
			t.contenders, t.cost.stalled = append(t.contenders, other), t.cost.stalled || t.s.stalled(other)
		}
	}
}

func (t *trial) spend(set *podSet, n *node, pods int32) {
	t.placed += pods
	t.touch(n).room = n.room.add(set.request, -int64(pods))
	if budget := t.budget(n); budget != nil {
		budget.add(set.request, -int64(pods))
	}
}

func (t *trial) budget(n *node) vector {
	if t.budgets == nil {
		return nil
	}
	return t.budgets[t.queue.quotaOf(n.has).index]
}
