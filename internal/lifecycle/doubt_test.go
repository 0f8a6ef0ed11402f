package lifecycle

import (
	"testing"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/test/build"
)

func TestWhatACacheCannotVouchFor(t *testing.T) {
	placed := func(w *world) { w.settle().grant() }
	for reason, test := range map[string]struct {
		story func(*world)
		want  Doubt
	}{
		"a job from before this leader may have run and gone": {func(*world) {}, DoubtWrapper},
		"a new job cannot have":                               {func(w *world) { w.wrapper.CreationTimestamp.Time = epoch }, DoubtNone},
		"a waiting job holds no room":                         {func(w *world) { w.settle().wrapper.Spec.Suspend = true }, DoubtNone},
		"sending an attempt reads live anyway":                {placed, DoubtNone},
		"a success has its Work in view": {func(w *world) {
			w.running().binding.Report.Objects = w.objects(succeeds)
		}, DoubtNone},
		"a failure has its Work in view": {func(w *world) {
			w.running().binding.Report.Objects = w.objects(fails(1))
		}, DoubtNone},
		"a placed job that is suspended may have been sent": {func(w *world) {
			placed(w)
			w.wrapper.Spec.Suspend = true
		}, DoubtNoWork},
		"a placed job that is evicted may have been sent": {func(w *world) {
			placed(w)
			w.binding.Eviction = &sealiftv1alpha1.Eviction{For: "other"}
		}, DoubtNoWork},
		"an ended attempt's Work may not be in the cache yet": {func(w *world) { w.running().report(disrupted("NodeLost")).work = nil }, DoubtNoWork},
		"a Work's binding may not be in the cache yet":        {func(w *world) { w.work = &Work{Attempt: 1} }, DoubtBinding},
		"a Work may be the next attempt's": {func(w *world) {
			w.running().report(disrupted("NodeLost")).work = &Work{Attempt: 2}
		}, DoubtBinding},
	} {
		w := newWorld(build.Wrapper("train", build.Job("train", 2)))
		test.story(w)
		if w.step(0); w.last.Doubt != test.want {
			t.Errorf("%s: the doubt is %d, want %d", reason, w.last.Doubt, test.want)
		}
	}
}
