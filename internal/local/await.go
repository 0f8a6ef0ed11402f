package local

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	"sealift.dev/sealift/internal/local/fleet"
)

// await repeats a check until it passes. If ctx ends first, it returns the check's last error.
func await(ctx context.Context, check func() error) error {
	var last error
	err := wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(context.Context) (bool, error) {
		err := check()
		if ctx.Err() == nil {
			last = err
		}
		return err == nil, nil
	})
	if err != nil && last != nil {
		return last
	}
	return err
}

func awaitPort(ctx context.Context, port int) error {
	return await(ctx, func() error {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", address(port))
		if err != nil {
			return err
		}
		return connection.Close()
	})
}

// awaitReadyz waits for a kubeconfig's API server, or for another server with a certificate from the same authority.
func awaitReadyz(ctx context.Context, kubeconfig, server string) error {
	api, err := discoveryClient(kubeconfig, server)
	if err != nil {
		return err
	}
	// A scheduler has had this path only since Kubernetes 1.31. An older one is as ready as it can say once it answers.
	return await(ctx, func() error {
		return client.IgnoreNotFound(api.RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error())
	})
}

// awaitAggregation waits until an aggregated ClusterRole lets its holders watch something in an API group.
func awaitAggregation(ctx context.Context, cluster client.Client, name, group string) error {
	return await(ctx, func() error {
		var role rbacv1.ClusterRole
		if err := cluster.Get(ctx, client.ObjectKey{Name: name}, &role); err != nil {
			return err
		}
		if !slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
			return slices.Contains(rule.APIGroups, group) && slices.Contains(rule.Verbs, "watch")
		}) {
			return fmt.Errorf("ClusterRole %s has no rules for %s yet", name, group)
		}
		return nil
	})
}

// awaitReady waits until the hub answers, and has some members' nodes in its ledger. Unless they are none, those of the local provider count too.
func (h Home) awaitReady(ctx context.Context, members []fleet.Member) error {
	ctx, cancel := context.WithTimeout(ctx, startWithin)
	defer cancel()
	hub, err := connect(ctx, h.Kubeconfig())
	if err == nil {
		err = awaitViews(ctx, h.Kubeconfig())
	}
	if err == nil {
		err = await(ctx, func() error { return checkMembers(ctx, hub, members) })
	}
	if err != nil {
		return fmt.Errorf("the fleet is not ready (%w); see the logs in %s", err, h.path("logs"))
	}
	return nil
}

// awaitViews waits for discovery, which lists an aggregated API a moment after it is served. Until then kubectl complains.
func awaitViews(ctx context.Context, kubeconfig string) error {
	api, err := discoveryClient(kubeconfig, "")
	if err != nil {
		return err
	}
	return await(ctx, func() error {
		_, lists, err := api.ServerGroupsAndResourcesWithContext(ctx)
		if !slices.ContainsFunc(lists, func(list *metav1.APIResourceList) bool {
			return list.GroupVersion == viewsv1alpha1.GroupVersion.String()
		}) {
			return errors.Join(err, errors.New("the hub's API server does not list the views yet"))
		}
		return nil
	})
}

func checkMembers(ctx context.Context, hub client.Client, members []fleet.Member) error {
	var usages viewsv1alpha1.MemberUsageList
	if err := hub.List(ctx, &usages); err != nil {
		return err
	}
	var joined sealiftv1alpha1.MemberClusterList
	if err := hub.List(ctx, &joined); err != nil {
		return err
	}
	for _, cluster := range joined.Items {
		if len(members) > 0 && cluster.Annotations[sealiftv1alpha1.ClusterAnnotation] != "" && cluster.Spec.Provider == sealiftv1alpha1.LocalProvider && cluster.DeletionTimestamp == nil {
			members = append(slices.Clip(members), fleet.Member{Name: cluster.Name})
		}
	}
	for _, m := range members {
		var cluster sealiftv1alpha1.MemberCluster
		if err := hub.Get(ctx, client.ObjectKey{Name: m.Name}, &cluster); err != nil {
			return err
		}
		connected := slices.ContainsFunc(usages.Items, func(usage viewsv1alpha1.MemberUsage) bool { return usage.Name == m.Name && usage.Connected })
		if !connected || !meta.IsStatusConditionTrue(cluster.Status.Conditions, sealiftv1alpha1.MemberReady) {
			return fmt.Errorf("the hub is not connected to %s", m.Name)
		}
	}
	return nil
}
