package faults

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/scheduler"
)

// sabotage tampers with what goes into the decision code, or comes out. The zero value changes nothing.
type sabotage struct {
	// storm sets the odds of faults, where a flaw needs a rare meeting of them.
	storm     func(*world)
	look      func(*look)
	decision  func(*lifecycle.Decision)
	decisions func([]scheduler.Decision) []scheduler.Decision
	// forgetful keeps the placements of earlier leaders out of the ledger, and boundless the queues' limits.
	forgetful, boundless bool
	// hasty frees a new binding's room as soon as a live read does not find it.
	hasty bool
	// heedless picks the decisions that do not wait for a write which may yet land.
	heedless func(lifecycle.Decision) bool
}

func (s sabotage) decide(l *look) lifecycle.Decision {
	if s.look != nil {
		s.look(l)
	}
	decision := lifecycle.Decide(l.Observation)
	if s.decision != nil {
		s.decision(&decision)
	}
	return decision
}

func (s sabotage) schedule(p *placer) []scheduler.Decision {
	decisions := p.core.Schedule(p.h.w.now())
	if s.decisions != nil {
		return s.decisions(decisions)
	}
	return decisions
}

func (s sabotage) hold(p *placer, b *binding.Gang) bool {
	return !s.forgetful || !b.Terms().Since.Time.Before(p.h.leading)
}

func (s sabotage) landsWithin() time.Duration {
	if s.hasty {
		return 0
	}
	return landsWithin
}

func (s sabotage) queue(spec sealiftv1alpha1.QueueSpec) sealiftv1alpha1.QueueSpec {
	if s.boundless {
		spec.Quotas = nil
	}
	return spec
}

// takeAnyReport passes the report in a binding off as the current attempt's.
func takeAnyReport(l *look) {
	if b := l.binding; b != nil && len(b.Status.AggregatedStatus) > 0 && json.Unmarshal(b.Status.AggregatedStatus[0].Status.Raw, &l.Binding.Report) == nil {
		l.Binding.Report.Attempt = b.Attempt
	}
}

// trust has a doubt go unsettled.
func trust(doubt lifecycle.Doubt) func(*lifecycle.Decision) {
	return func(d *lifecycle.Decision) {
		if d.Doubt == doubt {
			d.Doubt = lifecycle.DoubtNone
		}
	}
}

func TestEachCheckCanFail(t *testing.T) {
	for name, test := range map[string]struct {
		sabotage
		breaks promise
	}{
		"a new leader's ledger lacks the stored placements": {sabotage{forgetful: true}, roomOnce},
		"a report of any attempt is believed":               {sabotage{look: takeAnyReport}, trueRecord},
		"the ledger knows no limits":                        {sabotage{boundless: true}, withinQuota},
		"a lost member counts as fenced":                    {sabotage{look: func(l *look) { l.Member.Fenced = l.Member.OutOfReach }}, exclusive},
		"room is given up on the cache's word that there is no Work": {sabotage{decision: trust(lifecycle.DoubtNoWork), storm: func(w *world) {
			w.odds, w.spite, w.spitefulness = map[event]float64{lostReply: 0.4, stalledWatch: 0.2}, []event{jobSuspended}, 0.3
		}}, roomOnce},
		"a Work is removed on the word of an old binding": {sabotage{decision: trust(lifecycle.DoubtBinding), storm: func(w *world) {
			w.odds, w.spite, w.spitefulness = map[event]float64{staleTakeover: 0.7, stalledWatch: 0.2}, []event{hubKilled}, 0.3
		}}, recordFirst},
		"a creation that has timed out is taken for lost": {sabotage{hasty: true, storm: func(w *world) {
			w.odds, w.lateness, w.spite, w.spitefulness = map[event]float64{lateWrite: 0.5}, 4*time.Second, []event{jobBlinks, jobSuspended}, 0.5
		}}, roomOnce},
		"a job is sent while the write that gives up its room may yet land": {sabotage{
			heedless: func(d lifecycle.Decision) bool { return d.Work == lifecycle.WorkDeliver }, storm: fickle,
		}, roomOnce},
		"room is given up while the Work may yet land": {sabotage{
			heedless: func(d lifecycle.Decision) bool { return d.Doubt == lifecycle.DoubtNoWork }, storm: fickle,
		}, roomOnce},
		"a plan lacks a node": {sabotage{decisions: func(all []scheduler.Decision) []scheduler.Decision {
			for i, d := range all {
				if d.Member != "" && len(d.Plan[0]) > 1 {
					all[i].Plan = sealiftv1alpha1.Plan{d.Plan[0][1:]}
				}
			}
			return all
		}}, wholeGang},
		"only the first victim is evicted": {sabotage{decisions: func(all []scheduler.Decision) []scheduler.Decision {
			return slices.CompactFunc(all, func(a, b scheduler.Decision) bool { return a.Eviction != nil && b.Eviction != nil })
		}}, usefulEvict},
		"a success is taken for a withdrawal once it is stored": {sabotage{look: func(l *look) {
			if b := l.Binding; b != nil && len(b.History) > 0 && b.History[len(b.History)-1].Ending == sealiftv1alpha1.EndingSucceeded {
				b.History = slices.Clone(b.History)
				b.History[len(b.History)-1].Ending = sealiftv1alpha1.EndingWithdrawn
			}
		}}, finishedStays},
		"no timer is set": {sabotage{decision: func(d *lifecycle.Decision) { d.WakeAt = time.Time{} }}, liveness},
		"the scheduler's verdict is lost": {sabotage{look: func(l *look) {
			if l.Binding != nil {
				l.Binding.Wait = ""
			}
		}}, saysWhy},
		"a wrapper keeps its finalizer": {sabotage{decision: func(d *lifecycle.Decision) { d.Finalizer = true }}, nothingLeft},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(3000) {
				if broken := simulate(seed, test.sabotage, false).broken; broken != nil && broken.promise == test.breaks {
					if sound := simulate(seed, sabotage{storm: test.storm}, false).broken; sound != nil {
						t.Errorf("seed %d fails without the sabotage too: %s", seed, sound)
					}
					t.Logf("seed %d: %s", seed, broken)
					return
				}
			}
			t.Errorf("no seed shows that %q is broken", test.breaks)
		})
	}
}
