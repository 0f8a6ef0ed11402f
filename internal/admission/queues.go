package admission

import (
	"context"
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/document"
	"sealift.dev/sealift/internal/provision"
	"sealift.dev/sealift/internal/scheduler"
)

// checkQueue refuses a Queue that makes no sense.
func checkQueue(_ context.Context, request admission.Request) admission.Response {
	var queue sealiftv1alpha1.Queue
	if err := document.Unmarshal(request.Object.Raw, &queue); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	return respond(&queue, append(scheduler.CheckQueue(queue.Spec), provision.Check(queue.Spec.Provisioning)...))
}

// checkQueueName warns of a new Kueue label that names no Queue, since the job will go to another.
func (v *validator) checkQueueName(ctx context.Context, old, wrapper *workloadv1beta2.AppWrapper) []string {
	name := wrapper.Labels[sealiftv1alpha1.KueueQueueLabel]
	if name == old.Labels[sealiftv1alpha1.KueueQueueLabel] || name == "" || wrapper.Labels[sealiftv1alpha1.QueueLabel] != "" ||
		!apierrors.IsNotFound(v.Live.Get(ctx, client.ObjectKey{Name: name}, &sealiftv1alpha1.Queue{})) {
		return nil
	}
	return []string{fmt.Sprintf("label %s names %s, and there is no such Queue; the job goes to its namespace's queue, or to default", sealiftv1alpha1.KueueQueueLabel, name)}
}
