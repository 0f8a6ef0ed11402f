// Package placement feeds the scheduler from the hub's and the members' watches,
// and stores its placements. Every replica keeps the ledger, so that it can
// answer why a gang waits; only the leader decides.
package placement

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/controller/fairqueue"
	"sealift.dev/sealift/internal/limits"
	"sealift.dev/sealift/internal/scheduler"
)

// Placer owns the scheduler.
type Placer struct {
	hub controller.Hub
	// synced is closed once the ledger holds every binding that the cache does.
	synced chan struct{}
	// elected is closed when this replica comes to lead, and rehearsed once it has stopped acting as a standby.
	elected, rehearsed chan struct{}
	// changed has a value while there is news that the leader has not decided on.
	changed chan struct{}
	writes  workqueue.TypedRateLimitingInterface[write]

	mu      sync.Mutex
	core    *scheduler.Scheduler
	gangs   map[types.UID]*entry        // by binding
	byID    map[string]*entry           // by attempt
	byKey   map[client.ObjectKey]*entry // by the name of the binding
	members map[string]*memberView
	// withheld are the gangs that seek room and are kept out of line, because a member has a stray of their name.
	withheld sets.Set[types.UID]
	// movers are the gangs that seek room on another member, each with the scheduler's Version when it last found none.
	movers   map[types.UID]uint64
	services services
	catalog  limits.Catalog
	// leadingSince is when this replica began to decide.
	leadingSince time.Time
	// deleted collects the bindings that go while a new leader reads them all; nil otherwise.
	deleted   sets.Set[types.UID]
	onVerdict func(client.ObjectKey)
	onUsage   func(queue string)
	onChange  func()
	// drafters wait for the next decision.
	drafters []chan<- Draft

	strikes    scheduler.Strikes
	suspects   []sealiftv1alpha1.NodeRef
	forgetting *time.Timer
	onSuspects func(member string)
}

// Add starts a Placer with the manager.
func Add(mgr manager.Manager, hub controller.Hub) (*Placer, error) {
	p := &Placer{
		hub: hub, synced: make(chan struct{}), elected: make(chan struct{}), rehearsed: make(chan struct{}), changed: make(chan struct{}, 1),
		writes: fairqueue.New("placements", workqueue.NewTypedItemExponentialFailureRateLimiter[write](10*time.Millisecond, 5*time.Second), write.tenant),
		core:   scheduler.New(), gangs: map[types.UID]*entry{}, byID: map[string]*entry{}, members: map[string]*memberView{},
		byKey: map[client.ObjectKey]*entry{}, withheld: sets.New[types.UID](), movers: map[types.UID]uint64{}, services: newServices(),
		strikes: scheduler.Strikes{}, onVerdict: func(client.ObjectKey) {}, onSuspects: func(string) {}, onChange: func() {},
	}
	return p, errors.Join(mgr.Add(controller.OnEveryReplica(p.follow)), mgr.Add(manager.RunnableFunc(p.lead)))
}

// follow keeps the ledger.
func (p *Placer) follow(ctx context.Context) error {
	p.hub.Members.Strays.Subscribe(p.seeStray)
	err := errors.Join(
		p.followStandings(ctx),
		p.followPrices(ctx),
		onHub(ctx, p, &sealiftv1alpha1.MemberCluster{}, p.seeCluster),
		controller.Follow(ctx, p.hub, &workv1alpha1.Work{}, p.seeWork),
		p.hub.FollowBindings(ctx, func(b *workv1alpha2.ResourceBinding, gone bool) { p.edit(func() { p.seeBinding(b, gone) }) }),
	)
	if err != nil {
		return err
	}
	p.hub.Members.Subscribe(p.seeLink)
	close(p.synced)
	p.rehearse(ctx)
	return nil
}

// edit changes the ledger and lets the leader know.
func (p *Placer) edit(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	p.signal()
	p.onChange()
}

func (p *Placer) signal() {
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// AwaitSync returns once the ledger holds all that the hub's caches do.
func (p *Placer) AwaitSync(ctx context.Context) error {
	select {
	case <-p.synced:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Explain says what would become of a gang now.
func (p *Placer) Explain(ctx context.Context, gang scheduler.Gang) (scheduler.Explanation, error) {
	if err := p.AwaitSync(ctx); err != nil {
		return scheduler.Explanation{}, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	explanation := p.core.Explain(gang, time.Now())
	if words := p.strayWords(binding.Key(client.ObjectKey{Namespace: gang.Namespace, Name: gang.Name})); words != "" {
		return scheduler.Explanation{Sets: explanation.Sets, Queue: explanation.Queue, Priority: explanation.Priority, Missing: words}, nil
	}
	return explanation, nil
}

// JobWithUID names a job that has a binding.
func (p *Placer) JobWithUID(uid types.UID) (client.ObjectKey, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range p.gangs {
		if job := e.Spec.Resource; job.UID == uid {
			return client.ObjectKey{Namespace: job.Namespace, Name: job.Name}, true
		}
	}
	return client.ObjectKey{}, false
}

// Verdict is why this version of a binding waits, if the scheduler has said.
func (p *Placer) Verdict(gang *binding.Gang) (scheduler.Wait, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if e := p.gangs[gang.UID]; e == nil || e.Generation != gang.Generation {
		return scheduler.Wait{}, false
	}
	if words := p.strayWords(client.ObjectKeyFromObject(gang)); words != "" && p.withheld.Has(gang.UID) {
		return scheduler.Wait{Reason: workv1alpha2.BindingReasonUnschedulable, Message: words}, true
	}
	return p.core.WaitOf(gang.ID())
}

// OnVerdict has tell called whenever a binding's Verdict may have changed. tell must not block.
func (p *Placer) OnVerdict(tell func(client.ObjectKey)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.onVerdict = tell
}
