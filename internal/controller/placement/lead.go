package placement

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sealift.dev/sealift/internal/controller"
)

// lead decides until ctx ends.
func (p *Placer) lead(ctx context.Context) error {
	defer p.writes.ShutDown()
	close(p.elected)
	select {
	case <-p.rehearsed:
	case <-ctx.Done():
		return nil
	}
	if err := p.catchUp(ctx); err != nil {
		return fmt.Errorf("rebuilding the ledger: %w", err)
	}
	for range writers {
		go p.keepStoring(ctx)
	}
	for wake := (<-chan time.Time)(nil); ; {
		select {
		case <-p.changed:
		case <-wake:
		case <-ctx.Done():
			return nil
		}
		if next := p.decide(); !next.IsZero() {
			wake = time.After(time.Until(next))
		}
	}
}

// catchUp reads every binding live. The cache may not show the last leader's last placements yet.
func (p *Placer) catchUp(ctx context.Context) error {
	p.edit(func() { p.deleted = sets.New[types.UID]() })
	bindings, err := controller.ListBindings(ctx, p.hub.Live)
	if err != nil {
		return err
	}
	p.edit(func() {
		for _, b := range bindings {
			if !p.deleted.Has(b.UID) {
				p.seeBinding(b, false)
			}
		}
		p.deleted, p.leadingSince = nil, time.Now()
	})
	return nil
}

// decide returns when it must be called again even if nothing changes, or zero.
func (p *Placer) decide() time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.answerDrafters()
	if !p.hub.Members.Strays.Known() || !p.adopt() {
		return time.Time{}
	}
	now := time.Now()
	p.core.Advance(now)
	p.decideMoves(now)
	wake := p.decideServices(now)
	for _, decision := range p.core.Schedule(now) {
		switch e := p.byID[decision.Gang]; {
		case decision.Eviction != nil:
			e.evicting = decision.Eviction
			p.storeSoon(e)
		case decision.Member != "":
			e.assumed = e.Copy()
			e.assumed.Place(decision.Member, decision.Plan, p.priced(e, decision.Member, decision.Plan, decision.Grant))
			p.storeSoon(e)
		default:
			p.onVerdict(client.ObjectKeyFromObject(e))
		}
	}
	p.hub.Rush.WantRoom(p.core.Waiting() > 0)
	if p.onUsage != nil {
		for _, queue := range p.core.ChangedQueues() {
			p.onUsage(queue)
		}
	}
	return earliest(wake, p.core.Wake())
}

// earliest takes zero for never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
