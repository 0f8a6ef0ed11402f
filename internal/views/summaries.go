package views

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/informer"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/workload"
)

// followSizes reads each job's components once, as it comes, so that a list of thousands need read none.
func (s *server) followSizes(ctx context.Context) error {
	jobs, err := s.Cache.GetInformer(ctx, &workloadv1beta2.AppWrapper{})
	if err == nil {
		_, err = jobs.AddEventHandler(informer.Handler(func(job *workloadv1beta2.AppWrapper, gone bool) {
			if gone {
				s.sizes.Delete(job.UID)
			} else {
				s.sizeOf(job)
			}
		}))
	}
	return err
}

func (s *server) sizeOf(job *workloadv1beta2.AppWrapper) (pods, gpus int64) {
	stored, _ := s.sizes.Load(job.UID)
	size, known := stored.([2]int64)
	if !known {
		gang, _ := workload.Parse(job) // What could be read of it is worth showing.
		size[0], size[1] = workload.Size(gang.Demand())
		s.sizes.Store(job.UID, size)
	}
	return size[0], size[1]
}

func (s *server) summaries(r *http.Request) (runtime.Object, error) {
	selector, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	wanted, err := jobQueryOf(r.URL.Query())
	if err != nil {
		return nil, err
	}
	var jobs workloadv1beta2.AppWrapperList
	var bindings workv1alpha2.ResourceBindingList
	here := client.InNamespace(r.PathValue("namespace"))
	err = errors.Join(s.Cache.List(r.Context(), &jobs, here, client.MatchingLabelsSelector{Selector: selector}, client.UnsafeDisableDeepCopy), s.Cache.List(r.Context(), &bindings, here, client.UnsafeDisableDeepCopy))
	members, list := map[types.UID]string{}, &viewsv1alpha1.JobSummaryList{Items: make([]viewsv1alpha1.JobSummary, len(jobs.Items))}
	for i := range bindings.Items {
		for _, cluster := range bindings.Items[i].Spec.Clusters {
			members[bindings.Items[i].Spec.Resource.UID] = cluster.Name
		}
	}
	queues := s.Placer.QueuesOfJobs()
	for i := range jobs.Items {
		job, line := &jobs.Items[i], &list.Items[i]
		pods, gpus := s.sizeOf(job)
		*line = lifecycle.Summary(job, pods, gpus)
		line.Member, line.Queue = members[job.UID], cmp.Or(queues[job.UID], job.Labels[sealiftv1alpha1.QueueLabel])
		lifecycle.ShowSent(line, line.Member)
		line.State = viewsv1alpha1.StateOf(workloadv1beta2.AppWrapperPhase(line.Phase), job.Spec.Suspend)
	}
	list.Items, list.Page = wanted.answer(list.Items)
	return list, err
}
