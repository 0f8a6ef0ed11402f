package appwrapper

import (
	"time"

	"k8s.io/apimachinery/pkg/util/cache"

	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/lifecycle"
)

// unanswered keeps the writes that have had no answer, for as long as they may yet land. No live read shows such a
// write, so a job that changes its course waits for it: a late Work would start pods in room that was given up,
// and a late update would give up the room of a Work that was sent.
type unanswered struct{ until *cache.Expiring }

// write is the creation of a Work, or an update to one version of a binding.
type write struct{ object, version string }

func creationOfWork(b *binding.Gang) write { return write{object: b.WorkKey().String()} }

func updateOf(b *binding.Gang) write { return write{string(b.UID), b.ResourceVersion} }

// note returns the error of a write.
func (u unanswered) note(w write, err error) error {
	if controller.MayLand(err) {
		u.until.Set(w, time.Now().Add(controller.LandsWithin), controller.LandsWithin)
	}
	return err
}

// settle is for a write that was made again, and stored.
func (u unanswered) settle(w write) { u.until.Delete(w) }

// holdsUp gives the time until which a decision must wait, or zero. A write that lands brings its own event.
func (u unanswered) holdsUp(j *job, decision lifecycle.Decision) time.Time {
	var found any
	switch {
	case decision.Work == lifecycle.WorkDeliver:
		found, _ = u.until.Get(updateOf(j.binding))
	case decision.Doubt == lifecycle.DoubtNoWork:
		found, _ = u.until.Get(creationOfWork(j.binding))
	}
	until, _ := found.(time.Time)
	return until
}
