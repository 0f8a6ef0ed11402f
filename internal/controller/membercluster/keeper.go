package membercluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	"sealift.dev/sealift/internal/member"
)

// keeper does what takes a request to the member, so that no member's status waits for that.
type keeper struct{ controller.Hub }

func addKeeper(mgr manager.Manager, hub controller.Hub) error {
	return builder.ControllerManagedBy(mgr).Named("membercredential").
		Watches(&corev1.Secret{}, usersOf(hub)).
		WatchesRawSource(source.Func(func(ctx context.Context, queue controller.Queue) error {
			return hub.OnHealth(ctx, func(name string) { queue.Add(requestFor(name)) })
		})).
		WithOptions(controller.Options(16)).
		Complete(&keeper{hub})
}

func (k *keeper) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var cluster sealiftv1alpha1.MemberCluster
	if err := k.Client.Get(ctx, request.NamespacedName, &cluster); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if cluster.DeletionTimestamp == nil {
		next, err := k.renew(ctx, &cluster)
		return controller.At(next), err
	}
	if err := k.remove(ctx, &cluster); client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, fmt.Errorf("removing member %s: %w", cluster.Name, err)
	}
	// Until it has gone, the hub's own cache is read again.
	return reconcile.Result{RequeueAfter: 250 * time.Millisecond}, nil
}

// renew returns when the token is next due; zero if something else must happen first.
func (k *keeper) renew(ctx context.Context, cluster *sealiftv1alpha1.MemberCluster) (time.Time, error) {
	secret, access, err := accessTo(ctx, k.Client, cluster)
	due, _ := member.TokenTimes(secret)
	state := k.Members.State(cluster.Name)
	switch {
	case err != nil || due.IsZero() || state.Link == nil || state.Access != access:
		return time.Time{}, err
	case time.Now().Before(due):
		return due, nil
	}
	token, err := member.Mint(ctx, state.Link.Client, sealiftv1alpha1.SystemNamespace, member.Account(k.ID))
	if err == nil {
		token.PutInto(secret)
		err = controller.IgnoreStale(k.Client.Update(ctx, secret))
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("renewing the credential for %s: %w", cluster.Name, err)
	}
	return time.Time{}, nil
}

// remove takes the hub's work off a member, and then its credential. On one that is out of reach, both stay.
func (k *keeper) remove(ctx context.Context, cluster *sealiftv1alpha1.MemberCluster) error {
	space := spaceOf(cluster)
	var works workv1alpha1.WorkList
	err := k.Cache.List(ctx, &works, client.InNamespace(space.Name))
	if err == nil && len(works.Items) == 0 {
		err = k.Live.List(ctx, &works, client.InNamespace(space.Name))
	}
	for i := range works.Items {
		if !k.running(ctx, &works.Items[i]) {
			err = errors.Join(err, k.Delete(ctx, &works.Items[i]))
		}
	}
	state := k.Members.State(cluster.Name)
	if err != nil || len(works.Items) > 0 || (state.Link == nil && state.Err == nil) {
		return err
	}
	if state.Link != nil {
		// All that joining made there goes with its owner. A credential that someone made by hand has none.
		err := state.Link.Client.RbacV1().ClusterRoles().Delete(ctx, member.Account(k.ID), metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
		if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) && !apierrors.IsUnauthorized(err) {
			return err
		}
	}
	err = errors.Join(
		client.IgnoreNotFound(k.Live.Delete(ctx, space)),
		k.Live.DeleteAllOf(ctx, &corev1.Secret{}, client.InNamespace(sealiftv1alpha1.SystemNamespace), client.MatchingLabels{sealiftv1alpha1.MemberLabel: cluster.Name}),
	)
	if err != nil {
		return err
	}
	return k.ChangeFinalizer(ctx, cluster, sealiftv1alpha1.MemberFinalizer, controllerutil.RemoveFinalizer)
}

// running reports whether a Work's attempt has no ending on record. Its lifecycle stores one, and then deletes it.
func (k *keeper) running(ctx context.Context, work *workv1alpha1.Work) bool {
	stored, err := controller.GetBinding(ctx, k.Cache, binding.Of(work))
	if err != nil || !binding.ForGang(work) {
		return false
	}
	gang, err := binding.Read(stored)
	return err == nil && gang.ID() == member.WorkOf(work) && gang.Plan != nil &&
		!slices.ContainsFunc(gang.History, func(past sealiftv1alpha1.Attempt) bool { return past.Number == gang.Attempt })
}
