package scheduler

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// tenant is a gang on a member. It has a queue for as long as it holds room; its pods may be seen before and after that.
type tenant struct {
	id     string
	member *member
	pods   []*occupant
	slot   int // in the member's tenants

	job       types.UID
	namespace string
	queue     *queue
	user      *user
	grant     sealiftv1alpha1.Grant
	endless   bool
	sets      []*heldSet
	podSets   int // the sets before the shared devices
	total     vector
	devices   int64
	charges   []charge
	volumes   []sealiftv1alpha1.HubClaim
	// service is nil for a gang. spare says that the room is for an attempt that has yet to begin.
	service *service
	spare   bool

	// starting lasts until the member's scheduler binds a pod of the gang.
	starting bool
	// leaving says that it has been evicted or has ended, so its room will be free.
	leaving bool
}

func (t *tenant) held() bool { return t.queue != nil }

func (t *tenant) present() bool { return t.held() || len(t.pods) > 0 }

// deadline is zero if it may run for ever.
func (t *tenant) deadline() time.Time {
	if t.grant.MaxRuntime.Duration == 0 {
		return time.Time{}
	}
	return t.grant.Since.Add(t.grant.MaxRuntime.Duration + t.grant.GrowthTimeout.Duration)
}

func (t *tenant) occupants(into []*occupant) []*occupant {
	into = append(into, t.pods...)
	for _, set := range t.sets {
		for _, o := range set.reservations {
			if o.count > 0 {
				into = append(into, o)
			}
		}
	}
	return into
}

// Hold takes the room of a placement that was decided earlier, whether or not
// that room is still free. It changes nothing if the gang holds room already.
func (s *Scheduler) Hold(gang Gang, member string, plan sealiftv1alpha1.Plan, grant sealiftv1alpha1.Grant) {
	if t := s.tenants[gang.ID]; t == nil || !t.held() {
		s.dequeue(gang.ID)
		s.hold(&gang, s.compile(&gang), s.member(member), plan, grant)
	}
	s.tenants[gang.ID].spare = false
}

func (s *Scheduler) hold(gang *Gang, d *demand, m *member, plan sealiftv1alpha1.Plan, grant sealiftv1alpha1.Grant) {
	t := s.tenants[gang.ID]
	if t == nil || t.member != m {
		t = &tenant{id: gang.ID, member: m}
		s.tenants[gang.ID] = t
	}
	m.leaving = without(m.leaving, t)
	t.job, t.namespace, t.grant, t.endless = gang.Job, gang.Namespace, grant, gang.Needs.Endless
	t.queue = s.queue(cmp.Or(grant.Queue, sealiftv1alpha1.DefaultQueue))
	t.user, t.podSets, t.leaving, t.sets, t.total = t.queue.user(gang.Needs.User), len(d.sets), false, nil, nil

	for index, shares := range plan {
		set := &heldSet{plan: shares, bound: map[string]int32{}, since: grant.Since.Time}
		if index < len(d.sets) {
			set.request, set.traits, set.outline = d.sets[index].request, d.sets[index].traitsOf(gang), d.sets[index].outline
		}
		if index < len(grant.Requests) {
			if set.request = s.dims.vector(grant.Requests[index]); index < len(d.sets) {
				set.request[dimPods] = 1
			}
		}
		for _, share := range shares {
			set.reservations = append(set.reservations, &occupant{request: set.request, traits: set.traits, tenant: t, set: index, reserved: true})
			if t.total = t.total.add(set.request, int64(share.Pods)); share.Pool != "" && !slices.Contains(m.growing, t) {
				m.growing = append(m.growing, t)
			}
		}
		t.sets = append(t.sets, set)
	}
	t.starting = !s.BindsAtOnce
	for _, pod := range t.pods {
		if set := t.setOf(pod); set != nil {
			set.bound[pod.node.name]++
			t.starting = false
		}
	}
	for index, set := range t.sets {
		if index < t.podSets && !s.BindsAtOnce {
			set.awaited = set.unbound()
		}
	}
	t.devices, t.slot, m.tenants = s.dims.deviceCount(t.total), len(m.tenants), append(m.tenants, t)
	t.reserve()
	t.count(+1)
	t.volumes = gang.Needs.Volumes
	s.holdPins(t, true)
}

// count enters a tenant in its queue's and its member's books, or takes it out.
func (t *tenant) count(sign int64) {
	q := t.queue
	if sign > 0 {
		t.charges = nil
		for _, set := range t.sets {
			for _, share := range set.plan {
				t.charges = q.charge(t.charges, t.member.labelsOf(share), set.request, share.Pods)
			}
		}
		q.tenants[t] = true
	} else {
		delete(q.tenants, t)
	}
	for _, c := range t.charges {
		if c.quota.used = c.quota.used.add(c.amount, sign); !t.leaving {
			if c.quota.settled = c.quota.settled.add(c.amount, sign); t.grant.Reclaimed {
				c.quota.reclaimed = c.quota.reclaimed.add(c.amount, sign)
			}
		}
	}
	t.user.devices, t.user.cpu = t.user.devices+sign*t.devices, t.user.cpu+sign*t.total.at(dimCPU)
	t.member.stakes = addStake(t.member.stakes, stake{q, t.grant.Priority, sign, sign * t.devices})
	t.member.guests += sign * int64(len(t.grant.GuestOf))
	q.stakes = addStake(q.stakes, stake{q, t.grant.Priority, sign, sign * t.devices})
	q.changed()
}

func (t *tenant) recharge() {
	t.count(-1)
	t.count(+1)
}

// labelsOf falls back on what the plan remembers while the node is unknown.
func (m *member) labelsOf(share sealiftv1alpha1.NodeShare) func(map[string]string) bool {
	if n := m.nodes[share.Node]; n != nil && n.shape != nil {
		return n.has
	}
	return func(selector map[string]string) bool { return subset(selector, share.Labels) }
}

// release drops a gang's reservations and its charge to its queue. Its pods stay charged to their nodes until they end.
func (s *Scheduler) release(id string) {
	t := s.tenants[id]
	if t == nil || !t.held() {
		return
	}
	m, q := t.member, t.queue
	if s.holdPins(t, false); t.service != nil {
		s.unserve(t)
	}
	t.count(-1)
	t.queue = nil
	t.reserve()
	last := m.tenants[len(m.tenants)-1]
	m.tenants[t.slot], last.slot = last, t.slot
	m.tenants, m.growing = m.tenants[:len(m.tenants)-1], without(m.growing, t)
	if !t.leaving {
		t.leaving, m.leaving = true, append(m.leaving, t)
	}
	s.forgetIfGone(t)
	s.freed(m)
	if q.giveBack(t.charges, s.clock); t.endless {
		s.vacatedAt = s.clock
	}
}

func (s *Scheduler) forgetIfGone(t *tenant) {
	if !t.present() {
		if t.member.leaving = without(t.member.leaving, t); s.tenants[t.id] == t {
			delete(s.tenants, t.id)
		}
	}
}

// stake is what the tenants of one queue and priority have.
type stake struct {
	queue            *queue
	priority         int32
	tenants, devices int64
}

func addStake(stakes []stake, change stake) []stake {
	at := slices.IndexFunc(stakes, func(s stake) bool { return s.queue == change.queue && s.priority == change.priority })
	if at < 0 {
		return append(stakes, change)
	}
	stakes[at].devices += change.devices
	if stakes[at].tenants += change.tenants; stakes[at].tenants == 0 {
		return slices.Delete(stakes, at, at+1)
	}
	return stakes
}
