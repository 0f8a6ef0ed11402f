package ui

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

type resource struct {
	sealiftv1alpha1.CloudResourceStatus

	Namespace string      `json:"namespace"`
	Name      string      `json:"name"`
	Created   metav1.Time `json:"created"`
	Plan      string      `json:"plan"`
	Secret    string      `json:"secret"`
}

// resources are those of the page's namespace, or the one that it names.
func (f *feed) resources(ctx context.Context) ([]resource, error) {
	var list sealiftv1alpha1.CloudResourceList
	var err error
	if f.name == "" {
		err = f.hub.List(ctx, &list, client.InNamespace(f.namespace))
	} else {
		list.Items = make([]sealiftv1alpha1.CloudResource, 1)
		err = f.hub.Get(ctx, client.ObjectKey{Namespace: f.namespace, Name: f.name}, &list.Items[0])
	}
	return each(list.Items, func(r *sealiftv1alpha1.CloudResource) resource {
		return resource{r.Status, r.Namespace, r.Name, r.CreationTimestamp, r.Spec.Plan, r.SecretName()}
	}), err
}
