package faults

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/binding"
)

// worksOf lists a job's cached Works, less the stale ones.
func (h *hub) worksOf(name string) (works []*work) {
	for _, o := range h.works.objects {
		if o.value.job.name == name && !binding.Stale(o.value) {
			works = append(works, o.value)
		}
	}
	return works
}

func (t *task) reconcileBinding(name string) error {
	works := t.worksOf(name)
	switch b, err := t.bindings.find(t, name, len(works) > 0); {
	case err != nil:
		return err
	case b == nil || (b.DeletionTimestamp != nil && len(works) > 0):
		for _, o := range works {
			err = errors.Join(err, t.works.delete(t, o.key, o))
		}
		return err
	case b.DeletionTimestamp != nil:
		return ignoreStale(t.finalize(name, b))
	default:
		return ignoreStale(t.report(name, b, works))
	}
}

func (t *task) finalize(name string, b *binding.Gang) error {
	if b.Member() != "" {
		if o, err := t.works.live(t, workKey(b)); err != nil || (o != nil && !binding.Stale(o)) {
			return err
		}
	}
	_, err := t.bindings.setFinalizers(t, name, b)
	return err
}

// report stores the Work's report, or the scheduler's verdict.
func (t *task) report(name string, b *binding.Gang, works []*work) error {
	status := b.Status
	status.Conditions = slices.Clone(status.Conditions)
	set := func(value metav1.ConditionStatus, reason, message string) bool {
		return meta.SetStatusCondition(&status.Conditions, metav1.Condition{
			Type: workv1alpha2.Scheduled, Status: value, Reason: reason, Message: message, ObservedGeneration: b.Generation, LastTransitionTime: metav1.NewTime(t.w.stamp()),
		})
	}
	placed, changed := meta.IsStatusConditionTrue(status.Conditions, workv1alpha2.Scheduled), false
	switch at := slices.IndexFunc(works, func(o *work) bool { return o.attempt == b.Attempt && o.report != nil }); {
	case at >= 0:
		changed = (b.Plan != nil || !placed) && set(metav1.ConditionTrue, workv1alpha2.BindingReasonSuccess, "placed on "+b.Member())
		changed = changed || len(status.AggregatedStatus) == 0 || status.AggregatedStatus[0].Status != works[at].encoded
		status.AggregatedStatus = []workv1alpha2.AggregatedStatusItem{{ClusterName: works[at].member, Status: works[at].encoded}}
	case b.Member() == "":
		if wait, known := t.placer.verdict(b); known {
			changed = set(metav1.ConditionFalse, wait.Reason, wait.Message)
		} else if !b.Seeking() || placed {
			changed = meta.RemoveStatusCondition(&status.Conditions, workv1alpha2.Scheduled)
		}
		changed, status.AggregatedStatus = changed || len(status.AggregatedStatus) > 0, nil
	}
	if !changed {
		return nil
	}
	_, err := t.bindings.update(t, name, b.ResourceVersion, func(next *binding.Gang) { next.Status = status })
	return err
}
