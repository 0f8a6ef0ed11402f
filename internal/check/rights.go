package check

import (
	"context"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/component-helpers/auth/rbac/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/chart"
	"sealift.dev/sealift/internal/install"
)

// rights asks the API server about each right in the chart's ClusterRole for the hub.
func rights(ctx context.Context, hub *install.Cluster) Finding {
	const check = "rights"
	role, err := hubRole(ctx, hub)
	if err != nil {
		return broken(check, err, reinstall)
	}
	var mu sync.Mutex
	var lacking []rbacv1.PolicyRule
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for _, rule := range role.Rules {
		for _, right := range validation.BreakdownRule(rule) {
			group.Go(func() error {
				allowed, err := hubMay(ctx, hub, right)
				mu.Lock()
				defer mu.Unlock()
				if !allowed {
					lacking = append(lacking, right)
				}
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return broken(check, err, "see that the API server is well")
	}
	if len(lacking) > 0 {
		return fail(check, "the hub may not "+install.Rights(lacking), reinstall)
	}
	return ok(check, "the hub has all that it needs")
}

// hubRole is that of a hub with a certificate from elsewhere, which needs the fewest rights.
func hubRole(ctx context.Context, hub client.Reader) (role rbacv1.ClusterRole, err error) {
	values, err := chart.Values{}.Set("certificates.secretName=any,certificates.caBundle=any")
	if err != nil {
		return role, err
	}
	release, err := install.Render(ctx, hub, "", values)
	roles, _ := release.Split("ClusterRole")
	for _, object := range roles {
		if object.GetName() == install.HubName {
			err = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &role)
		}
	}
	return role, err
}

func hubMay(ctx context.Context, hub client.Client, right rbacv1.PolicyRule) (bool, error) {
	resource, subresource, _ := strings.Cut(right.Resources[0], "/")
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:               serviceaccount.MakeUsername(sealiftv1alpha1.SystemNamespace, install.HubName),
		Groups:             slices.Concat(serviceaccount.MakeGroupNames(sealiftv1alpha1.SystemNamespace), []string{user.AllAuthenticated}),
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: right.Verbs[0], Group: right.APIGroups[0], Resource: resource, Subresource: subresource},
	}}
	err := hub.Create(ctx, review)
	return review.Status.Allowed, err
}
