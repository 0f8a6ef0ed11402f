package faults

import (
	"errors"
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/lifecycle"
)

var (
	errNotFound = errors.New("not found")
	errExists   = errors.New("already exists")
	errConflict = errors.New("conflict")
)

// anyVersion is that of a write with no lock.
const anyVersion = ""

type object interface {
	metav1.Object
	comparable
}

// table is a feed with an API server's versions, generations and finalizers. Wrappers and bindings have their job's name as their key.
type table[T object] struct {
	feed[T]

	// clone lets the fields of a version be replaced.
	clone    func(T) T
	sameSpec func(a, b T) bool
	describe func(T) string
	// stored, if set, is told of each write at once.
	stored func(key string, next T, gone bool)
}

func (t *table[T]) create(key string, o T) error {
	var none T
	if t.get(key) != none {
		return errExists
	}
	o.SetUID(types.UID(key))
	o.SetGeneration(1)
	if o.SetCreationTimestamp(metav1.NewTime(t.w.stamp())); t.kind != "wrapper" {
		o.SetUID(types.UID(key + "-" + strconv.Itoa(t.w.version)))
	}
	t.commit(key, o)
	return nil
}

func (t *table[T]) update(key, version string, edit func(T)) (next T, err error) {
	switch old := t.get(key); {
	case old == next:
		return next, errNotFound
	case version != anyVersion && version != old.GetResourceVersion():
		t.w.note(conflict, t.kind)
		return next, errConflict
	default:
		next = t.clone(old)
		if edit(next); t.sameSpec != nil && !t.sameSpec(old, next) {
			next.SetGeneration(old.GetGeneration() + 1)
		}
		t.commit(key, next)
		return next, nil
	}
}

func (t *table[T]) delete(key string) error {
	var none T
	if old := t.get(key); old != none && old.GetDeletionTimestamp() != nil {
		return nil
	}
	_, err := t.update(key, anyVersion, func(o T) {
		o.SetDeletionTimestamp(new(metav1.NewTime(t.w.stamp())))
		o.SetGeneration(o.GetGeneration() + 1)
	})
	return err
}

func (t *table[T]) commit(key string, o T) {
	t.w.version++
	o.SetResourceVersion(strconv.Itoa(t.w.version))
	gone := o.GetDeletionTimestamp() != nil && len(o.GetFinalizers()) == 0
	switch {
	case t.w.trace == nil:
	case gone:
		t.w.tell("%s %s has gone", t.kind, key)
	case o.GetDeletionTimestamp() != nil:
		t.w.tell("%s %s is deleted: %s", t.kind, key, t.describe(o))
	default:
		t.w.tell("%s %s: %s", t.kind, key, t.describe(o))
	}
	if t.publish(key, o, gone); t.stored != nil {
		t.stored(key, o, gone)
	}
}

func (w *world) openStore() {
	w.wrappers = &table[*workloadv1beta2.AppWrapper]{
		feed:  feed[*workloadv1beta2.AppWrapper]{w: w, kind: "wrapper"},
		clone: func(o *workloadv1beta2.AppWrapper) *workloadv1beta2.AppWrapper { return new(*o) },
		describe: func(o *workloadv1beta2.AppWrapper) string {
			return fmt.Sprintf("%s (%s) suspend=%t finalizers=%d", o.Status.Phase, lifecycle.Situation(o), o.Spec.Suspend, len(o.Finalizers))
		},
		stored: func(name string, _ *workloadv1beta2.AppWrapper, gone bool) {
			if gone {
				w.collect(name)
			}
		},
	}
	w.bindings = &table[*binding.Gang]{
		feed: feed[*binding.Gang]{w: w, kind: "binding"},
		clone: func(o *binding.Gang) *binding.Gang {
			next := *o
			next.ResourceBinding = new(*o.ResourceBinding)
			return &next
		},
		// Nothing else in the spec changes here.
		sameSpec: func(a, b *binding.Gang) bool {
			return a.Member() == b.Member() && (a.Spec.Suspension == nil) == (b.Spec.Suspension == nil)
		},
		describe: describeBinding,
		stored: func(name string, b *binding.Gang, gone bool) {
			if w.checkBinding(w.job(name), b); !gone && w.wrappers.get(name) == nil {
				w.collect(name)
			}
		},
	}
	w.works = &table[*work]{
		feed: feed[*work]{w: w, kind: "Work"},
		clone: func(o *work) *work {
			next := *o
			next.Work = new(*o.Work)
			return &next
		},
		describe: func(o *work) string { return fmt.Sprintf("%s stale=%t", describeReport(o.report), binding.Stale(o)) },
		stored:   func(_ string, o *work, _ bool) { w.checkTeardown(o) },
	}
	w.clusters = &table[*sealiftv1alpha1.MemberCluster]{
		feed:     feed[*sealiftv1alpha1.MemberCluster]{w: w, kind: "member"},
		clone:    func(o *sealiftv1alpha1.MemberCluster) *sealiftv1alpha1.MemberCluster { return new(*o) },
		sameSpec: func(a, b *sealiftv1alpha1.MemberCluster) bool { return equality.Semantic.DeepEqual(a.Spec, b.Spec) },
		describe: func(o *sealiftv1alpha1.MemberCluster) string {
			var taints []string
			for _, taint := range o.Spec.Taints {
				taints = append(taints, fmt.Sprint(taint.Key, " since ", sinceEpoch(taint.TimeAdded)))
			}
			return fmt.Sprintf("taints %q, fenced at %s", taints, sinceEpoch(o.Spec.FencedAt))
		},
	}
}

// collect is the garbage collector's deletion of a binding whose wrapper has gone.
func (w *world) collect(name string) {
	if w.collects {
		w.after(w.moment(), func() { _ = w.bindings.delete(name) }) // It may have gone too.
	}
}

func sinceEpoch(t *metav1.Time) string {
	if t == nil {
		return "-"
	}
	return t.Sub(epoch).String()
}

func describeBinding(b *binding.Gang) string {
	text := fmt.Sprint("attempt ", b.Attempt)
	switch {
	case b.Plan != nil:
		text += " holds " + describePlan(b.Plan[0])
	case b.Seeking():
		text += " seeks room"
	}
	if b.Eviction != nil {
		text += ", evicted for " + string(b.Eviction.For)
	}
	if b.Move != nil {
		text += fmt.Sprintf(", must move (%s) to %q", b.Move.Reason, b.Move.Member)
	}
	if n := len(b.History); n > 0 && b.History[n-1].Number == b.Attempt {
		text += fmt.Sprintf(", ended %s (%s)", b.History[n-1].Ending, b.History[n-1].Reason)
	}
	for _, object := range b.Report().Objects {
		text += "; " + describeReport(&object)
	}
	return text
}

func describePlan(plan []sealiftv1alpha1.NodeShare) string {
	var shares []string
	for _, share := range plan {
		shares = append(shares, fmt.Sprint(share.Pods, " on ", share.Node))
	}
	return fmt.Sprint(shares)
}

func describeReport(r *sealiftv1alpha1.ObjectReport) string {
	if r == nil {
		return "no report"
	}
	text := fmt.Sprint("reported ", r.State, " ", r.Stage, " ", r.Message)
	for _, fault := range []*sealiftv1alpha1.Fault{r.Failure, r.Disruption, r.Refusal} {
		if fault != nil {
			text += " [" + fault.String() + "]"
		}
	}
	return text
}
