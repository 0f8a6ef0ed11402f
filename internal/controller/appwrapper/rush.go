package appwrapper

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/controller/rush"
	"sealift.dev/sealift/internal/lifecycle"
)

// This file deals with the news that a rush holds back.

// lookAgain is for a report that turns out to change nothing, and so brings no event.
const lookAgain = 10 * time.Second

// putOff reports whether a wrapper's first status is to wait: for a large rush to pass, and then for the report that has waited too.
func (r *reconciler) putOff(ctx context.Context, j *job, decision lifecycle.Decision) bool {
	key := client.ObjectKeyFromObject(j.Gang.Wrapper)
	request := reconcile.Request{NamespacedName: key}
	switch {
	case !decision.CanWait:
	case r.Rush.PutOff(key, rush.News{Namespace: key.Namespace, FirstPhase: true, Wake: func() { r.queue.Add(request) }}):
		return true
	case r.Rush.Due(key) && r.newsOnItsWay(ctx, j):
		r.queue.AddAfter(request, lookAgain)
		return true
	}
	r.Rush.Forget(key)
	return false
}

// newsOnItsWay reports whether delivery knows more than the binding shows, and hurries it. No attempt is cut short before it has come: it may be a success.
func (r *reconciler) newsOnItsWay(ctx context.Context, j *job) bool {
	if j.work == nil || j.Work.Deleting || j.Binding.Deleting || j.Work.Attempt != j.Binding.Attempt {
		return false
	}
	key, work := client.ObjectKeyFromObject(j.work), &workv1alpha1.Work{}
	if r.Rush.Hurry(key) {
		return true
	}
	// Read again, since a report may have been stored after the first look.
	return r.Client.Get(ctx, key, work) == nil && len(work.Status.ManifestStatuses) > 0 && !equality.Semantic.DeepEqual(binding.ReportOf(work), j.Binding.Report)
}
