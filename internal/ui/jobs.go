package ui

import (
	"context"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/workload"
)

// job is what a page shows of a wrapper. Its components stay out of the browser, since they may hold Secrets.
type job struct {
	viewsv1alpha1.JobSummary

	UID        types.UID `json:"uid"`
	Suspend    bool      `json:"suspend"`
	Deleting   bool      `json:"deleting"`
	RetryLimit int32     `json:"retryLimit"`
	// Components are each KIND/NAME.
	Components []string `json:"components"`
	// Owner is the kind of what it runs for, such as an array or a plain Job, and its name.
	Owner string `json:"owner,omitempty"`
}

func (f *feed) job(ctx context.Context) (job, error) {
	wrapper := &workloadv1beta2.AppWrapper{}
	if err := f.hub.Get(ctx, client.ObjectKey{Namespace: f.namespace, Name: f.name}, wrapper); err != nil {
		return job{}, err
	}
	gang, _ := workload.Parse(wrapper) // What could be read of it is worth showing.
	pods, gpus := workload.Size(gang.Demand())
	shown := job{
		JobSummary: lifecycle.Summary(wrapper, pods, gpus), UID: wrapper.UID, Suspend: wrapper.Spec.Suspend, Deleting: wrapper.DeletionTimestamp != nil,
		RetryLimit: lifecycle.ReadSettings(wrapper.Annotations).RetryLimit, Components: []string{},
	}
	if view := new(viewsv1alpha1.Gang); shown.Phase == "" && f.hub.Get(ctx, client.ObjectKeyFromObject(wrapper), view) == nil {
		lifecycle.ShowSent(&shown.JobSummary, view.Member)
	}
	shown.State = viewsv1alpha1.StateOf(workloadv1beta2.AppWrapperPhase(shown.Phase), wrapper.Spec.Suspend)
	for _, component := range gang.Components {
		shown.Components = append(shown.Components, strings.TrimSuffix(component.Object.GetKind()+"/"+component.Object.GetName(), "/"))
	}
	if owner := metav1.GetControllerOf(wrapper); owner != nil {
		shown.Owner = owner.Kind + "/" + owner.Name
	}
	return shown, nil
}
