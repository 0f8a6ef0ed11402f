package work

import (
	"cmp"
	"context"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/delivery"
	"sealift.dev/sealift/internal/keptlog"
	"sealift.dev/sealift/internal/member"
	"sealift.dev/sealift/internal/provision"
)

// silentWait is how long a gang waits for its dependencies before its status says so.
const silentWait = 2 * time.Second

func (l *lane) deliver(ctx context.Context, courier *delivery.Courier, stored *workv1alpha1.Work) (time.Duration, error) {
	work, memo := new(*stored), l.memo(client.ObjectKeyFromObject(stored))
	if memo.unstored != nil {
		work.Status = *memo.unstored
	}
	twins, known := l.twins(work)
	var awaited *delivery.Awaited
	if objects := binding.ReportOf(work).Objects; len(objects) == 0 || objects[len(objects)-1].UID == "" {
		defer l.Rush.Starting(binding.Of(work).Namespace)()
		current, err := l.current(ctx, work)
		if !current {
			return 0, err // The newer version brings its own event.
		}
		// What is on the member already has its dependencies, and is only taken up.
		if !courier.Link().Has(work.Name) {
			if awaited, err = l.awaited(ctx, work); err != nil {
				return 0, err
			}
			awaited = cmp.Or(doubling(twins, known), awaited)
		}
	}
	// They mostly arrive within moments, and then the wait is not worth a report.
	if left := time.Until(work.CreationTimestamp.Add(silentWait)); awaited != nil && left > 0 {
		return left, nil
	}
	result, deliveryErr := courier.Deliver(ctx, l.sources(), work, awaited)
	if len(result.Objects) == 0 || !supersede(work, result.Objects, twins, known) {
		return 0, deliveryErr
	}
	before := binding.ReportOf(stored).Objects
	if wait := memo.pending.hold(before, result.Objects, result.Pods, time.Now()); wait > 0 {
		if result.Again > 0 {
			wait = min(wait, result.Again)
		}
		return wait, deliveryErr
	}
	// A node that was made on demand goes soon after the report of its last job's success, and takes the logs along.
	if l.onDemand(ctx) && succeeded(result.Objects) {
		if err := l.keepLog(ctx, courier, work, nil); err != nil {
			return 0, err
		}
	}
	status := describe(work, result)
	if goesWell(before) && goesWell(result.Objects) && l.putOff(stored, status, result.Objects) {
		return result.Again, deliveryErr
	}
	if err := l.store(ctx, stored, status); err != nil {
		return 0, err
	}
	// A workload's controller may delete the failed pod at any moment.
	if failure := firstFailure(result.Objects); failure != nil {
		if err := l.keepLog(ctx, courier, work, failure); err != nil {
			return 0, err
		}
	}
	return result.Again, deliveryErr
}

func (l *lane) remove(ctx context.Context, courier *delivery.Courier, work *workv1alpha1.Work) (time.Duration, error) {
	if err := l.keepLog(ctx, courier, work, firstFailure(binding.ReportOf(work).Objects)); err != nil {
		return 0, err
	}
	if done, again, err := courier.Remove(ctx, l.sources(), work); !done {
		return again, err
	}
	courier.Link().Cleared(work.Name)
	return 0, l.release(ctx, work)
}

// keepLog stores the end of an attempt's log, once, unless the job itself is going.
func (l *lane) keepLog(ctx context.Context, courier *delivery.Courier, work *workv1alpha1.Work, failure *sealiftv1alpha1.Fault) error {
	memo := l.memo(client.ObjectKeyFromObject(work))
	if memo.logKept {
		return nil
	}
	var owner workv1alpha2.ResourceBinding
	if err := l.Client.Get(ctx, binding.Of(work), &owner); err != nil || owner.DeletionTimestamp != nil ||
		string(owner.Spec.Resource.UID) != work.Labels[sealiftv1alpha1.JobIDLabel] {
		return client.IgnoreNotFound(err)
	}
	if tail := courier.Tail(ctx, member.WorkOf(work), failure); len(tail) > 0 {
		if err := keptlog.Put(ctx, l.Live, owner.Spec.Resource.UID, binding.AttemptOf(work), tail); err != nil {
			return err
		}
	}
	memo.logKept = true
	return nil
}

func firstFailure(objects []sealiftv1alpha1.ObjectReport) *sealiftv1alpha1.Fault {
	return sealiftv1alpha1.Report{Objects: objects}.First(func(o *sealiftv1alpha1.ObjectReport) *sealiftv1alpha1.Fault { return o.Failure })
}

func (l *lane) onDemand(ctx context.Context) bool {
	var cluster sealiftv1alpha1.MemberCluster
	return l.Cache.Get(ctx, client.ObjectKey{Name: l.member}, &cluster, client.UnsafeDisableDeepCopy) == nil && provision.Provisioned(&cluster)
}

// succeeded reports whether something has, and no pod runs any more.
func succeeded(objects []sealiftv1alpha1.ObjectReport) bool {
	return slices.ContainsFunc(objects, hasSucceeded) && !slices.ContainsFunc(objects, func(o sealiftv1alpha1.ObjectReport) bool { return o.Live })
}

func hasSucceeded(o sealiftv1alpha1.ObjectReport) bool {
	return o.State == sealiftv1alpha1.ObjectSucceeded
}
