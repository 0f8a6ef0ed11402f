package placement

import (
	"cmp"
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sealift.dev/sealift/internal/controller"
)

const writers = 16

// write names a binding that has a decision to be stored.
type write struct {
	namespace string
	uid       types.UID
}

func (w write) tenant() string { return w.namespace }

func (p *Placer) storeSoon(b metav1.Object) { p.writes.Add(write{b.GetNamespace(), b.GetUID()}) }

// keepStoring stores placements and evictions. One that fails keeps its room and is tried again, since it may have been stored after all.
func (p *Placer) keepStoring(ctx context.Context) {
	for {
		next, stopped := p.writes.Get()
		if stopped {
			return
		}
		if err := p.store(ctx, next); err != nil {
			klog.FromContext(ctx).Error(err, "A placement is not stored yet")
			p.writes.AddRateLimited(next)
		} else {
			p.writes.Forget(next)
		}
		p.writes.Done(next)
	}
}

func (p *Placer) store(ctx context.Context, w write) error {
	if failed := p.overdue(w); failed != nil {
		return p.giveUp(ctx, failed)
	}
	placed := p.unstored(w.uid)
	if placed == nil {
		return nil
	}
	defer p.hub.Rush.Starting(placed.GetNamespace())()
	controller.ForgetManagers(placed)
	if err := controller.IgnoreStale(p.hub.Client.Update(ctx, placed)); err != nil {
		return fmt.Errorf("placing %s: %w", klog.KObj(placed), err)
	}
	return nil
}

// unstored is a binding with what has been decided of it; nil if it shows that already.
func (p *Placer) unstored(uid types.UID) client.Object {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.services.all[uid]; s != nil && s.assumed != nil {
		return s.assumed.Copy().Encode()
	}
	e := p.gangs[uid]
	if e == nil || e.early || (e.assumed == nil && e.evicting == nil) {
		return nil
	}
	next := e.held().Copy()
	next.Eviction = cmp.Or(e.evicting, next.Eviction)
	return next.Encode()
}
