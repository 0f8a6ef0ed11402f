package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"text/template"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/component-helpers/auth/rbac/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/chart"
	"sealift.dev/sealift/internal/member"
)

// Mint returns a new token for one of Sealift's ServiceAccounts.
func (c *Cluster) Mint(ctx context.Context, namespace, account string) (member.Token, error) {
	return member.Mint(ctx, c.typed, namespace, account)
}

// memberObjects are what joining makes on a member. The first owns the rest.
func memberObjects(account string) ([]*unstructured.Unstructured, error) {
	manifests, err := template.ParseFS(files, "manifests/member.yaml")
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if err := manifests.Execute(&text, account); err != nil {
		return nil, err
	}
	return chart.Decode(manifests.Name(), text.Bytes())
}

// Admit gives a hub its account and rights, and returns a token once those are in force.
func (c *Cluster) Admit(ctx context.Context, hub string) (member.Token, error) {
	account := member.Account(hub)
	objects, err := memberObjects(account)
	if err != nil {
		return member.Token{}, err
	}
	for i, object := range objects {
		owner := objects[0]
		if object.GetLabels()[sealiftv1alpha1.AggregateToHubLabel] != "" {
			// Were a part to go before the whole, the cluster's controller would write the whole again.
			owner = objects[slices.IndexFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetName() == member.RoleName })]
		}
		if i > 0 && object.GetKind() != "Namespace" {
			object.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: owner.GetAPIVersion(), Kind: owner.GetKind(), Name: owner.GetName(), UID: owner.GetUID()}})
		}
		// Under the hub's own name, so that other hubs' owner references stay.
		if err := apply(ctx, c, object, client.FieldOwner(account)); err != nil {
			return member.Token{}, err
		}
	}
	if err := c.awaitRights(ctx); err != nil {
		return member.Token{}, err
	}
	return c.Mint(ctx, sealiftv1alpha1.SystemNamespace, account)
}

// awaitRights waits for the cluster's controller manager to gather the hub's roles into one.
func (c *Cluster) awaitRights(ctx context.Context) error {
	err := wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		var whole rbacv1.ClusterRole
		var parts rbacv1.ClusterRoleList
		err := errors.Join(c.Get(ctx, client.ObjectKey{Name: member.RoleName}, &whole), c.List(ctx, &parts, client.MatchingLabels{sealiftv1alpha1.AggregateToHubLabel: "true"}))
		return !slices.ContainsFunc(parts.Items, func(part rbacv1.ClusterRole) bool {
			covered, _ := validation.Covers(whole.Rules, part.Rules)
			return !covered
		}), err
	})
	if err != nil {
		return fmt.Errorf("waiting for its controller manager to fill ClusterRole %s: %w", member.RoleName, err)
	}
	return nil
}

func anchor(hub string) *rbacv1.ClusterRole {
	return &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: member.Account(hub)}}
}

// AllowCordon lets a hub cordon the idle nodes of a cluster that it has made. It must come before Admit.
func (c *Cluster) AllowCordon(ctx context.Context) error {
	manifests, err := files.ReadFile("manifests/on-demand.yaml")
	if err != nil {
		return err
	}
	return Apply(ctx, c, manifests)
}
