package membercluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/auth/rbac/validation"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/controller/placement"
	"sealift.dev/sealift/internal/failover"
	"sealift.dev/sealift/internal/informer"
	"sealift.dev/sealift/internal/install"
	"sealift.dev/sealift/internal/member"
)

// gather merges a burst of node changes into one write.
const gather = time.Second

type reporter struct {
	controller.Hub

	placer *placement.Placer
}

func addReporter(mgr manager.Manager, hub controller.Hub, placer *placement.Placer) error {
	r := &reporter{Hub: hub, placer: placer}
	return builder.ControllerManagedBy(mgr).
		For(&sealiftv1alpha1.MemberCluster{}).
		Watches(&corev1.Secret{}, usersOf(hub)).
		WatchesRawSource(source.Func(r.watchLinks)).
		WithOptions(controller.Options(4)).
		Complete(r)
}

func (r *reporter) watchLinks(ctx context.Context, queue controller.Queue) error {
	r.placer.OnSuspects(func(name string) { queue.Add(requestFor(name)) })
	r.Members.Strays.Subscribe(func(stray member.Stray) {
		if stray.Member != "" {
			queue.AddAfter(requestFor(stray.Member), gather)
		}
	})
	var watched sync.Map // each member's latest link
	r.Members.Subscribe(func(state member.State) {
		if last, _ := watched.Swap(state.Name, state.Link); state.Link != nil && last != state.Link {
			// This fails only if the link has broken, and then another state follows.
			_, _ = state.Link.Nodes.AddEventHandler(informer.Handler(func(*corev1.Node, bool) { queue.AddAfter(requestFor(state.Name), gather) }))
		}
	})
	return errors.Join(
		r.OnHealth(ctx, func(name string) { queue.Add(requestFor(name)) }),
		controller.Follow(ctx, r.Hub, &workv1alpha1.Work{}, func(work *workv1alpha1.Work, _ bool) {
			if binding.Stale(work) {
				queue.AddAfter(requestFor(binding.MemberOf(work)), gather/5)
			}
		}),
	)
}

func (r *reporter) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var cluster sealiftv1alpha1.MemberCluster
	if err := r.Client.Get(ctx, request.NamespacedName, &cluster); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if err := r.prepare(ctx, &cluster); err != nil {
		return reconcile.Result{}, controller.IgnoreStale(err)
	}
	secret, access, err := accessTo(ctx, r.Cache, &cluster)
	if err != nil {
		return reconcile.Result{}, err
	}

	before, status := cluster.Status.DeepCopy(), &cluster.Status
	// "member join" must not take the old credential's link for the new one's.
	if state := r.Members.State(cluster.Name); state.Access == access && (state.Link != nil || state.Err != nil) {
		describe(status, state, cluster.Generation)
		r.describeFailover(ctx, &cluster)
		if state.Link != nil || r.Health(ctx, cluster.Name).Fenced {
			describeStrays(status, r.Members.Strays.On(cluster.Name))
		}
	}
	status.SuspectNodes, status.CredentialExpires = r.placer.Suspects(cluster.Name), nil
	if _, expires := member.TokenTimes(secret); !expires.IsZero() {
		status.CredentialExpires = new(metav1.NewTime(expires))
	}
	if equality.Semantic.DeepEqual(before, status) {
		return reconcile.Result{}, nil
	}
	return reconcile.Result{}, controller.IgnoreStale(r.Client.Status().Update(ctx, &cluster))
}

// prepare gives a member its finalizer, its taints and the namespace for its Works.
func (r *reporter) prepare(ctx context.Context, cluster *sealiftv1alpha1.MemberCluster) error {
	if cluster.DeletionTimestamp != nil {
		return nil
	}
	before := cluster.DeepCopy()
	cluster.Spec.Taints = failover.Taints(&cluster.Spec, r.Members.Contact(cluster.Name), time.Now())
	if controllerutil.AddFinalizer(cluster, sealiftv1alpha1.MemberFinalizer); !equality.Semantic.DeepEqual(before, cluster) {
		if err := r.Client.Patch(ctx, cluster, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
			return err
		}
	}
	space := spaceOf(cluster)
	switch err := r.Cache.Get(ctx, client.ObjectKeyFromObject(space), space); {
	case space.DeletionTimestamp != nil:
		return fmt.Errorf("namespace %s is still being deleted", space.Name)
	case apierrors.IsNotFound(err):
		if err := r.Live.Create(ctx, space); client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("creating the namespace for the Works of %s: %w", cluster.Name, err)
		}
	}
	return nil
}

func spaceOf(cluster *sealiftv1alpha1.MemberCluster) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: workv1alpha1.ExecutionSpacePrefix + cluster.Name}}
}

// describe keeps what was last seen of a member that is out of reach.
func describe(status *sealiftv1alpha1.MemberClusterStatus, state member.State, generation int64) {
	ready := metav1.Condition{Type: sealiftv1alpha1.MemberReady, Status: metav1.ConditionFalse, ObservedGeneration: generation}
	switch {
	case state.Link != nil:
		ready.Status, ready.Reason = metav1.ConditionTrue, sealiftv1alpha1.ReasonClusterReady
		catalog := state.Link.Catalog()
		status.ID, status.KubernetesVersion, status.PodGroupVersion = state.Link.ID, catalog.KubernetesVersion, catalog.PodGroupVersion
		status.NodeSummary, status.Allocatable = state.Link.Capacity()
		if complete, lacking := validation.Covers(catalog.Rights, install.MemberRights()); complete {
			meta.RemoveStatusCondition(&status.Conditions, sealiftv1alpha1.MemberRightsComplete)
		} else {
			meta.SetStatusCondition(&status.Conditions, metav1.Condition{
				Type: sealiftv1alpha1.MemberRightsComplete, Status: metav1.ConditionFalse, Reason: "RightsMissing", Message: "the hub may not " + install.Rights(lacking),
			})
		}
	case state.Rejected():
		ready.Reason, ready.Message = sealiftv1alpha1.ReasonCredentialRejected, state.Problem()
	default:
		ready.Reason, ready.Message = sealiftv1alpha1.ReasonClusterNotReachable, state.Err.Error()
		// A network error names ports that differ on each try, so the first one stands.
		if old := meta.FindStatusCondition(status.Conditions, ready.Type); old != nil && old.Reason == ready.Reason && old.ObservedGeneration == generation {
			return
		}
	}
	meta.SetStatusCondition(&status.Conditions, ready)
}

func (r *reporter) describeFailover(ctx context.Context, cluster *sealiftv1alpha1.MemberCluster) {
	show := func(news bool, condition metav1.Condition) {
		if news {
			meta.SetStatusCondition(&cluster.Status.Conditions, condition)
		} else {
			meta.RemoveStatusCondition(&cluster.Status.Conditions, condition.Type)
		}
	}
	show(r.Members.Contact(cluster.Name).Paused(), metav1.Condition{
		Type: sealiftv1alpha1.MemberFailoverPaused, Status: metav1.ConditionTrue, Reason: "MostMembersLost", Message: failover.PausedWords,
	})
	show(slices.ContainsFunc(r.WorksOn(ctx, cluster.Name), func(work workv1alpha1.Work) bool { return binding.Stale(&work) }), metav1.Condition{
		Type: sealiftv1alpha1.MemberSwept, Status: metav1.ConditionFalse, Reason: "StaleCopies", Message: "it may hold copies of work that has moved or gone; they are deleted before it gets new work",
	})
}
