// Package install puts the chart's objects into a hub's API server, takes them
// out again, and joins members to it. Doing any of it twice changes nothing.
package install

import (
	"context"
	"embed"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	"sealift.dev/sealift/internal/chart"
)

const (
	// HubName names the hub's ServiceAccount, Service and lease.
	HubName = "sealift-hub"
	// RunnerName names the runners' ServiceAccount.
	RunnerName = "sealift-runner"
	// HubHost is the name that the hub's serving certificate must be for.
	HubHost = HubName + "." + sealiftv1alpha1.SystemNamespace + ".svc"
	// ViewsService names the APIService of the views.
	ViewsService = "v1alpha1." + viewsv1alpha1.GroupName

	owner = client.FieldOwner("sealift-install")
)

//go:embed crds manifests
var files embed.FS

// Apply makes a cluster hold some YAML manifests, by server-side apply.
func Apply(ctx context.Context, cluster client.Client, manifests []byte) error {
	objects, err := chart.Decode("manifests", manifests)
	for _, object := range objects {
		if err := apply(ctx, cluster, object, owner); err != nil {
			return err
		}
	}
	return err
}

// apply leaves the stored object in the one that it is given.
func apply(ctx context.Context, cluster client.Client, object *unstructured.Unstructured, options ...client.ApplyOption) error {
	if err := cluster.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), append(options, client.ForceOwnership)...); err != nil {
		return fmt.Errorf("installing %s %s: %w", object.GetKind(), object.GetName(), err)
	}
	return nil
}
