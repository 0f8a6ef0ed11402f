package scheduler

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// Pod is a pod that has a node and has not ended, whoever started it; or the devices that a claim has been given.
type Pod struct {
	UID     types.UID
	Node    string
	Request corev1.ResourceList
	// Gang and Set say which gang's ID and pod set it belongs to, if any.
	Gang string
	Set  int
	// Object is read for its labels, host ports and anti-affinity. It may be nil.
	Object *corev1.Pod
	// Claim says that these are devices, which take no pod slot.
	Claim bool
}

// occupant takes room on one node: a pod, the reservation for a gang's pods that are not bound, or part of an earmark.
type occupant struct {
	node    *node
	request vector
	count   int32
	traits  *traits

	// tenant is nil for someone else's pod. set is the tenant's or the earmark's pod set; -1 for a claim.
	tenant   *tenant
	set      int
	reserved bool
	earmark  *earmark

	// absentIn is the stamp of the trial that takes it for gone.
	absentIn uint64
}

// occupy changes how many pods an occupant stands for.
func (m *member) occupy(o *occupant, count int32) {
	n, delta := o.node, int64(count-o.count)
	if delta == 0 {
		return
	}
	m.unfile(n)
	if n.free = n.free.add(o.request, -delta); o.earmark == nil {
		n.busy += delta * m.dims.deviceCount(o.request)
	}
	m.file(n)

	repels := o.traits != nil && len(o.traits.repels) > 0
	switch {
	case o.count == 0:
		if n.occupants = append(n.occupants, o); repels {
			m.repelling[o] = true
		}
	case count == 0:
		if n.occupants = without(n.occupants, o); repels {
			delete(m.repelling, o)
		}
		m.forgetIfUnused(n)
	}
	o.count = count
}

func without[T comparable](all []T, one T) []T {
	if at := slices.Index(all, one); at >= 0 {
		return slices.Delete(all, at, at+1)
	}
	return all
}

// SetPod charges a pod to its node.
func (s *Scheduler) SetPod(member string, spec Pod) {
	m := s.member(member)
	o := &occupant{request: s.dims.request(spec.Request), set: spec.Set}
	if spec.Claim {
		o.request[dimPods], o.set = 0, -1
	}
	if pod := spec.Object; pod != nil {
		o.traits = readTraits(pod.Namespace, pod.Labels, &pod.Spec)
	}
	if old := m.pods[spec.UID]; old != nil {
		if old.node.name == spec.Node && old.set == o.set && old.request.key() == o.request.key() && old.traits.same(o.traits) {
			return
		}
		s.RemovePod(member, spec.UID)
	}
	o.node, m.pods[spec.UID] = m.node(spec.Node), o
	m.occupy(o, 1)

	if spec.Gang == "" {
		spec.Gang = m.serviceOf(o)
	}
	if spec.Gang != "" {
		if s.tenants[spec.Gang] == nil {
			s.tenants[spec.Gang] = &tenant{id: spec.Gang, member: m}
		}
		if t := s.tenants[spec.Gang]; t.member == m {
			o.tenant, t.pods = t, append(t.pods, o)
			s.follow(t, o, +1)
			return
		}
	}
	s.replan(o.node)
}

// RemovePod gives back the room of a pod that has ended or gone.
func (s *Scheduler) RemovePod(member string, uid types.UID) {
	m := s.member(member)
	o := m.pods[uid]
	if o == nil {
		return
	}
	delete(m.pods, uid)
	m.occupy(o, 0)
	t := o.tenant
	if t == nil {
		s.freed(m)
		s.vacatedAt = s.clock
		return
	}
	t.pods = without(t.pods, o)
	s.follow(t, o, -1)
	s.forgetIfGone(t)
}

// follow moves a tenant's reservations as its pods come and go.
func (s *Scheduler) follow(t *tenant, pod *occupant, delta int32) {
	m, freed := t.member, delta < 0
	if set := t.setOf(pod); set != nil {
		before := set.reservedOn(pod.node.name)
		set.bound[pod.node.name] += delta
		t.starting, set.awaited = false, min(set.awaited, set.unbound())
		t.reserve()
		// A pod that comes or goes where it was planned trades places with its reservation, and frees nothing.
		freed = set.reservedOn(pod.node.name) != before-delta || m.awaitsBinds
		if m.awaitsBinds = false; t.service != nil && delta > 0 && set.unbound() == 0 {
			s.unplanned[t] = true
		}
	}
	if freed {
		s.freed(m)
	}
}

// heldSet is the room of one pod set. Its bound pods are charged like any others,
// and reservations hold the planned nodes for the rest. So a gang's whole demand
// is taken before it starts, between waves, and after.
type heldSet struct {
	request      vector
	traits       *traits
	plan         []sealiftv1alpha1.NodeShare
	reservations []*occupant // one for each share
	bound        map[string]int32
	// awaited counts down as its pods are bound, since it was placed. Those that end do not raise it again.
	awaited int32
	since   time.Time
	// outline is nil for the devices that the pods share.
	outline *corev1.PodSpec
}

// setOf is nil for an occupant of no tenant or no pod set, and once the tenant holds no room.
func (t *tenant) setOf(o *occupant) *heldSet {
	if t == nil || !t.held() || o.set < 0 || o.set >= len(t.sets) {
		return nil
	}
	return t.sets[o.set]
}

func (set *heldSet) reservedOn(node string) int32 {
	if at := slices.IndexFunc(set.plan, func(share sealiftv1alpha1.NodeShare) bool { return share.Node == node }); at >= 0 {
		return set.reservations[at].count
	}
	return 0
}

// unbound counts the pods that have no node.
func (set *heldSet) unbound() int32 {
	var missing int32
	for _, share := range set.plan {
		missing += share.Pods
	}
	for _, pods := range set.bound {
		missing -= pods
	}
	return max(missing, 0)
}

// reserve follows the actual binds, since steering cannot fix how many pods go to
// each node: one that got more than its share leaves less to reserve on the later ones.
func (t *tenant) reserve() {
	for index, set := range t.sets {
		missing := set.unbound()
		// Shared devices are charged by their claim from the first bind on.
		if !t.held() || (index >= t.podSets && !t.starting) {
			missing = 0
		}
		for i, share := range set.plan {
			pods, o := max(min(share.Pods-set.bound[share.Node], missing), 0), set.reservations[i]
			if missing -= pods; share.Node == "" {
				continue
			}
			if o.count == 0 && pods > 0 {
				o.node = t.member.node(share.Node)
			}
			t.member.occupy(o, pods)
		}
	}
}
