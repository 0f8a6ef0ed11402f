package placement

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/controller"
)

// Create stores a job's first binding, with its placement if it has room at once, which saves a write.
//
// That room is in the ledger before the binding exists, under the job's UID. Any binding of the job
// then settles it, as a later version settles any other placement.
func (p *Placer) Create(ctx context.Context, b *binding.Gang) error {
	early := p.placeEarly(b)
	err := p.hub.Client.Create(ctx, b.Encode())
	if early != nil && err != nil {
		var wait time.Duration
		if controller.MayLand(err) {
			wait = controller.LandsWithin
		}
		p.edit(func() { early.givenUpAt = time.Now().Add(wait) })
		p.writes.AddAfter(write{early.Namespace, early.UID}, wait)
	}
	return err
}

// placeEarly places b and returns its entry, or leaves b to join the line and returns nil.
func (p *Placer) placeEarly(b *binding.Gang) *entry {
	p.mu.Lock()
	defer p.mu.Unlock()
	key, strays := client.ObjectKeyFromObject(b), p.hub.Members.Strays
	if p.leadingSince.IsZero() || p.byKey[key] != nil || len(p.movers)+len(p.withheld) > 0 || !strays.Known() || len(strays.Of(key)) > 0 {
		return nil
	}
	e, now := &entry{Gang: b.Copy(), early: true}, time.Now()
	e.UID, e.CreationTimestamp = b.Spec.Resource.UID, metav1.NewTime(now)
	room, found := p.core.PlaceAtOnce(e.Demand(), now)
	if !found {
		return nil
	}
	b.Place(room.Member, room.Plan, p.priced(e, room.Member, room.Plan, room.Grant))
	e.Place(room.Member, room.Plan, *b.Grant)
	p.gangs[e.UID], p.byID[e.ID()], p.byKey[key] = e, e, e
	p.signal()
	p.onChange()
	return e
}

// giveUp frees the room of a binding whose creation has failed, unless it was stored after all.
func (p *Placer) giveUp(ctx context.Context, e *entry) error {
	var stored workv1alpha2.ResourceBinding
	if err := p.hub.Live.Get(ctx, client.ObjectKeyFromObject(e), &stored); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("looking for %s: %w", klog.KObj(e), err)
	}
	p.edit(func() {
		if stored.Spec.Resource.UID != e.UID && p.gangs[e.UID] == e {
			p.forget(e.UID)
		}
	})
	return nil
}

// overdue returns the entry of a binding whose creation has failed, once it can no longer land.
func (p *Placer) overdue(w write) *entry {
	p.mu.Lock()
	defer p.mu.Unlock()
	e := p.gangs[w.uid]
	if e == nil || e.givenUpAt.IsZero() {
		return nil
	}
	if left := time.Until(e.givenUpAt); left > 0 {
		p.writes.AddAfter(w, left)
		return nil
	}
	return e
}
