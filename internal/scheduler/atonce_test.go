package scheduler

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAGangIsPlacedAtOnceAsItWouldBeFromTheLine(t *testing.T) {
	direct, lined := join(fresh(), "east", 8, 4, 8), join(fresh(), "east", 8, 4, 8)
	got, _ := direct.PlaceAtOnce(gang("a", 3, 4), epoch)
	lined.Submit(gang("a", 3, 4))
	if diff := cmp.Diff(lined.Schedule(epoch), []Decision{got}); diff != "" {
		t.Errorf("the decision (-from the line +at once):\n%s", diff)
	}
	want(t, placed(direct, gang("b", 2, 8)), "")
}

func TestWhoIsNotPlacedAtOnce(t *testing.T) {
	for reason, c := range map[string]struct {
		before []Gang
		gang   Gang
		// then is what it gets once it has joined the line.
		then string
	}{
		"it does not fit":      {nil, gang("new", 2, 8), ""},
		"another gang waits":   {[]Gang{gang("large", 2, 8)}, gang("new", 1, 1), "new[[{east-1 1}]]"},
		"it needs an eviction": {[]Gang{gang("old", 1, 8)}, with(gang("new", 1, 8), "priorityClass: high"), "evict old;"},
	} {
		t.Run(reason, func(t *testing.T) {
			s := join(fresh(), "east", 8)
			placed(s, c.before...)
			waiting := s.Waiting()
			if decision, found := s.PlaceAtOnce(c.gang, epoch); found || s.Waiting() != waiting {
				t.Fatalf("it got %+v, and %d wait where %d did", decision, s.Waiting(), waiting)
			}
			want(t, placed(s), "")
			want(t, placed(s, c.gang), c.then)
		})
	}
}
