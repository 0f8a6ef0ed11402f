package faults

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/failover"
	"sealift.dev/sealift/internal/scheduler"
	"sealift.dev/sealift/internal/workload"
)

// placer feeds the scheduler. It hears of changes apart from the hub's caches, as an informer's handlers do.
type placer struct {
	h    *hub
	core *scheduler.Scheduler

	entries  []*entry
	works    cache[*work]
	clusters cache[*sealiftv1alpha1.MemberCluster]
	// leads says that all bindings have been read live.
	leads          bool
	passes, writes *workQueue
}

// entry is the latest version of a binding that the ledger has seen, with what has been decided of it since.
type entry struct {
	*binding.Gang

	id       string
	assumed  *binding.Gang
	evicting *sealiftv1alpha1.Eviction
	// mover says that it seeks room on another member, and triedAt when it last found none.
	mover   bool
	triedAt uint64
	// early says that the binding is still being created, and givenUpAt when a creation that has failed can no longer land.
	early     bool
	givenUpAt time.Time
}

func (e *entry) held() *binding.Gang { return cmp.Or(e.assumed, e.Gang) }

func (h *hub) startPlacer() {
	p := &placer{h: h, core: scheduler.New()}
	h.placer, p.passes, p.writes = p, h.newQueue(p.pass), h.newQueue(p.store)
	p.core.SetPriority(scheduler.PriorityClass, urgent, new(int32(1)))
	for _, q := range h.w.queues {
		p.core.SetQueue(q.name, h.w.sabotage.queue(q.spec))
	}
	p.works = watchTable(h, h.w.works, func(old, o *work, gone bool) {
		if p.clusters.watch != nil && binding.Stale(o) && (gone || old == nil || !binding.Stale(old)) {
			p.describe(o.member)
		}
	})
	p.clusters = watchTable(h, h.w.clusters, func(_, o *sealiftv1alpha1.MemberCluster, _ bool) { p.describeAs(o) })
	watchTable(h, h.w.bindings, func(_, b *binding.Gang, gone bool) {
		if p.passes.add(""); gone {
			p.forget(b)
		} else {
			p.enter(b)
		}
	})
	p.passes.add("")
}

func (p *placer) describe(member string) { p.describeAs(p.clusters.get(member)) }

func (p *placer) describeAs(cluster *sealiftv1alpha1.MemberCluster) {
	described := scheduler.Member{Name: cluster.Name, Kinds: map[sealiftv1alpha1.Kind]bool{{APIVersion: "batch/v1", Kind: "Job"}: true}}
	switch {
	case p.h.contact(cluster.Name).link == nil:
		described.Unavailable = "the hub cannot reach it"
	case slices.ContainsFunc(p.works.objects, func(o change[*work]) bool { return o.value.member == cluster.Name && binding.Stale(o.value) }):
		described.Unavailable = "is being swept of stale copies"
	default:
		described.Unavailable = failover.Closed(cluster, nil)
	}
	p.core.SetMember(described)
	p.passes.add("")
}

func (p *placer) seeNode(member string, n nodeState) {
	allocatable := gpus(n.gpus)
	allocatable[corev1.ResourcePods] = *resource.NewQuantity(110, resource.DecimalSI)
	p.core.SetNode(member, scheduler.Node{Name: n.name, Allocatable: allocatable, Ready: n.ready})
	p.passes.add("")
}

func (p *placer) seePod(member string, pod *corev1.Pod, gone bool) {
	if p.passes.add(""); gone || pod.Spec.NodeName == "" || workload.Ended(pod) {
		p.core.RemovePod(member, pod.UID)
		return
	}
	p.core.SetPod(member, scheduler.Pod{
		UID: pod.UID, Node: pod.Spec.NodeName, Request: pod.Spec.Containers[0].Resources.Requests, Gang: pod.Labels[workv1alpha2.WorkPermanentIDLabel],
	})
}

// find returns nil if no entry matches.
func (p *placer) find(match func(*entry) bool) *entry {
	if at := slices.IndexFunc(p.entries, match); at >= 0 {
		return p.entries[at]
	}
	return nil
}

func (p *placer) entryOf(uid string) *entry {
	return p.find(func(e *entry) bool { return string(e.UID) == uid })
}

func (p *placer) forget(b *binding.Gang) {
	if e := p.entryOf(string(b.UID)); e != nil {
		p.core.Remove(e.id)
		p.core.Remove(e.Next().ID)
		p.entries = slices.DeleteFunc(p.entries, func(other *entry) bool { return other == e })
	}
}

func version(o metav1.Object) int {
	number, _ := strconv.Atoi(o.GetResourceVersion()) // The store wrote it.
	return number
}

// enter makes the ledger say what a binding says. Any later version settles what was decided on an earlier one.
func (p *placer) enter(b *binding.Gang) {
	e := cmp.Or(p.entryOf(string(b.UID)), p.entryOf(string(b.Spec.Resource.UID)))
	if e != nil && version(b) <= version(e.Gang) {
		return
	}
	demand := b.Demand()
	next := entry{Gang: b, id: demand.ID, mover: b.Move != nil && !b.Moving() && b.DeletionTimestamp == nil}
	if e == nil {
		e = &entry{Gang: b}
		p.entries = append(p.entries, e)
	} else {
		held := e.held()
		if held.Moving() && (b.Move == nil || held.Move.Member != b.Move.Member || !reflect.DeepEqual(held.Move, b.Move)) {
			p.core.Remove(held.Next().ID)
		}
		if e.id != next.id || held.Member() != b.Member() || !samePlan(held.Plan, b.Plan) {
			p.core.Remove(e.id)
		} else if e.evicting != nil && b.Eviction == nil {
			next.evicting = e.evicting
			p.writes.add(string(b.UID))
		}
	}
	switch {
	case b.Plan != nil:
		if p.h.w.sabotage.hold(p, b) {
			p.core.Hold(demand, b.Member(), b.Plan, b.Terms())
		}
		if b.Eviction != nil {
			p.core.Evicted(next.id, b.Eviction.For)
		}
	case b.Seeking():
		if p.core.Submit(demand); e.Generation != b.Generation {
			p.h.bindingQueue.add(demand.Name)
		}
	default:
		p.core.Remove(next.id)
	}
	if *e = next; b.Moving() {
		p.core.HoldSpare(b.Next(), b.Move.Member, b.Move.Plan, b.Move.Grant)
	}
}

func samePlan(a, b sealiftv1alpha1.Plan) bool {
	return len(a) == len(b) && (len(a) == 0 || slices.EqualFunc(a[0], b[0], func(x, y sealiftv1alpha1.NodeShare) bool { return x.Node == y.Node && x.Pods == y.Pods }))
}

func (p *placer) verdict(b *binding.Gang) (scheduler.Wait, bool) {
	if e := p.entryOf(string(b.UID)); e != nil && e.Generation == b.Generation {
		return p.core.WaitOf(e.id)
	}
	return scheduler.Wait{}, false
}

// catchUp reads every binding live, since the cache may not show the last leader's last placements.
func (p *placer) catchUp(t *task) error {
	if err := t.travel("bindings"); err != nil {
		return err
	}
	for _, b := range t.w.bindings.objects {
		p.enter(b.value)
	}
	p.leads = true
	return nil
}

func (p *placer) pass(t *task, _ string) error {
	if !p.leads {
		if err := p.catchUp(t); err != nil {
			return err
		}
	}
	if !t.triedAll() {
		return nil
	}
	p.core.Advance(t.w.now())
	p.decideMoves()
	decisions := t.w.sabotage.schedule(p)
	for _, decision := range decisions {
		switch e := p.find(func(e *entry) bool { return e.id == decision.Gang }); {
		case decision.Eviction != nil:
			j := t.w.job(e.Spec.Resource.Name)
			e.evicting, j.evicted = decision.Eviction, append(j.evicted, e.Attempt)
			p.writes.add(string(e.UID))
		case decision.Member != "":
			e.assumed = t.w.bindings.clone(e.Gang)
			e.assumed.Place(decision.Member, decision.Plan, decision.Grant)
			p.writes.add(string(e.UID))
		default:
			t.bindingQueue.add(e.Spec.Resource.Name)
		}
	}
	t.w.checkEvictions(decisions)
	p.passes.addAt("", p.core.Wake())
	return nil
}

func (p *placer) decideMoves() {
	for _, e := range p.entries {
		if !e.mover || e.triedAt == p.core.Version() {
			continue
		}
		e.triedAt = p.core.Version()
		if room, found := p.core.Relocate(e.Next(), e.id, p.h.w.now()); found {
			e.assumed, e.mover = p.h.w.bindings.clone(e.Gang), false
			e.assumed.Move = &sealiftv1alpha1.Move{Reason: e.Move.Reason, Member: room.Member, Plan: room.Plan, Grant: room.Grant}
			p.writes.add(string(e.UID))
		}
	}
}

func (p *placer) store(t *task, uid string) error {
	e := p.entryOf(uid)
	if e != nil && e.early {
		return p.giveUp(t, e)
	}
	if e == nil || (e.assumed == nil && e.evicting == nil) {
		return nil
	}
	next := t.w.bindings.clone(e.held())
	next.Eviction = cmp.Or(e.evicting, next.Eviction)
	return ignoreStale(t.replaceBinding(next))
}
