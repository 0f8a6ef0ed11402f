package lifecycle

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// placedAtOnce gives a new job a binding with room, and stores the parts of its next decision.
func (w *world) placedAtOnce(parts int) *world {
	w.step(storesBinding)
	w.grant()
	w.step(parts)
	return w
}

func TestOnlyANewJobsBindingMayComeWithRoom(t *testing.T) {
	w := job()
	w.wrapper.CreationTimestamp = metav1.NewTime(epoch)
	w.step(0)
	want(t, "for a new job", w.last.Claim.First, true)
	w.settle().binding = nil
	w.step(0)
	want(t, "for one that has had a binding", w.last.Claim.First, false)

	w = job()
	w.step(0)
	want(t, "for one from before this leader", w.last.Claim.First, false)
}

func TestAJobWithRoomAtOnceIsSentBeforeItsFirstPhase(t *testing.T) {
	w := job().placedAtOnce(storesWork)
	want(t, "the attempts sent", w.delivered, []int32{1})
	want(t, "the phases", job().placedAtOnce(storesAll).settle().report(ready).phases, phases{"Suspended", "Resuming", "Running"})
}

func TestAnAttemptStartsWhenItWasSentHoweverLateItsStatus(t *testing.T) {
	w := job().placedAtOnce(storesWork)
	w.now = w.now.Add(time.Minute)
	w.report(succeeds).is(t, "Succeeded", 0)
	want(t, "the start", w.binding.History[0].Started.Time, epoch)
	want(t, "the attempts sent", w.delivered, []int32{1})

	w = job().placedAtOnce(storesWork)
	w.now = w.now.Add(time.Minute)
	want(t, "the end of its warm-up", w.report(at(sealiftv1alpha1.StageUnready)).last.WakeAt, epoch.Add(5*time.Minute))
}

func TestWhichFirstPhasesCanWait(t *testing.T) {
	for reason, c := range map[string]struct {
		change func(*world)
		want   bool
	}{
		"it has been sent": {func(*world) {}, true},
		"it is ready":      {func(w *world) { w.binding.Report = sealiftv1alpha1.Report{Attempt: 1, Objects: w.objects(ready)} }, true},
		"it has succeeded": {func(w *world) { w.binding.Report = sealiftv1alpha1.Report{Attempt: 1, Objects: w.objects(succeeds)} }, false},
		"a pod has failed": {func(w *world) { w.binding.Report = sealiftv1alpha1.Report{Attempt: 1, Objects: w.objects(podFails(1))} }, false},
		"it is refused": {func(w *world) {
			w.binding.Report = sealiftv1alpha1.Report{Attempt: 1, Objects: w.objects(refusedAt(epoch))}
		}, false},
		"it waits for room":   {func(w *world) { w.binding.Member, w.work = "", nil }, false},
		"it is suspended":     {func(w *world) { w.wrapper.Spec.Suspend = true }, false},
		"it is being deleted": {func(w *world) { w.wrapper.DeletionTimestamp = new(metav1.NewTime(epoch)) }, false},
		"it has a phase":      {func(w *world) { w.step(storesAll) }, false},
		"it has an owner":     {func(w *world) { w.wrapper.OwnerReferences = []metav1.OwnerReference{{Kind: "JobArray"}} }, false},
		"it is Exclusive": {func(w *world) {
			w.wrapper.Annotations = map[string]string{sealiftv1alpha1.FailoverAnnotation: "Exclusive"}
		}, false},
	} {
		w := job().placedAtOnce(storesWork)
		c.change(w)
		w.step(0)
		want(t, reason, w.last.CanWait, c.want)
	}
}
