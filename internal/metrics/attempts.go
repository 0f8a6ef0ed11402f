package metrics

import (
	"cmp"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/limits"
)

// attempts turns the changes of gangs' bindings into counts. It sees only what was stored, so a placement that loses a race is not counted.
type attempts struct {
	mu    sync.Mutex
	gangs map[types.UID]gang
	// loaded says that the bindings from before this process have all been seen.
	loaded bool
	tallies
}

// gang is what was last seen of a binding.
type gang struct {
	// id is its attempt's.
	id string
	// inLineSince is zero unless it waits, and holding is zero unless it holds room.
	inLineSince time.Time
	holding
	// ended is the number of its last attempt to end.
	ended int32
}

// holding is an attempt's room.
type holding struct {
	queue, member string
	hourly        limits.Money
	priced        bool
}

func newAttempts() *attempts { return &attempts{gangs: map[types.UID]gang{}, tallies: newTallies()} }

func (a *attempts) markLoaded() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.loaded = true
}

// see counts nothing for the first version of an old binding, since that is news only to this process. A new one may come with its placement.
func (a *attempts) see(stored *workv1alpha2.ResourceBinding, gone, leads bool, now time.Time) {
	if !binding.IsGang(stored) {
		return
	}
	b, err := binding.Read(stored)
	a.mu.Lock()
	defer a.mu.Unlock()
	if gone {
		delete(a.gangs, stored.UID)
	}
	if gone || err != nil { // The ledger reports an error.
		return
	}
	before, known := a.gangs[b.UID]
	next := gang{id: b.ID(), ended: before.ended}
	counts := leads && (known || (a.loaded && b.Generation == 1 && len(b.History) == 0))
	for _, past := range b.History {
		if next.ended = max(next.ended, past.Number); counts && past.Number > before.ended {
			a.countEnd(past, now)
		}
	}
	switch {
	case b.Plan != nil:
		next.queue, next.member = b.Terms().Queue, b.Member()
		next.hourly, next.priced = limits.ParseMoney(b.Terms().HourlyUSD)
		if counts && (before.id != next.id || before.member != next.member) {
			// An attempt whose room was held for it has not waited.
			a.countPlacement(next.holding, now.Sub(cmp.Or(before.inLineSince, now)), now)
		}
	case b.Seeking() && known:
		next.inLineSince = cmp.Or(before.inLineSince, now)
	case b.Seeking():
		next.inLineSince = storedWait(b, now)
	}
	a.gangs[b.UID] = next
}

// storedWait finds when a wait began that may be older than this process. The condition goes whenever the gang leaves the line.
func storedWait(b *binding.Gang, now time.Time) time.Time {
	if c := meta.FindStatusCondition(b.Status.Conditions, workv1alpha2.Scheduled); c != nil && c.Status == metav1.ConditionFalse && c.LastTransitionTime.Time.Before(now) {
		return c.LastTransitionTime.Time
	}
	return now
}

func (a *attempts) countEnd(past sealiftv1alpha1.Attempt, now time.Time) {
	a.queue(cmp.Or(past.Queue, sealiftv1alpha1.DefaultQueue), now).countEnd(past)
	a.member(past.Member, now).countEnd(past)
}

func (a *attempts) countPlacement(room holding, waited time.Duration, now time.Time) {
	a.queue(room.queue, now).countPlacement(waited)
	a.member(room.member, now).placements++
}

func (a *attempts) holdings() (all []holding) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, g := range a.gangs {
		if g.member != "" {
			all = append(all, g.holding)
		}
	}
	return all
}

// inLineSince gives, by attempt, when each waiting gang joined the line.
func (a *attempts) inLineSince() map[string]time.Time {
	a.mu.Lock()
	defer a.mu.Unlock()
	since := map[string]time.Time{}
	for _, g := range a.gangs {
		if !g.inLineSince.IsZero() {
			since[g.id] = g.inLineSince
		}
	}
	return since
}
