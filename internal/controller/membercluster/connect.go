// Package membercluster keeps a link to each MemberCluster, on every replica. The leader
// writes down what it sees there, renews the credential, and clears a member that is removed.
package membercluster

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/controller/placement"
	"sealift.dev/sealift/internal/member"
)

// Add starts the reconcilers with the manager.
func Add(mgr manager.Manager, hub controller.Hub, placer *placement.Placer) error {
	// The fence that keeps a deposed leader from the hub's API server keeps it from the members too.
	hub.Members.Dial, hub.Members.Strays.Recorded = mgr.GetConfig().Dial, recorded(hub)
	c, options := &connector{hub}, controller.Options(4)
	options.NeedLeaderElection = new(false)
	err := builder.ControllerManagedBy(mgr).Named("memberlink").
		For(&sealiftv1alpha1.MemberCluster{}).
		Watches(&corev1.Secret{}, usersOf(hub)).
		WithOptions(options).
		Complete(c)
	return errors.Join(err, addReporter(mgr, hub, placer), addKeeper(mgr, hub),
		mgr.Add(controller.OnEveryReplica(func(ctx context.Context) error { return followRecords(ctx, hub) })))
}

type connector struct{ controller.Hub }

// usersOf maps a Secret to the members whose credential it is.
func usersOf(hub controller.Hub) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, secret client.Object) (requests []reconcile.Request) {
		for _, cluster := range hub.Clusters(ctx) {
			if cluster.Spec.SecretRef.Name == secret.GetName() {
				requests = append(requests, requestFor(cluster.Name))
			}
		}
		return requests
	})
}

// Admit refuses a cluster that is not the one which joined under a name, or has joined under another.
func Admit(ctx context.Context, hub controller.Hub, name, id string) error {
	for _, cluster := range hub.Clusters(ctx) {
		switch known := cluster.Status.ID; {
		case cluster.Name == name && known != "" && known != id:
			return errors.New("its address leads to another cluster than the one that joined")
		case cluster.Name != name && known == id:
			return fmt.Errorf("it leads to the same cluster as member %s", cluster.Name)
		}
	}
	return nil
}

func requestFor(name string) reconcile.Request {
	return reconcile.Request{NamespacedName: client.ObjectKey{Name: name}}
}

func (c *connector) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var cluster sealiftv1alpha1.MemberCluster
	if err := c.Cache.Get(ctx, request.NamespacedName, &cluster); err != nil {
		if apierrors.IsNotFound(err) {
			c.Members.Remove(request.Name)
		}
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	secret, access, err := accessTo(ctx, c.Cache, &cluster)
	// A removal ends by taking the credential away, which is no fault to report.
	if err == nil && (cluster.DeletionTimestamp == nil || access.Missing == "" || c.Members.State(cluster.Name).Link == nil) {
		c.Members.Connect(cluster.Name, access, string(secret.Data[sealiftv1alpha1.SecretTokenKey]))
	}
	return reconcile.Result{}, err
}

// accessTo gives an empty Secret where there is none.
func accessTo(ctx context.Context, hub client.Reader, cluster *sealiftv1alpha1.MemberCluster) (*corev1.Secret, member.Access, error) {
	secret, key := &corev1.Secret{}, client.ObjectKey{Namespace: sealiftv1alpha1.SystemNamespace, Name: cluster.Spec.SecretRef.Name}
	err := client.IgnoreNotFound(hub.Get(ctx, key, secret))
	access := member.Access{
		Endpoint: cluster.Spec.APIEndpoint, ProxyURL: cluster.Spec.ProxyURL, ServerName: cluster.Spec.TLSServerName,
		CABundle: string(secret.Data[sealiftv1alpha1.SecretCABundleKey]), Secret: key.Name,
	}
	if len(secret.Data[sealiftv1alpha1.SecretTokenKey]) == 0 {
		access.Missing = fmt.Sprintf("there is no Secret %s with a key %s", key, sealiftv1alpha1.SecretTokenKey)
	}
	return secret, access, err
}
