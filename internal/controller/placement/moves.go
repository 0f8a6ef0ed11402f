package placement

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/binding"
)

// enterMove holds the room that a gang has been given on another member, or notes that it seeks some.
func (p *Placer) enterMove(gang *binding.Gang) {
	switch delete(p.movers, gang.UID); {
	case gang.Moving():
		p.core.HoldSpare(gang.Next(), gang.Move.Member, gang.Move.Plan, gang.Move.Grant)
	case gang.Move != nil && gang.DeletionTimestamp == nil:
		p.movers[gang.UID] = 0
	}
}

// decideMoves finds room for the gangs that must leave their members, by priority and then by age.
func (p *Placer) decideMoves(now time.Time) {
	for _, uid := range slices.SortedFunc(maps.Keys(p.movers), func(a, b types.UID) int {
		first, second := p.gangs[a], p.gangs[b]
		return cmp.Or(cmp.Compare(second.Terms().Priority, first.Terms().Priority), first.CreationTimestamp.Compare(second.CreationTimestamp.Time), cmp.Compare(a, b))
	}) {
		if p.movers[uid] == p.core.Version() {
			continue
		}
		e := p.gangs[uid]
		p.movers[uid] = p.core.Version()
		if room, found := p.core.Relocate(e.Next(), e.ID(), now); found {
			e.assumed = e.Copy()
			e.assumed.Move = &sealiftv1alpha1.Move{Reason: e.Move.Reason, Member: room.Member, Plan: room.Plan, Grant: p.priced(e, room.Member, room.Plan, room.Grant)}
			delete(p.movers, uid)
			p.storeSoon(e)
		}
	}
}
