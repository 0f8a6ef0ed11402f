package ui

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/workload"
)

// array is what a page shows of a JobArray. Like a job's, its components stay out of the browser.
type array struct {
	sealiftv1alpha1.JobArrayStatus

	Namespace string      `json:"namespace"`
	Name      string      `json:"name"`
	UID       types.UID   `json:"uid"`
	Created   metav1.Time `json:"created"`
	User      string      `json:"user,omitempty"`
	Indexes   string      `json:"indexes"`
	Limit     int32       `json:"limit,omitempty"`
	Suspend   bool        `json:"suspend"`
	Deleting  bool        `json:"deleting"`
}

func arrayOf(a *sealiftv1alpha1.JobArray) array {
	return array{
		JobArrayStatus: a.Status, Namespace: a.Namespace, Name: a.Name, UID: a.UID, Created: a.CreationTimestamp, User: workload.UserOf(a),
		Indexes: a.Spec.Indexes, Limit: a.Spec.Limit, Suspend: a.Spec.Suspend, Deleting: a.DeletionTimestamp != nil,
	}
}

func (f *feed) arrays(ctx context.Context) ([]array, error) {
	var list sealiftv1alpha1.JobArrayList
	err := f.hub.List(ctx, &list, client.InNamespace(f.namespace))
	return each(list.Items, arrayOf), err
}

func (f *feed) array(ctx context.Context) (array, error) {
	var stored sealiftv1alpha1.JobArray
	err := f.hub.Get(ctx, client.ObjectKey{Namespace: f.namespace, Name: f.name}, &stored)
	return arrayOf(&stored), err
}
