package placement

import (
	"fmt"

	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sealift.dev/sealift/internal/member"
)

// seek puts a gang in line, unless some member may be running it already.
func (p *Placer) seek(e *entry) {
	key, was := client.ObjectKeyFromObject(e), p.withheld.Has(e.UID)
	strays := p.hub.Members.Strays.Of(key)
	if toggle(p.withheld, e.UID, len(strays) > 0); len(strays) > 0 {
		p.core.Remove(e.ID())
	} else {
		p.core.Submit(e.Demand())
	}
	if was || len(strays) > 0 {
		p.onVerdict(key)
	}
}

func (p *Placer) seeStray(stray member.Stray) {
	p.edit(func() {
		if e := p.byKey[stray.Key()]; e != nil && e.assumed == nil && e.Seeking() {
			p.seek(e)
		}
	})
}

// strayWords says why a job of some binding is not placed; empty if no stray is the reason.
func (p *Placer) strayWords(key client.ObjectKey) string {
	strays := p.hub.Members.Strays.Of(key)
	if len(strays) == 0 {
		return ""
	}
	return fmt.Sprintf(`member %s has %s, which the hub has no record of, so it could run twice; "sealift member list -o wide" says what to do`, strays[0].Member, strays[0])
}

// adopt gives each withheld gang the attempt of its own that a member has, with the room that was planned for it then.
// Delivery finds every object there already, so nothing starts. It reports false while the ledger is still loading
// such a member, since any other placement could then take a queue past its limit.
func (p *Placer) adopt() bool {
	for uid := range p.withheld {
		e := p.gangs[uid]
		strays := p.hub.Members.Strays.Of(client.ObjectKeyFromObject(e))
		if len(strays) == 0 {
			continue
		}
		found, view := strays[0], p.view(strays[0].Member)
		if !found.Whole() || found.JobID != e.Spec.Resource.UID || found.Attempt < e.Attempt || len(found.Placed.Plan) < len(e.Spec.Components) ||
			view.cluster == nil || view.cluster.DeletionTimestamp != nil || view.state.Err != nil {
			continue
		}
		if !view.loaded {
			return false
		}
		klog.Background().Info("Taking up an attempt that a member has", "binding", klog.KObj(e), "attempt", found.Attempt, "member", found.Member)
		next := e.Copy()
		next.Attempt = found.Attempt
		next.Place(found.Member, found.Placed.Plan, p.priced(e, found.Member, found.Placed.Plan, found.Placed.Grant))
		p.core.Hold(next.Demand(), found.Member, next.Plan, next.Terms())
		e.assumed, p.byID[next.ID()] = next, e
		p.withheld.Delete(uid)
		p.storeSoon(e)
	}
	return true
}
