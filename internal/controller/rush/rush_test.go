package rush

import (
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

var work = types.NamespacedName{Namespace: "karmada-es-east", Name: "train"}

// steps has so many of a namespace's starts under way at once.
func steps(t *Tracker, namespace string, count int) {
	for range count {
		defer t.Starting(namespace)()
	}
}

func TestOnlyACrowdInItsOwnNamespacePutsAReportOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tracker := New()
		for range 100 {
			steps(tracker, "calm", crowd-1)
		}
		steps(tracker, "busy", crowd)
		if tracker.PutOff(work, News{Namespace: "calm"}) || tracker.Hurry(work) {
			t.Error("a report waits for another namespace's rush, or for starts that keep up")
		}
		if tracker.WantRoom(true); tracker.PutOff(work, News{Namespace: "busy", FreesRoom: true}) {
			t.Error("a gang waits for room whose release is put off")
		}
		if !tracker.PutOff(work, News{Namespace: "busy", Wake: func() {}}) {
			t.Error("a report goes ahead of its namespace's rush")
		}
	})
}

func TestWhenAReportFallsDue(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(*Tracker)
		want      time.Duration
	}{
		"its steps hang, and no more come": {func(*Tracker) {}, lull},
		"the rush goes on":                 {func(t *Tracker) { steps(t, "busy", crowd) }, longest},
		"the lifecycle asks":               {func(t *Tracker) { t.Hurry(work) }, 0},
		"a gang comes to want its room":    {func(t *Tracker) { t.WantRoom(true) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				tracker := New()
				var wakes atomic.Int32
				for range crowd {
					tracker.Starting("busy")
				}
				began := time.Now()
				news := News{Namespace: "busy", FreesRoom: true, Wake: func() { wakes.Add(1) }}
				tracker.PutOff(work, news)
				for c.meanwhile(tracker); !tracker.Due(work); c.meanwhile(tracker) {
					time.Sleep(lull / 10)
					synctest.Wait()
				}
				if waited := time.Since(began); waited != c.want {
					t.Errorf("it waited for %s, want %s", waited, c.want)
				}
				if tracker.PutOff(work, news) || !tracker.Hurry(work) || wakes.Load() != 1 {
					t.Errorf("a due report must stay due until it is stored, and wake once; it woke %d times", wakes.Load())
				}
				if tracker.Forget(work); tracker.Hurry(work) {
					t.Error("a stored report is still awaited")
				}
			})
		})
	}
}

func TestALargerRushEndsLater(t *testing.T) {
	for reports, want := range map[int]time.Duration{0: lull, 100: 2 * time.Second, 10_000: longestLull} {
		synctest.Test(t, func(t *testing.T) {
			tracker := New()
			steps(tracker, "busy", crowd)
			for i := range reports {
				tracker.PutOff(types.NamespacedName{Name: strconv.Itoa(i)}, News{Namespace: "busy", Wake: func() {}})
			}
			steps(tracker, "busy", crowd)
			began := time.Now()
			if tracker.Await(t.Context(), "calm") || !tracker.Await(t.Context(), "busy") || time.Since(began) != want {
				t.Errorf("with %d reports, the rush's own news alone must wait, and for %s; it waited %s", reports, want, time.Since(began))
			}
		})
	}
}

func TestPodsGetAHeadStartOnTheNewsOfTheirSending(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tracker, woken, began := New(), make(chan time.Time, 1), time.Now()
		if !tracker.PutOff(work, News{Namespace: "calm", JustSent: true, Wake: func() { woken <- time.Now() }}) {
			t.Error("it goes ahead of the pods")
		}
		if tracker.PutOff(work, News{Namespace: "calm"}) {
			t.Error("later news waits too")
		}
		if waited := (<-woken).Sub(began); waited != headStart || !tracker.Due(work) {
			t.Errorf("it fell due after %s, want %s", waited, headStart)
		}
	})
}

func TestAFirstPhaseWaitsOnlyInALargeRush(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tracker, wrapper := New(), types.NamespacedName{Namespace: "busy", Name: "train"}
		news := News{Namespace: "busy", FirstPhase: true, Wake: func() {}}
		steps(tracker, "busy", crowd)
		for i := range largeFrom {
			if tracker.PutOff(wrapper, news) {
				t.Fatalf("it waits behind %d reports", i)
			}
			tracker.PutOff(types.NamespacedName{Name: strconv.Itoa(i)}, News{Namespace: "busy", Wake: func() {}})
		}
		if !tracker.PutOff(wrapper, news) {
			t.Error("it goes ahead of a large rush")
		}
	})
}

func TestARushLastsWhileItsCrowdsPodsStart(t *testing.T) {
	for name, c := range map[string]struct {
		crowdAfter bool
		want       time.Duration
	}{"a job of the crowd": {true, lull/2 + lull + perReport}, "a later job": {false, lull}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				tracker, began := New(), time.Now()
				steps(tracker, "busy", crowd)
				tracker.PutOff(work, News{Namespace: "busy", JustSent: true, Wake: func() {}})
				if c.crowdAfter {
					steps(tracker, "busy", crowd)
				}
				time.Sleep(lull / 2)
				tracker.PutOff(work, News{Namespace: "busy", Wake: func() {}})
				if tracker.Await(t.Context(), "busy"); time.Since(began) != c.want {
					t.Errorf("the rush lasts %s; want %s", time.Since(began), c.want)
				}
			})
		})
	}
}
