package faults

import (
	"errors"
	"testing"
	"time"

	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/lifecycle"
)

// landsWithin is how long the hub reckons with a write that has had no answer.
const landsWithin = time.Minute

func updateOf(b *binding.Gang) string { return string(b.UID) + "@" + b.ResourceVersion }

func (t *task) noteUnanswered(write string, err error) error {
	if errors.Is(err, errTimeout) {
		t.unanswered[write] = t.w.now().Add(landsWithin)
	}
	return err
}

// holdsUp gives the time until which a decision must wait for a write that would undo it.
func (t *task) holdsUp(l *look, decision lifecycle.Decision) time.Time {
	switch heedless := t.w.sabotage.heedless; {
	case heedless != nil && heedless(decision):
	case decision.Work == lifecycle.WorkDeliver:
		return t.unanswered[updateOf(l.binding)]
	case decision.Doubt == lifecycle.DoubtNoWork:
		return t.unanswered[workKey(l.binding)]
	}
	return time.Time{}
}

// fickle is a storm of late writes, in which users suspend their jobs for moments.
func fickle(w *world) {
	w.odds, w.spite, w.spitefulness = map[event]float64{lateWrite: 0.5}, []event{jobBlinks}, 1
	w.lateness = 4 * time.Second
}

// The usual odds have a job change its course before a late write lands about once in 100,000 seeds.
func TestALateWriteUndoesNothing(t *testing.T) {
	waits := 0
	for seed := range uint64(500) {
		s := simulate(seed, sabotage{storm: fickle}, false)
		if waits += s.counts[heldUp]; s.broken != nil {
			t.Errorf("seed %d: %s", seed, s.broken)
		}
	}
	if waits == 0 {
		t.Errorf("it never happens that %s", heldUp)
	}
}
