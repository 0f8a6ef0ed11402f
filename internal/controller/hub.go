// Package controller holds what the hub's reconcilers share. Each of them is in
// a package of its own, named for the object that it looks after.
package controller

import (
	"context"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/controller/fairqueue"
	"sealift.dev/sealift/internal/controller/rush"
	"sealift.dev/sealift/internal/failover"
	"sealift.dev/sealift/internal/informer"
	"sealift.dev/sealift/internal/install"
	"sealift.dev/sealift/internal/member"
	"sealift.dev/sealift/internal/templates"
)

// Hub is a reconciler's way to the hub's API server and to the members.
type Hub struct {
	// ID tells this hub from any other that shares a member with it.
	ID string
	// Home is the ID that the hub's own cluster has as a member.
	Home string
	// Client reads from Cache, and waits for it to show this process's own writes.
	Client client.Client
	// Cache may lag.
	Cache cache.Cache
	// Live reads from the API server, and writes the kinds that are not cached.
	Live    client.Client
	Members *member.Registry
	// Templates has the objects that policies, bindings and jobs name.
	Templates *templates.Store
	Beside    install.Beside
	Rush      *rush.Tracker
}

// Manages reports whether Sealift is a wrapper's controller. Where upstream's is not installed, it stands in for that too.
func (h Hub) Manages(wrapper *workloadv1beta2.AppWrapper) bool {
	by := ManagerOf(wrapper)
	return by == sealiftv1alpha1.ManagedBy || (by == workloadv1beta2.AppWrapperControllerName && !h.Beside.AppWrapper)
}

// ManagerOf is a wrapper's spec.managedBy, with upstream's default.
func ManagerOf(wrapper *workloadv1beta2.AppWrapper) string {
	return ptr.Deref(wrapper.Spec.ManagedBy, workloadv1beta2.AppWrapperControllerName)
}

// Queue is a reconciler's queue.
type Queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Options are those of a reconciler that spends its time waiting for API servers.
func Options(workers int) controller.Options { return TypedOptions[reconcile.Request](workers) }

// FairOptions are Options for a reconciler on the way of every job, whose namespaces take turns.
func FairOptions(workers int) controller.Options {
	options := Options(workers)
	options.NewQueue = func(name string, limiter workqueue.TypedRateLimiter[reconcile.Request]) Queue {
		return fairqueue.New(name, limiter, func(request reconcile.Request) string { return request.Namespace })
	}
	return options
}

// TypedOptions are Options for a reconciler with any sort of key.
func TypedOptions[Key comparable](workers int) controller.TypedOptions[Key] {
	return controller.TypedOptions[Key]{
		MaxConcurrentReconciles: workers,
		ReconciliationTimeout:   time.Minute,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[Key](10*time.Millisecond, 10*time.Second),
		// That queue would serve what a new leader finds only once no newer event is left, which on a busy hub is never.
		UsePriorityQueue: new(false),
	}
}

// At has a reconciler called again at a time, unless that is zero.
func At(when time.Time) reconcile.Result {
	if when.IsZero() {
		return reconcile.Result{}
	}
	return reconcile.Result{RequeueAfter: max(time.Until(when), time.Millisecond)}
}

// Note cuts a message to what an event can hold.
func Note(message string) string {
	const longest = 1000
	return strings.ToValidUTF8(message[:min(len(message), longest)], "")
}

// IgnoreStale drops the error of a write that was made from an old copy. The newer one brings its own event.
func IgnoreStale(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// ForgetManagers has an update clear the record of field managers, which would cost the API server much of each later write.
// It is for objects that only the hub writes.
func ForgetManagers(object client.Object) { object.SetManagedFields([]metav1.ManagedFieldsEntry{{}}) }

// Health says how a member stands.
func (h Hub) Health(ctx context.Context, name string) failover.Member {
	cluster := &sealiftv1alpha1.MemberCluster{}
	if apierrors.IsNotFound(h.Cache.Get(ctx, client.ObjectKey{Name: name}, cluster, client.UnsafeDisableDeepCopy)) {
		cluster = nil
	}
	return failover.Assess(cluster, h.Members.Contact(name))
}

// OnHealth has tell called whenever a member's Health may have changed. tell must not block.
func (h Hub) OnHealth(ctx context.Context, tell func(member string)) error {
	h.Members.Subscribe(func(state member.State) {
		// Whether failover is paused for one lost member depends on all the others.
		for _, name := range append(h.Members.Failing(), state.Name) {
			tell(name)
		}
	})
	generations := map[string]int64{}
	return Follow(ctx, h, &sealiftv1alpha1.MemberCluster{}, func(cluster *sealiftv1alpha1.MemberCluster, gone bool) {
		if gone || generations[cluster.Name] != cluster.Generation {
			tell(cluster.Name)
		}
		if generations[cluster.Name] = cluster.Generation; gone {
			delete(generations, cluster.Name)
		}
	})
}

// Follow calls see with each change to the hub's objects of a kind, and returns once it has seen all that exist.
func Follow[T client.Object](ctx context.Context, h Hub, kind T, see func(object T, gone bool)) error {
	source, err := h.Cache.GetInformer(ctx, kind)
	if err != nil {
		return fmt.Errorf("watching %T: %w", kind, err)
	}
	return informer.Follow(ctx, source, see)
}

// Annotate stores one annotation of an object, unless it is there already.
func (h Hub) Annotate(ctx context.Context, object client.Object, key, value string) error {
	if object.GetAnnotations()[key] == value {
		return nil
	}
	before, _ := object.DeepCopyObject().(client.Object)
	object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{key: value}))
	return client.IgnoreNotFound(h.Client.Patch(ctx, object, client.MergeFrom(before)))
}

// Delete deletes the object that was read, and no later one of its name.
func (h Hub) Delete(ctx context.Context, object client.Object) error {
	if object.GetDeletionTimestamp() != nil {
		return nil
	}
	return IgnoreStale(h.Client.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID())}))
}

// ChangeFinalizer applies controllerutil's AddFinalizer or RemoveFinalizer to an object, and stores any change.
func (h Hub) ChangeFinalizer(ctx context.Context, object client.Object, finalizer string, change func(client.Object, string) bool) error {
	before, _ := object.DeepCopyObject().(client.Object)
	if !change(object, finalizer) {
		return nil
	}
	return h.Client.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// OnEveryReplica is a task that a manager runs whether or not it leads.
type OnEveryReplica func(context.Context) error

// Start runs the task.
func (task OnEveryReplica) Start(ctx context.Context) error { return task(ctx) }

// NeedLeaderElection is false.
func (OnEveryReplica) NeedLeaderElection() bool { return false }
