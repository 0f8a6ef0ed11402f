package faults

import (
	"errors"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/propagation"
)

// begin creates a new job's binding, with its placement if it has room at once, and adds it to the look.
func (t *task) begin(l *look, decision lifecycle.Decision) error {
	b, name := binding.New(l.Gang.Wrapper), l.job.name
	b.Apply(decision, l.Gang, propagation.Resolved{}, l.Now)
	early := t.placer.placeEarly(t, b)
	b = recode(b)
	err := t.createFirst(name, b)
	if t.w.provoke(l.job, b.Member()); early != nil && err != nil && !t.closed {
		wait := t.w.sabotage.landsWithin()
		if errors.Is(err, errExists) {
			wait = 0
		}
		early.givenUpAt = t.w.now().Add(wait)
		t.placer.writes.addAt(string(early.UID), early.givenUpAt)
	}
	if err != nil {
		return ignore(err, errExists)
	}
	l.binding, l.Binding, l.begun = b, l.job.describe(b), true
	t.observeMember(l, b.Member())
	return nil
}

// createFirst may land late, but not after another binding of the job has come and gone.
func (t *task) createFirst(name string, b *binding.Gang) error {
	if h, table := t.hub, t.w.bindings; !h.closed && h.w.strikes(lateWrite, table.kind) {
		since := len(table.log)
		h.after(h.w.between(0, h.w.lateness), func() {
			if !slices.ContainsFunc(table.log[since:], func(c change[*binding.Gang]) bool { return c.key == name }) {
				_ = table.create(name, b) // Nobody waits for the answer.
			}
		})
		return errTimeout
	}
	return t.bindings.create(t, name, b)
}

// placeEarly enters a binding that has room at once under its job's UID, and returns nil for any other.
func (p *placer) placeEarly(t *task, b *binding.Gang) *entry {
	if !p.leads || !t.triedAll() || p.find(func(e *entry) bool { return e.mover || e.Name == b.Name }) != nil {
		return nil
	}
	e := &entry{Gang: t.w.bindings.clone(b), id: b.ID(), early: true}
	e.UID, e.CreationTimestamp = b.Spec.Resource.UID, metav1.NewTime(t.w.now())
	room, found := p.core.PlaceAtOnce(e.Demand(), t.w.now())
	if !found {
		return nil
	}
	t.w.note(placedEarly, b.Spec.Resource.Name)
	b.Place(room.Member, room.Plan, room.Grant)
	e.Place(room.Member, room.Plan, room.Grant)
	p.entries = append(p.entries, e)
	p.passes.add("")
	return e
}

// giveUp frees the room of a binding whose creation has failed, unless it was stored after all.
func (p *placer) giveUp(t *task, e *entry) error {
	if e.givenUpAt.IsZero() || t.w.now().Before(e.givenUpAt) {
		p.writes.addAt(string(e.UID), e.givenUpAt)
		return nil
	}
	stored, err := t.bindings.live(t, e.Spec.Resource.Name)
	if err == nil && stored == nil && e.early {
		t.w.note(gaveUp, e.Spec.Resource.Name)
		p.forget(e.Gang)
		p.passes.add("")
	}
	return err
}

// The usual odds seldom have a job go between a failed creation and its next try.
func TestTheRoomOfABindingThatNeverCameIsFreed(t *testing.T) {
	freed := 0
	for seed := range uint64(300) {
		s := simulate(seed, sabotage{storm: func(w *world) {
			w.odds, w.spite, w.spitefulness = map[event]float64{lostRequest: 0.2, lateWrite: 0.2}, []event{jobSuspended, jobDeleted}, 0.5
		}}, false)
		if freed += s.counts[gaveUp]; s.broken != nil {
			t.Errorf("seed %d: %s", seed, s.broken)
		}
	}
	if freed == 0 {
		t.Errorf("it never happens that %s", gaveUp)
	}
}
