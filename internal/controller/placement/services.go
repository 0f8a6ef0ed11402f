package placement

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/division"
	"sealift.dev/sealift/internal/failover"
	"sealift.dev/sealift/internal/propagation"
	"sealift.dev/sealift/internal/provision"
	"sealift.dev/sealift/internal/scheduler"
)

const (
	// reconnecting is how long a new leader lets the members that were ready connect, before it divides replicas without them.
	reconnecting = 2 * time.Second
	// settleAgain is how soon a service that waits for others' pods to be bound looks again, if it hears nothing.
	settleAgain = time.Second
)

// services are the bindings of propagated objects.
type services struct {
	all map[types.UID]*service
	// dirty have news, and waiting may fit once the scheduler's Version is past triedAt.
	dirty, waiting sets.Set[types.UID]
	triedAt        uint64
	timers         map[types.UID]time.Time
	onVerdict      func(client.ObjectKey)
}

func newServices() services {
	return services{
		all: map[types.UID]*service{}, dirty: sets.New[types.UID](), waiting: sets.New[types.UID](), timers: map[types.UID]time.Time{},
		onVerdict: func(client.ObjectKey) {},
	}
}

// service is the latest version of such a binding that the ledger has seen.
type service struct {
	*binding.Propagated
	// assumed is a later version whose room the ledger holds, and that the API server has yet to confirm.
	assumed *binding.Propagated
	// verdict is nil until this version has been judged.
	verdict *division.Verdict
	// shares are the IDs of what the ledger holds for it.
	shares    []string
	unhealthy map[string]time.Time
}

func (p *Placer) enterService(b *binding.Propagated) {
	old := p.services.all[b.UID]
	if old == nil {
		old = &service{}
	} else if !newer(b, old) {
		return
	}
	s := &service{Propagated: b, shares: old.shares, unhealthy: map[string]time.Time{}}
	for _, target := range b.Spec.Clusters {
		if b.Report(target.Name).Health == workv1alpha2.ResourceUnhealthy {
			s.unhealthy[target.Name] = cmp.Or(old.unhealthy[target.Name], time.Now())
		}
	}
	p.services.all[b.UID] = s
	p.services.dirty.Insert(b.UID)
	p.holdShares(s, b)
	p.pin(b, b.Annotations[sealiftv1alpha1.PinnedToAnnotation])
}

func (p *Placer) pin(b *binding.Propagated, member string) {
	if b.Kind() == propagation.VolumeClaim {
		p.core.SetPin(binding.Template(b.ResourceBinding).NamespacedName, member)
	}
}

func (p *Placer) forgetService(uid types.UID) {
	s := p.services.all[uid]
	if s == nil {
		return
	}
	for _, id := range s.shares {
		p.core.Remove(id)
	}
	if p.pin(s.Propagated, ""); s.Counted() {
		p.core.Settled(s.Service(), nil, time.Now())
	}
	delete(p.services.all, uid)
	delete(p.services.timers, uid)
	p.services.dirty.Delete(uid)
	p.services.waiting.Delete(uid)
}

// running gives the shares of the targets whose copies have not ended.
func running(b *binding.Propagated, targets []workv1alpha2.TargetCluster) []scheduler.ServiceShare {
	var shares []scheduler.ServiceShare
	for _, target := range targets {
		if b.Counted() && target.Replicas > 0 && b.Ending(target.Name) == sealiftv1alpha1.ObjectActive {
			shares = append(shares, scheduler.ServiceShare{ID: b.WorkID(target.Name), Member: target.Name, Replicas: target.Replicas})
		}
	}
	return shares
}

// holdShares makes the ledger hold what one version of a binding was granted, which may be less than its template now asks for.
func (p *Placer) holdShares(s *service, b *binding.Propagated) {
	before := s.shares
	s.shares = nil
	for _, share := range running(b, b.Spec.Clusters) {
		spec, grant := b.Service(), sealiftv1alpha1.Grant{Since: b.CreationTimestamp}
		if grant.Queue, _ = p.core.QueueOf(spec); b.Schedule != nil && b.OursToPlace() {
			spec.Sets[0].ReplicaRequirements.ResourceRequest, grant.Queue, grant.Since = b.Schedule.Request, b.Schedule.Queue, b.Schedule.At
		}
		grant.Queue, s.shares = cmp.Or(grant.Queue, sealiftv1alpha1.DefaultQueue), append(s.shares, share.ID)
		p.core.Serve(spec, share, grant)
	}
	for _, id := range before {
		if !slices.Contains(s.shares, id) {
			p.core.Remove(id)
		}
	}
}

// decideServices returns when it must be called again even if nothing changes, or zero.
func (p *Placer) decideServices(now time.Time) (wake time.Time) {
	all := &p.services
	if until := p.leadingSince.Add(reconnecting); now.Before(until) && p.awaitsMembers() {
		return until
	}
	if version := p.core.Version(); version != all.triedAt {
		all.dirty, all.triedAt = all.dirty.Union(all.waiting), version
	}
	for uid, when := range all.timers {
		if !now.Before(when) {
			all.dirty.Insert(uid)
		}
	}
	if len(all.dirty) > 0 {
		fleet := p.fleet()
		for _, uid := range slices.SortedFunc(maps.Keys(all.dirty), all.inLine) {
			p.decideService(all.all[uid], fleet, now)
		}
		if all.dirty.Clear(); p.core.Version() != all.triedAt && len(all.waiting) > 0 {
			p.signal()
		}
	}
	for _, when := range all.timers {
		wake = earliest(wake, when)
	}
	return wake
}

func (all *services) inLine(a, b types.UID) int {
	first, second := all.all[a], all.all[b]
	priority := func(s *service) int32 {
		return ptr.Deref(s.Spec.SchedulePriority, workv1alpha2.SchedulePriority{}).Priority
	}
	return cmp.Or(cmp.Compare(priority(second), priority(first)), first.CreationTimestamp.Compare(second.CreationTimestamp.Time), cmp.Compare(first.Name, second.Name))
}

func (p *Placer) decideService(s *service, fleet []division.Member, now time.Time) {
	all := &p.services
	all.waiting.Delete(s.UID)
	if delete(all.timers, s.UID); s.assumed != nil {
		return // The next version is judged anew.
	}
	decision := division.Decide(p.observe(s, fleet, now))
	if s.Counted() && !p.core.Settled(s.Service(), grown(s.Propagated, decision.Next), now) {
		all.waiting.Insert(s.UID)
		all.timers[s.UID] = now.Add(settleAgain)
		return
	}
	if decision.Next != nil {
		s.assumed, s.verdict = decision.Next, nil
		p.holdShares(s, s.assumed)
		p.storeSoon(s)
		return
	}
	verdict := decision.Verdict
	if verdict.Stays != "" || (verdict.Reason != "" && !verdict.Scheduled()) {
		all.waiting.Insert(s.UID)
	}
	if !decision.WakeAt.IsZero() {
		all.timers[s.UID] = decision.WakeAt
	}
	if s.verdict == nil || *s.verdict != verdict {
		s.verdict = &verdict
		all.onVerdict(client.ObjectKeyFromObject(s))
	}
}

// grown names the members that get more replicas. next may be nil.
func grown(b, next *binding.Propagated) (members []string) {
	if next == nil {
		return nil
	}
	for _, target := range next.Spec.Clusters {
		if target.Replicas > binding.Share(b.Spec.Clusters, target.Name) {
			members = append(members, target.Name)
		}
	}
	return members
}

// fleet is how the members stand, whatever is to be placed.
func (p *Placer) fleet() []division.Member {
	var members []division.Member
	for _, name := range slices.Sorted(maps.Keys(p.members)) {
		if view := p.members[name]; view.cluster != nil {
			members = append(members, division.Member{MemberCluster: view.cluster, Health: failover.Assess(view.cluster, p.hub.Members.Contact(name)), Closed: view.unavailable()})
		}
	}
	return members
}

func (p *Placer) observe(s *service, fleet []division.Member, now time.Time) division.Observation {
	spec, allowed := s.Service(), labels.Everything()
	o := division.Observation{Now: now, Binding: s.Propagated, Members: slices.Clone(fleet), Unhealthy: s.unhealthy}
	o.Refuses = func(targets []workv1alpha2.TargetCluster) string {
		return p.core.Refuses(spec, running(s.Propagated, targets), s.shares)
	}
	if s.Counted() {
		o.Queue, allowed = p.core.QueueOf(spec)
	}
	for i := range o.Members {
		m := &o.Members[i]
		switch template := binding.Template(s.ResourceBinding); {
		case m.Closed != "":
		case !allowed.Matches(labels.Set(m.Labels)):
			m.Closed = "is not among the members of queue " + o.Queue
		case m.Spec.Workspace != "" && template.Namespace != "" && m.Spec.Workspace != p.core.WorkspaceOf(template.Namespace):
			m.Closed = scheduler.Verdict{Obstacle: scheduler.ObstacleWorkspace, Detail: m.Spec.Workspace}.Reason(nil)
		case s.Counted() && provision.Provisioned(m.MemberCluster):
			m.Closed = "was made for gangs, and goes once they have ended"
		default:
			m.Closed = p.members[m.Name].cannotTake(template)
		}
		m.Free = sync.OnceValue(func() int32 {
			free, _ := p.core.FreeReplicas(spec, m.Name)
			return free
		})
		m.Vacated = func() int32 { return p.core.RoomInPlaceOf(spec, m.Name, s.WorkID(m.Name)) }
	}
	return o
}

// ServiceVerdict is what the scheduler says of this version of a binding, once it has.
func (p *Placer) ServiceVerdict(b *binding.Propagated) (division.Verdict, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.services.all[b.UID]; s != nil && s.ResourceVersion == b.ResourceVersion && s.verdict != nil {
		return *s.verdict, true
	}
	return division.Verdict{}, false
}

// OnServiceVerdict has tell called whenever a binding's ServiceVerdict may have changed. tell must not block.
func (p *Placer) OnServiceVerdict(tell func(client.ObjectKey)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.services.onVerdict = tell
}

// Prospect is what one member could do for a propagated object.
type Prospect struct {
	Member string
	Health failover.Member
	// Obstacle says why it cannot become a target. Free is nil unless the object's pods are counted, and Full says why that is zero.
	Obstacle, Full string
	Free           *int32
}

// Prospects has one for each member, by name.
func (p *Placer) Prospects(ctx context.Context, b *binding.Propagated) ([]Prospect, error) {
	if err := p.AwaitSync(ctx); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	o := p.observe(&service{Propagated: b}, p.fleet(), time.Now())
	var all []Prospect
	for _, m := range o.Members {
		prospect := Prospect{Member: m.Name, Health: m.Health, Obstacle: division.Obstacle(o, m)}
		if b.Counted() && p.members[m.Name].loaded {
			free, why := p.core.FreeReplicas(b.Service(), m.Name)
			prospect.Free, prospect.Full = &free, why
		}
		all = append(all, prospect)
	}
	return all, nil
}
