// Package work hands each Work to its member's courier, and stores what comes back.
// Each member has a queue and workers of its own, so one that hangs delays no other.
package work

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlcontroller "sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/controller/fairqueue"
	"sealift.dev/sealift/internal/delivery"
	"sealift.dev/sealift/internal/member"
)

// dispatcher sorts the Works by member.
type dispatcher struct {
	controller.Hub
	// takeover is the version of the Works when this replica came to lead.
	takeover string

	mu    sync.Mutex
	lanes map[string]*lane
}

// lane delivers to one member.
type lane struct {
	controller.Hub
	member, takeover string
	queue            controller.Queue
	// courier is nil while there is no link.
	courier atomic.Pointer[delivery.Courier]

	mu    sync.Mutex
	memos map[client.ObjectKey]*memo
	// waiting are the Works whose dependencies have yet to arrive, or that wait for news of strays.
	waiting sets.Set[client.ObjectKey]
}

// memo is what is remembered of a Work between looks. Losing it costs at most a repeated request.
type memo struct {
	pending pendingReport
	// unstored is a status that has been put off. Later looks go on from it.
	unstored *workv1alpha1.WorkStatus
	logKept  bool
	// asked says that it has been asked whether the Work is current.
	asked bool
	// genuine is the UID of the Work, once it has been seen beside its binding.
	genuine types.UID
}

// Add starts the reconcilers with the manager.
func Add(mgr manager.Manager, hub controller.Hub) error {
	d := &dispatcher{Hub: hub, lanes: map[string]*lane{}}
	return mgr.Add(manager.RunnableFunc(d.start))
}

func (d *dispatcher) start(ctx context.Context) error {
	d.takeover = versionOfWorks(ctx, d.Live)
	d.Members.Strays.Subscribe(func(member.Stray) { d.wakeWaiting() })
	d.Members.Subscribe(func(state member.State) { d.lane(ctx, state.Name).seeLink(ctx, state) })
	err := errors.Join(
		controller.Follow(ctx, d.Hub, &workv1alpha1.Work{}, func(work *workv1alpha1.Work, _ bool) {
			l := d.lane(ctx, binding.MemberOf(work))
			if l.add(work); !binding.ForGang(work) {
				l.wakeWaiting()
			}
		}),
		controller.Follow(ctx, d.Hub, &workv1alpha2.ResourceBinding{}, func(b *workv1alpha2.ResourceBinding, _ bool) {
			if len(b.Spec.RequiredBy) > 0 {
				d.wakeWaiting()
			}
		}),
		d.OnHealth(ctx, func(name string) { d.lane(ctx, name).addAll(ctx) }),
	)
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func (d *dispatcher) wakeWaiting() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, l := range d.lanes {
		l.wakeWaiting()
	}
}

// lane starts a member's when it is first asked for.
func (d *dispatcher) lane(ctx context.Context, name string) *lane {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.lanes[name] != nil {
		return d.lanes[name]
	}
	options := controller.Options(16)
	l := &lane{
		Hub: d.Hub, member: name, takeover: d.takeover, memos: map[client.ObjectKey]*memo{}, waiting: sets.New[client.ObjectKey](),
		queue: fairqueue.New("work/"+name, options.RateLimiter, func(request reconcile.Request) string {
			var work workv1alpha1.Work
			_ = d.Cache.Get(ctx, request.NamespacedName, &work, client.UnsafeDisableDeepCopy) // Those that have gone share a turn.
			return binding.Of(&work).Namespace
		}),
	}
	options.Reconciler, options.Logger, d.lanes[name] = l, klog.Background(), l
	options.NewQueue = func(string, workqueue.TypedRateLimiter[reconcile.Request]) controller.Queue { return l.queue }
	go func() {
		workers, err := ctrlcontroller.NewUnmanaged("work/"+name, options)
		if err == nil {
			err = workers.Start(ctx)
		}
		if err != nil {
			klog.FromContext(ctx).Error(err, "Nothing is delivered to a member", "member", name)
		}
	}()
	return l
}

func (l *lane) add(work *workv1alpha1.Work) {
	l.queue.Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(work)})
}

func (l *lane) addAll(ctx context.Context) {
	for _, work := range l.WorksOn(ctx, l.member) {
		l.add(&work)
	}
}

// seeLink keeps a courier for each link, and looks at all the Works when it gets a new one.
func (l *lane) seeLink(ctx context.Context, state member.State) {
	if courier := l.courier.Load(); courier != nil && courier.Link() == state.Link {
		courier.DropUnserved()
		return
	}
	if l.courier.Store(nil); state.Link == nil {
		return
	}
	courier, err := delivery.New(state.Link, func(workID string, pause time.Duration) {
		if key, known := l.WorkWithID(ctx, workID); known && key.Namespace == workv1alpha1.ExecutionSpacePrefix+l.member {
			l.queue.AddAfter(reconcile.Request{NamespacedName: key}, pause)
		}
	})
	if err != nil {
		klog.FromContext(ctx).Error(err, "The link broke before delivery could start")
		return
	}
	l.courier.Store(courier)
	l.addAll(ctx)
}

func (l *lane) memo(key client.ObjectKey) *memo {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.memos[key] == nil {
		l.memos[key] = &memo{}
	}
	return l.memos[key]
}

func (l *lane) sources() delivery.Hub { return delivery.Hub{Cached: l.Cache, Live: l.Live} }

func (l *lane) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	work := &workv1alpha1.Work{}
	if err := l.Client.Get(ctx, request.NamespacedName, work); err != nil || member.WorkOf(work) == "" {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.memos, request.NamespacedName)
		l.Rush.Forget(request.NamespacedName)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	switch genuine, err := l.genuine(ctx, work); {
	case err != nil:
		return reconcile.Result{}, err
	case !genuine:
		return reconcile.Result{}, controller.IgnoreStale(l.drop(ctx, work))
	}
	// This needs no member, so that a lost one cannot keep the lifecycle waiting for it.
	if l.Rush.Due(request.NamespacedName) {
		if err := l.store(ctx, work, *l.memo(request.NamespacedName).unstored); err != nil {
			return reconcile.Result{}, controller.IgnoreStale(err)
		}
	}
	courier := l.courier.Load()
	if courier == nil {
		return reconcile.Result{}, controller.IgnoreStale(l.abandon(ctx, work))
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(courier.Link().Context(), cancel)()

	step := l.keep
	switch deleted := work.DeletionTimestamp != nil; {
	case binding.ForGang(work) && deleted:
		step = l.remove
	case binding.ForGang(work):
		step = l.deliver
	case deleted:
		step = l.discard
	}
	again, err := step(ctx, courier, work)
	// The next link looks at every Work.
	if err = controller.IgnoreStale(err); err != nil && courier.Link().Context().Err() == nil {
		return reconcile.Result{}, fmt.Errorf("delivering %s: %w", request, err)
	}
	return reconcile.Result{RequeueAfter: again}, nil
}

func (l *lane) release(ctx context.Context, work *workv1alpha1.Work) error {
	return l.ChangeFinalizer(ctx, work, workv1alpha1.ExecutionFinalizer, controllerutil.RemoveFinalizer)
}

// abandon lets a deleted Work go if its member is leaving the fleet, or has left. On one that is only out of
// reach it stays, so that the member is swept. Whether a gang waits for that is for its lifecycle to say.
func (l *lane) abandon(ctx context.Context, work *workv1alpha1.Work) error {
	switch health := l.Health(ctx, l.member); {
	case work.DeletionTimestamp == nil || !health.OutOfReach:
		return nil
	case health.Removed:
		var cluster sealiftv1alpha1.MemberCluster
		if err := l.Live.Get(ctx, client.ObjectKey{Name: l.member}, &cluster); client.IgnoreNotFound(err) != nil || (err == nil && cluster.DeletionTimestamp == nil) {
			return err
		}
		return l.release(ctx, work)
	case binding.ForGang(work):
		return nil
	}
	return l.Annotate(ctx, work, sealiftv1alpha1.StaleAnnotation, "true")
}
