package cli

import (
	"cmp"
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
)

// follow keeps some jobs up to date, and calls done with each new state of each until it has returned true for all.
func (h *hub) follow(ctx context.Context, jobs []*workloadv1beta2.AppWrapper, done func(job *workloadv1beta2.AppWrapper, gone bool) bool) error {
	pending := slices.Clone(jobs)
	see := func(job, now *workloadv1beta2.AppWrapper, gone bool) bool {
		if *job = *now; gone && job.DeletionTimestamp == nil {
			job.DeletionTimestamp = new(metav1.Now())
		}
		return done(job, gone)
	}
	for len(pending) > 0 {
		// One watch serves all the jobs of a namespace.
		namespace := pending[0].Namespace
		options := []client.ListOption{client.InNamespace(namespace)}
		if len(jobs) == 1 {
			options = append(options, client.MatchingFields{metav1.ObjectNameField: jobs[0].Name})
		}
		var list workloadv1beta2.AppWrapperList
		if err := h.List(ctx, &list, options...); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		listed := map[types.UID]*workloadv1beta2.AppWrapper{}
		for _, job := range pointers(list.Items) {
			listed[job.UID] = job
		}
		pending = slices.DeleteFunc(pending, func(job *workloadv1beta2.AppWrapper) bool {
			if now := listed[job.UID]; now != nil {
				return see(job, now, false)
			}
			return job.Namespace == namespace && see(job, job, true)
		})
		here := func(job *workloadv1beta2.AppWrapper) bool { return job.Namespace == namespace }
		if !slices.ContainsFunc(pending, here) {
			continue
		}

		watcher, err := h.Watch(ctx, &list, append(options, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.ResourceVersion}})...)
		if err != nil && !apierrors.IsResourceExpired(err) {
			return cmp.Or(context.Cause(ctx), err)
		} else if err != nil {
			continue
		}
		for event := range watcher.ResultChan() {
			now, ok := event.Object.(*workloadv1beta2.AppWrapper)
			if !ok {
				break
			}
			pending = slices.DeleteFunc(pending, func(job *workloadv1beta2.AppWrapper) bool {
				return job.UID == now.UID && see(job, now, event.Type == watch.Deleted)
			})
			if !slices.ContainsFunc(pending, here) {
				break
			}
		}
		watcher.Stop()
	}
	return nil
}

// followArray keeps an array up to date until it has ended, paused or gone.
func (h *hub) followArray(ctx context.Context, sweep *sealiftv1alpha1.JobArray) error {
	over := func(now *sealiftv1alpha1.JobArray, gone bool) bool {
		if gone || now.UID != sweep.UID {
			sweep.DeletionTimestamp = new(metav1.Now())
		} else if now.Generation >= sweep.Generation {
			*sweep = *now
		}
		return sweep.DeletionTimestamp != nil || sweep.Phase().Final() || (sweep.Phase() == sealiftv1alpha1.ArrayPaused && sweep.Status.Running == 0)
	}
	now := &sealiftv1alpha1.JobArray{}
	if err := h.Get(ctx, client.ObjectKeyFromObject(sweep), now); client.IgnoreNotFound(err) != nil || over(now, err != nil) {
		return cmp.Or(context.Cause(ctx), client.IgnoreNotFound(err))
	}
	return each(ctx, h, &sealiftv1alpha1.JobArrayList{}, []client.ListOption{client.InNamespace(sweep.Namespace), client.MatchingFields{metav1.ObjectNameField: sweep.Name}}, over)
}

// each calls see with every state of some objects, through restarts of the hub, until it returns true or ctx ends.
func each[T client.Object](ctx context.Context, h *hub, kind client.ObjectList, options []client.ListOption, see func(object T, gone bool) bool) error {
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			list, _ := kind.DeepCopyObject().(client.ObjectList)
			return list, h.List(ctx, list, options...)
		},
		WatchFuncWithContext: func(ctx context.Context, raw metav1.ListOptions) (watch.Interface, error) {
			return h.Watch(ctx, kind, append(slices.Clone(options), &client.ListOptions{Raw: &raw})...)
		},
	}
	_, err := watchtools.UntilWithSync(ctx, source, *new(T), nil, func(event watch.Event) (bool, error) {
		object, ok := event.Object.(T)
		return ok && see(object, event.Type == watch.Deleted), nil
	})
	return cmp.Or(context.Cause(ctx), err)
}
