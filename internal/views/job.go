package views

import (
	"context"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/workload"
)

// job is a wrapper and its binding, which is nil until the job first seeks room.
type job struct {
	*workloadv1beta2.AppWrapper

	binding *binding.Gang
	// orphan is the binding of an earlier job of this name, which must go before this one can have its own.
	orphan *binding.Gang
}

func keyOf(r *http.Request) client.ObjectKey {
	return client.ObjectKey{Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}
}

// readJob reads from the caches, or live: a user who has just seen a job change must not be told of its past.
func readJob(ctx context.Context, from client.Reader, key client.ObjectKey) (job, error) {
	j := job{AppWrapper: &workloadv1beta2.AppWrapper{}}
	if err := from.Get(ctx, key, j.AppWrapper); apierrors.IsNotFound(err) {
		return j, apierrors.NewNotFound(workloadv1beta2.GroupVersion.WithResource("appwrappers").GroupResource(), key.Name)
	} else if err != nil {
		return j, err
	}
	stored := &workv1alpha2.ResourceBinding{}
	switch err := from.Get(ctx, binding.Key(key), stored); {
	case err != nil:
		return j, client.IgnoreNotFound(err)
	case stored.Spec.Resource.UID != j.UID:
		j.orphan = &binding.Gang{ResourceBinding: stored}
		return j, nil
	default:
		j.binding, err = binding.Read(stored)
		return j, err
	}
}

// attempts lists the job's ended attempts and then the one that runs, if any does.
func (j job) attempts() []sealiftv1alpha1.Attempt {
	if j.binding == nil {
		return nil
	}
	history := j.binding.History
	if j.binding.Plan == nil || (len(history) > 0 && history[len(history)-1].Number == j.binding.Attempt) {
		return history
	}
	running := sealiftv1alpha1.Attempt{Number: j.binding.Attempt, Member: j.binding.Member(), Retries: j.Status.Retries, Started: metav1.Now()}
	if deployed := meta.FindStatusCondition(j.Status.Conditions, string(workloadv1beta2.ResourcesDeployed)); deployed != nil && deployed.Status == metav1.ConditionTrue {
		running.Started = deployed.LastTransitionTime
	}
	running.Fault = j.binding.Report().First(func(o *sealiftv1alpha1.ObjectReport) *sealiftv1alpha1.Fault { return o.Failure })
	return append(history, running)
}

// ranks counts the job's ranks. A Job that runs in waves has more of them than pods, wherever it stands among the components.
func (j job) ranks() int64 {
	gang, _ := workload.Parse(j.AppWrapper) // What cannot be read of it has no pods.
	ranks, _ := workload.Size(gang.Demand())
	for _, component := range gang.Components {
		completions, _, _ := unstructured.NestedInt64(component.Object.Object, "spec", "completions")
		ranks = max(ranks, completions)
	}
	return ranks
}
