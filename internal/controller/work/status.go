package work

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/controller/rush"
	"sealift.dev/sealift/internal/delivery"
)

// Each write of a report costs two more, to the binding and the wrapper. So only
// news that the lifecycle acts on at once is written at once.
const (
	// gather lets a gang pass through its early stages in one write.
	gather = 700 * time.Millisecond
	// steady is how long a node must stay the slow one to be worth naming.
	steady = 3 * time.Second
	// perPod adds to both, since a large gang takes longer over each stage. A trouble never waits for it.
	perPod = 20 * time.Millisecond
)

// pendingReport is a change that has not been written yet.
type pendingReport struct {
	since time.Time
	slow  []string
}

// hold says how long a fresh report should wait before it replaces the stored one.
func (p *pendingReport) hold(stored, fresh []sealiftv1alpha1.ObjectReport, pods int, now time.Time) time.Duration {
	same := func(view func(sealiftv1alpha1.ObjectReport) sealiftv1alpha1.ObjectReport) bool {
		return slices.EqualFunc(stored, fresh, func(a, b sealiftv1alpha1.ObjectReport) bool { return equality.Semantic.DeepEqual(view(a), view(b)) })
	}
	if !same(decisive) || equality.Semantic.DeepEqual(stored, fresh) {
		*p = pendingReport{}
		return 0
	}
	wait := gather
	var slow []string
	if same(withoutSlow) {
		wait = steady
		for _, object := range fresh {
			slow = append(slow, object.Slow)
		}
	}
	if same(troubles) {
		wait += time.Duration(pods) * perPod
	}
	if p.since.IsZero() || !slices.Equal(p.slow, slow) {
		*p = pendingReport{since: now, slow: slow}
	}
	left := p.since.Add(wait).Sub(now)
	if left <= 0 {
		*p = pendingReport{}
	}
	return max(left, 0)
}

func withoutSlow(r sealiftv1alpha1.ObjectReport) sealiftv1alpha1.ObjectReport {
	r.Slow = ""
	return r
}

func troubles(r sealiftv1alpha1.ObjectReport) sealiftv1alpha1.ObjectReport {
	return sealiftv1alpha1.ObjectReport{Message: r.Message, Trouble: r.Trouble, Refusal: r.Refusal}
}

// decisive keeps the parts of a report that end an attempt, free its room, or show it ready.
func decisive(r sealiftv1alpha1.ObjectReport) sealiftv1alpha1.ObjectReport {
	kept := sealiftv1alpha1.ObjectReport{
		UID: r.UID, State: r.State, FailedPods: r.FailedPods, ExitCodes: r.ExitCodes,
		Failure: r.Failure, Disruption: r.Disruption, Live: r.Live && r.State != sealiftv1alpha1.ObjectActive,
	}
	if r.Stage == sealiftv1alpha1.StageReady {
		kept.Stage = r.Stage
	}
	if r.Silent != "" {
		kept.Silent = "some node"
	}
	return kept
}

// goesWell reports whether the objects are all there and nothing is amiss with any.
func goesWell(objects []sealiftv1alpha1.ObjectReport) bool {
	return !slices.ContainsFunc(objects, func(o sealiftv1alpha1.ObjectReport) bool {
		return (o.State != sealiftv1alpha1.ObjectActive && o.State != sealiftv1alpha1.ObjectSucceeded) || o.FailedPods || cmp.Or(o.Failure, o.Disruption, o.Trouble, o.Refusal) != nil
	})
}

// putOff keeps good news in memory if starts are to go first, and reports whether it has.
func (l *lane) putOff(work *workv1alpha1.Work, status workv1alpha1.WorkStatus, objects []sealiftv1alpha1.ObjectReport) bool {
	key := client.ObjectKeyFromObject(work)
	// What has no UID on record is made again if it goes while the hub is down, and its old pods may not have stopped.
	exclusive := work.Annotations[sealiftv1alpha1.ForceAfterAnnotation] == sealiftv1alpha1.ForceNever
	news := rush.News{
		Namespace: binding.Of(work).Namespace, FreesRoom: slices.ContainsFunc(objects, hasSucceeded),
		Wake: func() { l.queue.Add(reconcile.Request{NamespacedName: key}) },
	}
	news.JustSent = len(work.Status.ManifestStatuses) == 0 && !news.FreesRoom &&
		slices.ContainsFunc(objects, func(o sealiftv1alpha1.ObjectReport) bool {
			return o.Stage != "" && o.Stage != sealiftv1alpha1.StageReady
		})
	if exclusive || equality.Semantic.DeepEqual(status, work.Status) || !l.Rush.PutOff(key, news) {
		return false
	}
	l.memo(key).unstored = &status
	return true
}

// store gives a Work a status, which replaces any that was put off.
func (l *lane) store(ctx context.Context, work *workv1alpha1.Work, status workv1alpha1.WorkStatus) error {
	if !equality.Semantic.DeepEqual(status, work.Status) {
		// No lock: nothing else writes this status, and the UIDs in it must not be lost to a conflict.
		text, err := json.Marshal(status)
		if err != nil {
			return err
		}
		patch := fmt.Appendf(nil, `[{"op":"add","path":"/status","value":%s}]`, text)
		if err := l.Client.Status().Patch(ctx, work, client.RawPatch(types.JSONPatchType, patch)); err != nil {
			return err
		}
	}
	key := client.ObjectKeyFromObject(work)
	l.memo(key).unstored = nil
	l.Rush.Forget(key)
	return nil
}

// describe is the status that a Work has with a result in it.
func describe(stored *workv1alpha1.Work, result delivery.Result) workv1alpha1.WorkStatus {
	work := &workv1alpha1.Work{Spec: stored.Spec, Status: workv1alpha1.WorkStatus{Conditions: slices.Clone(stored.Status.Conditions)}}
	applied := metav1.Condition{Type: workv1alpha1.WorkApplied, Status: metav1.ConditionTrue, Reason: workv1alpha1.ReasonAppliedSuccessful}
	for i, object := range result.Objects {
		work.Status.ManifestStatuses = append(work.Status.ManifestStatuses, workv1alpha1.ManifestStatus{
			Identifier: result.Identifiers[i], Status: binding.Raw(object), Health: health(object),
		})
		if object.UID == "" && applied.Status == metav1.ConditionTrue {
			applied.Status, applied.Reason = metav1.ConditionFalse, workv1alpha1.ReasonAppliedFailed
			applied.Message = object.Kind + " " + object.Name + ": " + object.Message
		}
	}
	meta.SetStatusCondition(&work.Status.Conditions, applied)
	setDispatching(work)
	return work.Status
}

func setDispatching(work *workv1alpha1.Work) {
	dispatching := metav1.Condition{Type: workv1alpha1.WorkDispatching, Status: metav1.ConditionTrue, Reason: workv1alpha1.ReasonDispatching}
	if ptr.Deref(work.Spec.SuspendDispatching, false) {
		dispatching.Status, dispatching.Reason = metav1.ConditionFalse, workv1alpha1.ReasonSuspendDispatching
	}
	meta.SetStatusCondition(&work.Status.Conditions, dispatching)
}

func health(object sealiftv1alpha1.ObjectReport) workv1alpha1.ResourceHealth {
	active := object.State == sealiftv1alpha1.ObjectActive && object.Disruption == nil && object.Trouble == nil && object.Refusal == nil
	switch {
	case object.State == sealiftv1alpha1.ObjectSucceeded, active && (object.Stage == "" || object.Stage == sealiftv1alpha1.StageReady):
		return workv1alpha1.ResourceHealthy
	case active || object.State == sealiftv1alpha1.ObjectPending:
		return workv1alpha1.ResourceUnknown
	}
	return workv1alpha1.ResourceUnhealthy
}
