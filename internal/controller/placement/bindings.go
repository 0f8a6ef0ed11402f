package placement

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/binding"
)

// entry is the latest version of a binding that the ledger has seen.
type entry struct {
	*binding.Gang

	// assumed is this version with a placement that the ledger holds and the API server has yet to confirm.
	assumed *binding.Gang
	// evicting is an eviction that this version does not show yet.
	evicting *sealiftv1alpha1.Eviction
	// early says that the binding is still being created, and givenUpAt when a creation that has failed can no longer land.
	early     bool
	givenUpAt time.Time
}

// held is the version whose room is in the ledger, if any is.
func (e *entry) held() *binding.Gang {
	if e.assumed != nil {
		return e.assumed
	}
	return e.Gang
}

func (p *Placer) seeBinding(stored *workv1alpha2.ResourceBinding, gone bool) {
	var err error
	switch {
	case gone:
		p.forget(stored.UID)
	case binding.IsGang(stored):
		var gang *binding.Gang
		if gang, err = binding.Read(stored); err == nil {
			p.enter(gang)
		}
	default:
		var b *binding.Propagated
		if b, err = binding.ReadPropagated(stored); err == nil {
			p.enterService(b)
		}
	}
	if err != nil {
		klog.Background().Error(err, "Keeping the ledger's last view of a binding")
	}
}

func (p *Placer) forget(uid types.UID) {
	if p.deleted != nil {
		p.deleted.Insert(uid)
	}
	if e := p.gangs[uid]; e != nil {
		p.core.Remove(e.held().ID())
		p.core.Remove(e.Next().ID)
		p.unindex(e)
		delete(p.gangs, uid)
		delete(p.movers, uid)
	}
	p.forgetService(uid)
}

func (p *Placer) unindex(e *entry) {
	delete(p.byID, e.ID())
	delete(p.byID, e.held().ID())
	p.withheld.Delete(e.UID)
	if key := client.ObjectKeyFromObject(e); p.byKey[key] == e {
		delete(p.byKey, key)
	}
}

// newer takes versions that cannot be compared for news.
func newer(object, than metav1.Object) bool {
	order, err := resourceversion.CompareResourceVersion(object.GetResourceVersion(), than.GetResourceVersion())
	return err != nil || order > 0
}

// enter makes the ledger say what a binding says. A placement is written under
// the lock of the version that it was decided on, so any later version settles
// it: the placement is there, or it never will be.
func (p *Placer) enter(gang *binding.Gang) {
	old, e := cmp.Or(p.gangs[gang.UID], p.gangs[gang.Spec.Resource.UID]), &entry{Gang: gang}
	if old != nil {
		if !old.early && !newer(gang, old) {
			return
		}
		if held := old.held(); held.Moving() && !equality.Semantic.DeepEqual(held.Move, gang.Move) {
			p.core.Remove(held.Next().ID)
		}
		if held := old.held(); held.ID() != gang.ID() || held.Member() != gang.Member() || !equality.Semantic.DeepEqual(held.Plan, gang.Plan) {
			p.core.Remove(held.ID())
		} else if old.evicting != nil && gang.Eviction == nil {
			e.evicting = old.evicting
			p.storeSoon(gang)
		}
		p.unindex(old)
		delete(p.gangs, old.UID)
	}
	p.gangs[gang.UID], p.byID[gang.ID()], p.byKey[client.ObjectKeyFromObject(gang)] = e, e, e

	switch {
	case gang.Plan != nil:
		p.core.Hold(gang.Demand(), gang.Member(), gang.Plan, gang.Terms())
		if gang.Eviction != nil {
			p.core.Evicted(gang.ID(), gang.Eviction.For)
		}
	case gang.Seeking():
		p.seek(e)
		if old != nil && old.Generation != gang.Generation {
			p.onVerdict(client.ObjectKeyFromObject(gang))
		}
	default:
		p.core.Remove(gang.ID())
		gang.Needs.Pods = nil // Most jobs have ended, and this is most of what is decoded of one.
	}

	p.enterMove(gang)
	struck := false
	for _, attempt := range slices.Backward(gang.History) {
		struck = p.strikes.Note(string(gang.Spec.Resource.UID), attempt) || struck
	}
	if struck {
		p.reviewSuspects()
	}
}
