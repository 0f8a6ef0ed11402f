package faults

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/propagation"
	"sealift.dev/sealift/internal/workload"
)

// look is an observation and the objects that it was made from.
type look struct {
	lifecycle.Observation

	job     *job
	binding *binding.Gang
	work    *work
	// begun says that the binding is the reply to its creation.
	begun bool
}

func (t *task) reconcileWrapper(name string) error {
	l, err := t.observe(name)
	if err != nil || l.job == nil {
		return err
	}
	decision := t.w.sabotage.decide(l)
	if decision.Claim.First {
		if err := t.begin(l, decision); !l.begun {
			return err
		}
		decision = t.w.sabotage.decide(l)
	}
	if end := decision.End; end != nil && end.Ending != sealiftv1alpha1.EndingSucceeded && t.newsOnItsWay(l) {
		t.wrapperQueue.addAt(name, l.Now.Add(time.Second))
		return nil
	}
	if until := t.holdsUp(l, decision); t.w.now().Before(until) {
		t.w.note(heldUp, name)
		t.wrapperQueue.addAt(name, until)
		return nil
	}
	for _, step := range []func(*look, lifecycle.Decision) error{t.settleDoubt, t.storeBinding, t.actOnWork, t.storeWrapper, t.storeResuming} {
		if err := step(l, decision); err != nil {
			return ignore(err, errConflict)
		}
	}
	t.wrapperQueue.addAt(name, decision.WakeAt)
	return nil
}

// observe returns a look with no job where there is nothing to decide.
func (t *task) observe(name string) (l *look, err error) {
	l, wrapper := &look{}, t.wrappers.read(name)
	running := wrapper != nil && (wrapper.Status.Phase == workloadv1beta2.AppWrapperResuming || wrapper.Status.Phase == workloadv1beta2.AppWrapperRunning)
	if l.binding, err = t.bindings.find(t, name, running); err != nil || wrapper == nil {
		return l, errors.Join(err, t.dropOrphan(name, l.binding))
	}
	l.job, l.Now, l.LeadingSince = t.w.job(name), t.w.now(), t.leading
	l.Gang = new(*l.job.gang)
	l.Gang.Wrapper = wrapper
	member := ""
	if b := l.binding; b != nil {
		if l.Binding, member = l.job.describe(b), b.Member(); member != "" && len(b.Status.AggregatedStatus) > 0 && l.Binding.Report.Attempt != b.Attempt {
			t.w.note(oldReport, name)
		}
	}
	if l.work, err = t.findWork(l, running); l.work != nil {
		member = l.work.member
		l.Work = &lifecycle.Work{Attempt: l.work.attempt, Created: l.work.CreationTimestamp.Time, Deleting: l.work.DeletionTimestamp != nil}
	}
	t.observeMember(l, member)
	return l, err
}

func (t *task) observeMember(l *look, member string) {
	if member != "" {
		if l.Member = t.health(member); t.contact(member).link != nil {
			l.InTouchSince = t.contact(member).link.since
		}
	}
}

// describe is Describe, made cheap: a version is decoded once, and no job's demand ever changes.
func (j *job) describe(b *binding.Gang) *lifecycle.Binding {
	if j.decoded != b {
		j.decoded, j.described = b, *b.Describe(&workload.Gang{})
		j.described.Outdated = false
	}
	return new(j.described)
}

func (t *task) dropOrphan(name string, orphan *binding.Gang) error {
	if orphan == nil {
		return nil
	}
	act := func() error { return t.bindings.delete(t, name, orphan) }
	if orphan.DeletionTimestamp != nil {
		works := t.worksOf(name)
		if len(works) == 0 {
			return nil
		}
		o := works[0]
		stopped, wakeAt := lifecycle.Orphan{
			Member: t.health(o.member), Released: orphan.Plan == nil && orphan.HasEnded(o.attempt), Exclusive: o.job.mode == sealiftv1alpha1.FailoverExclusive,
		}.Stopped(t.w.now())
		if t.wrapperQueue.addAt(name, wakeAt); !stopped || o.DeletionTimestamp == nil {
			return nil
		}
		act = func() error { return t.markStale(o) }
	}
	if wrapper, err := t.wrappers.live(t, name); err != nil || wrapper != nil {
		return err
	}
	return act()
}

func (t *task) markStale(o *work) error {
	if o.Annotations[sealiftv1alpha1.StaleAnnotation] != "" {
		return nil
	}
	t.w.note(abandoned, o.key)
	_, err := t.works.update(t, o.key, anyVersion, func(o *work) {
		o.Annotations = labels.Merge(o.Annotations, labels.Set{sealiftv1alpha1.StaleAnnotation: "true"})
	})
	return ignore(err, errNotFound)
}

func (t *task) findWork(l *look, sure bool) (*work, error) {
	if b := l.binding; b != nil && b.Member() != "" {
		if found, err := t.works.find(t, workKey(b), sure); err != nil || (found != nil && !binding.Stale(found)) {
			return found, err
		}
	}
	var first *work
	if works := t.worksOf(l.job.name); len(works) > 0 {
		first = works[0]
	}
	return first, nil
}

func (t *task) newsOnItsWay(l *look) bool {
	if l.work == nil || l.Work.Deleting || l.Binding.Deleting || l.Work.Attempt != l.Binding.Attempt {
		return false
	}
	if t.hurry(l.work.key) {
		return true
	}
	o, shown := t.works.read(l.work.key), l.binding.Status.AggregatedStatus
	return o != nil && o.report != nil && (len(shown) == 0 || shown[0].Status != o.encoded)
}

func (t *task) settleDoubt(l *look, decision lifecycle.Decision) error {
	switch decision.Doubt {
	case lifecycle.DoubtNoWork:
		if o, err := t.works.live(t, workKey(l.binding)); err != nil || o == nil || binding.Stale(o) {
			return err
		}
	case lifecycle.DoubtBinding:
		if b, err := t.bindings.live(t, l.job.name); err != nil || b == nil || b == l.binding {
			return err
		}
	case lifecycle.DoubtWrapper:
		if wrapper, err := t.wrappers.live(t, l.job.name); err != nil || (wrapper != nil && wrapper.ResourceVersion == l.Gang.Wrapper.ResourceVersion) {
			return err
		}
	case lifecycle.DoubtNone:
		return nil
	}
	t.w.note(doubted, l.job.name)
	return errConflict
}

func (t *task) storeBinding(l *look, decision lifecycle.Decision) error {
	room, b, name := decision.Claim.Room, l.binding, l.job.name
	switch {
	case l.begun:
		return nil
	case b == nil && room == lifecycle.RoomSeek:
		b = binding.New(l.Gang.Wrapper)
		b.Apply(decision, l.Gang, propagation.Resolved{}, l.Now)
		return ignore(t.bindings.create(t, name, recode(b)), errExists)
	case b == nil || (room == lifecycle.RoomSeek && b.Seeking() && sameTerms(b, decision.Claim)):
		return nil
	case room == lifecycle.RoomDelete:
		return t.bindings.delete(t, name, b)
	}
	next := t.w.bindings.clone(b)
	next.History = slices.Clip(next.History)
	next.Apply(decision, l.Gang, propagation.Resolved{}, l.Now)
	if sameClaim(b, next) {
		return nil
	}
	return t.noteUnanswered(updateOf(b), t.replaceBinding(next))
}

// sameClaim compares all that Apply changes here.
func sameClaim(a, b *binding.Gang) bool {
	return len(a.History) == len(b.History) && a.Member() == b.Member() && (a.Plan == nil) == (b.Plan == nil) && a.Move == b.Move &&
		a.Seeking() == b.Seeking() && sameTerms(a, lifecycle.Claim{Attempt: b.Attempt, Barred: b.Needs.Barred, Avoided: b.Needs.Avoided})
}

func sameTerms(b *binding.Gang, claim lifecycle.Claim) bool {
	return b.Attempt == claim.Attempt && slices.Equal(b.Needs.Barred, claim.Barred) && slices.Equal(b.Needs.Avoided, claim.Avoided)
}

// replaceBinding writes under the lock of the version that the binding was made from.
func (t *task) replaceBinding(next *binding.Gang) error {
	name, stored := next.Spec.Resource.Name, recode(next)
	_, err := t.bindings.update(t, name, next.ResourceVersion, func(b *binding.Gang) { *b = *stored })
	t.w.provoke(t.w.job(name), next.Member())
	return err
}

// recode keeps of a binding only what its annotations do. The pods' outlines, which are most of them and never change, go around.
func recode(b *binding.Gang) *binding.Gang {
	lean := *b
	lean.ResourceBinding, lean.Needs.Pods = new(*b.ResourceBinding), nil
	lean.Labels, lean.Annotations = maps.Clone(b.Labels), nil
	read, err := binding.Read(lean.Encode())
	if err != nil {
		panic(err)
	}
	read.Needs.Pods = b.Needs.Pods
	return read
}

func (t *task) actOnWork(l *look, decision lifecycle.Decision) error {
	switch decision.Work {
	case lifecycle.WorkDeliver:
		return t.deliver(l)
	case lifecycle.WorkAbandon:
		if err := t.markStale(l.work); err != nil {
			return err
		}
		return t.works.delete(t, l.work.key, l.work)
	case lifecycle.WorkRemove:
		return t.works.delete(t, l.work.key, l.work)
	default: // No job here has a server to stop.
		return nil
	}
}

func (t *task) confirmPlacement(l *look) error {
	if l.begun {
		return nil
	}
	b := l.binding
	switch live, err := t.bindings.live(t, l.job.name); {
	case err != nil:
		return err
	case live == nil:
		return errNotFound
	case live.UID != b.UID || live.Generation != b.Generation || !maps.Equal(live.Annotations, b.Annotations):
		return errConflict
	}
	return nil
}

func (t *task) deliver(l *look) error {
	if err := t.confirmPlacement(l); err != nil {
		return err
	}
	b := l.binding
	stored, err := b.Work(nil)
	if err != nil {
		return err
	}
	o := &work{Work: stored, key: workKey(b), id: b.ID(), job: l.job, attempt: b.Attempt, member: b.Member(), plan: b.Plan[0]}
	t.w.provoke(l.job, o.member)
	if err := ignore(t.works.createLate(t, o.key, o), errExists); err != nil {
		return t.noteUnanswered(o.key, err)
	}
	delete(t.unanswered, o.key)
	return nil
}

// putOff reports whether a wrapper's first phase is to wait: for a rush to pass, and then for the report that has waited too.
func (t *task) putOff(l *look, decision lifecycle.Decision) bool {
	name := l.job.name
	if decision.CanWait && t.w.rushed {
		if t.phasesDue[name].IsZero() {
			t.w.note(phasePutOff, name)
			t.phasesDue[name] = l.Now.Add(t.w.between(0, 20*time.Second))
		}
		if due := t.phasesDue[name]; t.w.now().Before(due) {
			t.wrapperQueue.addAt(name, due)
			return true
		}
		if t.newsOnItsWay(l) {
			t.wrapperQueue.addAt(name, t.w.now().Add(10*time.Second))
			return true
		}
	}
	delete(t.phasesDue, name)
	return false
}

func (t *task) storeWrapper(l *look, decision lifecycle.Decision) (err error) {
	wrapper, status := l.Gang.Wrapper, decision.Status
	if decision.Finalizer {
		if wrapper, err = t.wrappers.setFinalizers(t, l.job.name, wrapper, workloadv1beta2.AppWrapperFinalizer); err != nil {
			return ignore(err, errNotFound)
		}
	}
	if t.putOff(l, decision) {
		return nil
	}
	for i, condition := range status.Conditions {
		status.Conditions[i].LastTransitionTime = metav1.NewTime(condition.LastTransitionTime.Truncate(time.Second))
	}
	if !reflect.DeepEqual(&wrapper.Status, &status) {
		if wrapper, err = t.wrappers.update(t, l.job.name, wrapper.ResourceVersion, func(o *workloadv1beta2.AppWrapper) { o.Status = status }); err != nil {
			return ignore(err, errNotFound)
		}
	}
	if l.Gang.Wrapper = wrapper; !decision.Finalizer {
		_, err = t.wrappers.setFinalizers(t, l.job.name, wrapper)
	}
	return ignore(err, errNotFound)
}

func (t *task) storeResuming(l *look, decision lifecycle.Decision) error {
	if decision.Work != lifecycle.WorkDeliver || l.Gang.Wrapper.Status.Phase != workloadv1beta2.AppWrapperSuspended {
		return nil
	}
	return t.storeWrapper(l, t.w.sabotage.decide(l))
}
