// Package jobnews tells of each turn in a job's life, in an Event and in the hub's log. It reads stored
// statuses, so it tells nothing that did not happen. Every replica follows them; only the leader tells.
package jobnews

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	eventsclient "k8s.io/client-go/kubernetes/typed/events/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/plainjob"
)

// The reasons of good news.
const (
	placed    = "Placed"
	succeeded = "Succeeded"
)

// standing is the part of a job's status that can be news.
type standing struct {
	phase     workloadv1beta2.AppWrapperPhase
	situation string
}

// Add starts it with the manager.
func Add(mgr manager.Manager, hub controller.Hub) error {
	api, err := eventsclient.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	broadcaster := events.NewBroadcaster(patientSink{&events.EventSinkImpl{Interface: api}, hub.Rush, make(chan struct{}, writers)})
	recorder := broadcaster.NewRecorder(mgr.GetScheme(), "sealift-hub")
	return mgr.Add(controller.OnEveryReplica(func(ctx context.Context) error {
		if err := broadcaster.StartRecordingToSinkWithContext(ctx); err != nil {
			return err
		}
		seen := map[types.UID]standing{}
		return controller.Follow(ctx, hub, &workloadv1beta2.AppWrapper{}, func(job *workloadv1beta2.AppWrapper, gone bool) {
			before, known := seen[job.UID]
			if delete(seen, job.UID); gone || !hub.Manages(job) {
				return
			}
			now := standing{job.Status.Phase, lifecycle.Situation(job)}
			// What a replica finds when it starts has been told already.
			if seen[job.UID] = now; known && controller.Leads(mgr) {
				if member := placedUnseen(ctx, hub, job, before); member != "" {
					record(ctx, recorder, job, corev1.EventTypeNormal, placed, lifecycle.Placed(member))
				}
				if sort, reason := turn(before, now); reason != "" {
					record(ctx, recorder, job, sort, reason, now.situation)
				}
			}
		})
	}))
}

// placedUnseen names the member of a job that has passed over Resuming, as after a large rush or a crash.
func placedUnseen(ctx context.Context, hub controller.Hub, job *workloadv1beta2.AppWrapper, before standing) string {
	early := []workloadv1beta2.AppWrapperPhase{workloadv1beta2.AppWrapperEmpty, workloadv1beta2.AppWrapperSuspended}
	if now := job.Status.Phase; !slices.Contains(early, before.phase) || slices.Contains(early, now) || now == workloadv1beta2.AppWrapperResuming {
		return ""
	}
	var b workv1alpha2.ResourceBinding
	if hub.Cache.Get(ctx, binding.Key(client.ObjectKeyFromObject(job)), &b, client.UnsafeDisableDeepCopy) != nil || b.Spec.Resource.UID != job.UID || len(b.Spec.Clusters) == 0 {
		return ""
	}
	return b.Spec.Clusters[0].Name
}

// turn gives no reason for a change that is no news.
func turn(before, now standing) (sort, reason string) {
	switch {
	case now.phase == workloadv1beta2.AppWrapperSuspended && now != before && strings.HasPrefix(now.situation, "needs "): // The scheduler's verdicts all begin so.
		return corev1.EventTypeNormal, "Waiting"
	case now.phase == before.phase:
	case now.phase == workloadv1beta2.AppWrapperResuming:
		return corev1.EventTypeNormal, placed
	case now.phase == workloadv1beta2.AppWrapperResetting:
		return corev1.EventTypeWarning, "Interrupted"
	case now.phase == workloadv1beta2.AppWrapperSucceeded:
		return corev1.EventTypeNormal, succeeded
	case now.phase == workloadv1beta2.AppWrapperFailed:
		return corev1.EventTypeWarning, "Failed"
	}
	return "", ""
}

// record puts the Event on the object that the user made. An array speaks for those of its indexes that go well.
func record(ctx context.Context, recorder events.EventRecorder, job *workloadv1beta2.AppWrapper, sort, reason, note string) {
	klog.FromContext(ctx).Info(reason, "job", klog.KObj(job), "uid", job.UID, "note", note)
	if owner := plainjob.Owner(job); owner != nil {
		// The wrapper's version keeps the recorder from taking two Events of one reason for a repeat.
		regarding := &corev1.ObjectReference{APIVersion: owner.APIVersion, Kind: owner.Kind, Namespace: job.Namespace, Name: owner.Name, UID: owner.UID}
		recorder.Eventf(regarding, job, sort, reason, "Run", "%s", controller.Note(note))
	} else if sort == corev1.EventTypeWarning || job.Labels[sealiftv1alpha1.ArrayLabel] == "" {
		recorder.Eventf(job, nil, sort, reason, "Run", "%s", controller.Note(note))
	}
}
