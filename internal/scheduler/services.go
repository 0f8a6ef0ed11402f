package scheduler

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
)

// Service is one replica of a propagated workload. Its pods are no gang: they are not
// steered, never preempt and are never preempted. They share the ledger and the queues.
type Service struct {
	// Gang has one pod set, and no ID.
	Gang

	// Selector finds its pods, unless they carry their share's ID.
	Selector *metav1.LabelSelector
}

// ServiceShare is a service's replicas on one member.
type ServiceShare struct {
	ID       string
	Member   string
	Replicas int32
}

// service is what a tenant that holds a ServiceShare remembers of it.
type service struct {
	Service
	ServiceShare

	likeness digest
	selector labels.Selector
}

// Serve holds room and quota for a share, whether or not they are free. Remove gives them back.
func (s *Scheduler) Serve(spec Service, share ServiceShare, grant sealiftv1alpha1.Grant) {
	sv := &service{Service: spec, ServiceShare: share, likeness: digestOf([]any{spec, share, grant.Queue}), selector: labels.Nothing()}
	if t := s.tenants[share.ID]; t != nil && t.service != nil && t.service.likeness == sv.likeness {
		return
	}
	if sv.Gang.ID = share.ID; spec.Selector != nil {
		sv.selector = selector(spec.Selector)
	}
	s.settle(sv, grant)
}

// settle plans a share anew: its pods where they are, and the rest where they would fit.
func (s *Scheduler) settle(sv *service, grant sealiftv1alpha1.Grant) {
	m, t := s.member(sv.Member), &tenant{id: sv.ID, member: s.member(sv.Member)}
	if old := s.tenants[t.id]; old != nil {
		t.pods = slices.Clone(old.pods)
		s.release(t.id)
	}
	if len(t.pods) == 0 {
		for _, o := range m.pods {
			if o.tenant == nil && sv.owns(o) {
				t.pods = append(t.pods, o)
			}
		}
	}
	bound := map[string]int32{}
	for _, o := range t.pods {
		o.tenant, o.set = t, 0
		bound[o.node.name]++
	}
	var known []sealiftv1alpha1.NodeShare
	for _, name := range slices.Sorted(maps.Keys(bound)) {
		known = append(known, sealiftv1alpha1.NodeShare{Node: name, Pods: bound[name]})
	}
	d := s.compile(&sv.Gang)
	plan, request := s.planReplicas(&sv.Gang, d, m, known, sv.Replicas)
	grant.Requests, s.tenants[t.id] = []corev1.ResourceList{s.dims.list(request)}, t
	s.hold(&sv.Gang, d, m, sealiftv1alpha1.Plan{plan}, grant)
	t.service, m.services[sv.Namespace] = sv, append(m.services[sv.Namespace], t)
	if t.queue.services++; t.devices > 0 && t.sets[0].unbound() > 0 {
		m.straying = append(m.straying, t)
	}
}

func (sv *service) owns(o *occupant) bool {
	return o.traits != nil && o.traits.namespace == sv.Namespace && sv.selector.Matches(o.traits.labels)
}

// serviceOf finds the share that a pod belongs to by its labels.
func (m *member) serviceOf(o *occupant) string {
	if o.traits != nil {
		for _, t := range m.services[o.traits.namespace] {
			if t.service.owns(o) {
				return t.id
			}
		}
	}
	return ""
}

// unserve makes a share's pods nobody's. They may well stay, so nothing must count on their room.
func (s *Scheduler) unserve(t *tenant) {
	m := t.member
	for _, o := range t.pods {
		o.tenant = nil
	}
	if m.services[t.namespace] = without(m.services[t.namespace], t); len(m.services[t.namespace]) == 0 {
		delete(m.services, t.namespace)
	}
	t.pods, m.straying = nil, without(m.straying, t)
	t.queue.services--
	delete(s.unplanned, t)
}

// replanServices makes plans, and so charges, follow where the members have put the pods.
func (s *Scheduler) replanServices() {
	for _, t := range slices.SortedFunc(maps.Keys(s.unplanned), func(a, b *tenant) int { return cmp.Compare(a.id, b.id) }) {
		s.settle(t.service, t.grant)
	}
}

// replicas is a service's pods, so many times, as a member would see them.
func (s *Scheduler) replicas(d *demand, m *member, count int32) *layout {
	l, problem := s.tailor(d, m)
	if problem != "" {
		l = &d.layout
	}
	set := *l.sets[0]
	set.count = count
	return &layout{sets: []*podSet{&set}, order: []*podSet{&set}}
}

// planReplicas keeps what it can of a known plan. Pods that fit nowhere get a share with no node, which only their queue is charged for.
func (s *Scheduler) planReplicas(gang *Gang, d *demand, m *member, known []sealiftv1alpha1.NodeShare, left int32) (plan []sealiftv1alpha1.NodeShare, request vector) {
	for _, share := range known {
		if share.Pods = min(share.Pods, left); share.Pods > 0 && share.Node != "" {
			plan, left = append(plan, share), left-share.Pods
		}
	}
	l := s.replicas(d, m, left)
	for _, share := range s.fit(l, m, terms{gang: gang}).plan[0] {
		at := slices.IndexFunc(plan, func(other sealiftv1alpha1.NodeShare) bool { return other.Node == share.node.name })
		if at < 0 {
			at, plan = len(plan), append(plan, sealiftv1alpha1.NodeShare{Node: share.node.name})
		}
		plan[at].Pods, left = plan[at].Pods+share.pods, left-share.pods
	}
	if left > 0 {
		plan = append(plan, sealiftv1alpha1.NodeShare{Pods: left, Labels: ptr.Deref(gang.Sets[0].ReplicaRequirements.NodeClaim, workv1alpha2.NodeClaim{}).NodeSelector})
	}
	return plan, l.sets[0].request
}

// FreeReplicas counts, node by node, how many more replicas a member has room for. If that is none, it says why.
func (s *Scheduler) FreeReplicas(spec Service, member string) (int32, string) {
	s.refresh()
	d, m := s.compile(&spec.Gang), s.member(member)
	if _, problem := s.tailor(d, m); problem != "" {
		return 0, problem
	}
	if t := s.fit(s.replicas(d, m, math.MaxInt32), m, terms{gang: &spec.Gang}); t.placed > 0 {
		return t.placed, ""
	}
	if t := s.fit(s.replicas(d, m, 1), m, terms{gang: &spec.Gang}); !t.fits() {
		return 0, Verdict{Obstacle: ObstacleRoom, Shortfall: t.shortfall()}.Reason(nil)
	}
	return 0, ""
}

// RoomInPlaceOf counts the replicas that a member would have room for without the share that has an ID.
func (s *Scheduler) RoomInPlaceOf(spec Service, member, id string) int32 {
	s.refresh()
	m, base := s.member(member), terms{gang: &spec.Gang}
	if own := s.tenants[id]; own != nil {
		base.gone = []*tenant{own}
	}
	return s.fit(s.replicas(s.compile(&spec.Gang), m, math.MaxInt32), m, base).placed
}

// QueueOf names a service's queue, and gives the members that this may use. The name is empty if it has none.
func (s *Scheduler) QueueOf(spec Service) (string, labels.Selector) {
	if q, _, _ := s.standing(&spec.Gang); q != nil {
		return q.name, q.members
	}
	return "", labels.Everything()
}

// Refuses says why a service's queue would not let it have some shares in place of those with the given IDs. It may always shrink.
func (s *Scheduler) Refuses(spec Service, shares []ServiceShare, held []string) string {
	s.refresh()
	q, _, hindrance := s.standing(&spec.Gang)
	d := s.compile(&spec.Gang)
	var growth vector
	var charges []charge
	for _, id := range held {
		if t := s.tenants[id]; t != nil && t.held() && (q == nil || t.queue == q) {
			growth = growth.add(t.total, -1)
			for _, c := range t.charges {
				charges = addCharge(charges, c.quota, c.amount, -1)
			}
		}
	}
	for _, share := range shares {
		var known []sealiftv1alpha1.NodeShare
		if t := s.tenants[share.ID]; t != nil && t.held() {
			known = t.sets[0].plan
		}
		m := s.member(share.Member)
		plan, request := s.planReplicas(&spec.Gang, d, m, known, share.Replicas)
		for growth = growth.add(request, int64(share.Replicas)); q != nil && len(plan) > 0; plan = plan[1:] {
			charges = q.charge(charges, m.labelsOf(plan[0]), request, plan[0].Pods)
		}
	}
	if hindrance.Sort != notHindered && slices.ContainsFunc(growth, func(amount int64) bool { return amount > 0 }) {
		return hindrance.String()
	}
	for _, c := range charges {
		for _, b := range c.quota.limit {
			if more := c.amount.at(b.dim); q != nil && more > 0 && more > (terms{queue: q}).headroom(c.quota, b.dim) {
				name := s.dims.names[b.dim]
				return fmt.Sprintf("it needs %s more, and queue %s has less than that left of its limit of %s", amount(s.dims.quantity(b.dim, more), name), q.name, figure(s.dims.quantity(b.dim, b.amount)))
			}
		}
	}
	return ""
}

// Settled reports whether a service may send more pods to some members now. Its pods go wherever the
// member's scheduler likes, so those with devices take turns with others that were just sent. No gang overtakes it meanwhile.
func (s *Scheduler) Settled(spec Service, members []string, now time.Time) bool {
	s.now = now
	settled, devices := true, s.compile(&spec.Gang).size.total > 0
	for _, m := range s.members {
		waits := devices && slices.Contains(members, m.Name) && s.binding(m, m.tenants)
		if settled = settled && !waits; waits {
			m.awaitedBy.Insert(spec.Job)
		} else if m.awaitedBy.Has(spec.Job) {
			m.awaitedBy.Delete(spec.Job)
			s.freed(m)
		}
	}
	return settled
}

// binding reports whether any of a member's tenants has just sent pods with devices that have room and no node yet.
func (s *Scheduler) binding(m *member, tenants []*tenant) bool {
	for _, t := range tenants {
		until := t.grant.Since.Add(settling)
		if t.devices > 0 && s.now.Before(until) && slices.ContainsFunc(t.sets, func(set *heldSet) bool {
			return slices.ContainsFunc(set.reservations, func(o *occupant) bool { return o.count > 0 })
		}) {
			m.awaitsBinds = true
			s.wakeBy(until)
			return true
		}
	}
	return false
}

// crowded reports whether a gang's plan must wait for services' pods.
func (s *Scheduler) crowded(c *class, m *member) bool {
	return c.size.total > 0 && (len(m.awaitedBy) > 0 || s.binding(m, m.straying))
}
