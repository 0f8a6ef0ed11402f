package metrics

import (
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/binding"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// story is one binding, as one replica sees it.
type story struct {
	*attempts
	b     *binding.Gang
	leads bool
}

func (s *story) at(seconds int, changes ...func(*binding.Gang)) {
	for _, change := range changes {
		change(s.b)
	}
	s.see(s.b.Encode(), false, s.leads, epoch.Add(time.Duration(seconds)*time.Second))
}

func place(b *binding.Gang) {
	b.Place("east", sealiftv1alpha1.Plan{{{Node: "east-1", Pods: 1}}}, sealiftv1alpha1.Grant{Queue: "research"})
}

func withdraw(reason string) func(*binding.Gang) {
	return func(b *binding.Gang) {
		b.History = append(b.History, sealiftv1alpha1.Attempt{Number: b.Attempt, Member: "east", Queue: "research", Ending: sealiftv1alpha1.EndingWithdrawn, Reason: reason})
	}
}

func again(b *binding.Gang) { b.Attempt, b.Plan, b.Spec.Clusters = b.Attempt+1, nil, nil }

func suspend(on bool) func(*binding.Gang) {
	return func(b *binding.Gang) { b.Spec.Suspension = &workv1alpha2.Suspension{Scheduling: &on} }
}

func toldToWait(b *binding.Gang) {
	b.Status.Conditions = []metav1.Condition{{Type: workv1alpha2.Scheduled, Status: metav1.ConditionFalse, LastTransitionTime: metav1.NewTime(epoch)}}
}

// scrape is on a fleet of one member and one queue.
func scrape(t *testing.T, a *attempts, queue string) string {
	t.Helper()
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		a.collect(out, []sealiftv1alpha1.Queue{{ObjectMeta: metav1.ObjectMeta{Name: queue}}}, []sealiftv1alpha1.MemberCluster{{ObjectMeta: metav1.ObjectMeta{Name: "east"}}}, time.Now())
	}))
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(&text, family); err != nil {
			t.Fatal(err)
		}
	}
	return text.String()
}

func TestAttemptsAreCountedOnce(t *testing.T) {
	const placements, waited, preemptions = `queue_placements_total{queue="research"} `, `queue_wait_seconds_sum{queue="research"} `, `queue_preemptions_total{queue="research"} `
	for _, c := range []struct {
		reason string
		tell   func(*story)
		want   []string
	}{
		{"a later write of the same placement is no new one", func(s *story) { s.at(0); s.at(3); s.at(7, place); s.at(9) }, []string{placements + "1", waited + "7"}},
		{"what a restarted hub finds has been counted", func(s *story) { s.at(0, place, withdraw("Preempted")); s.at(1) }, []string{placements + "0", preemptions + "0"}},
		{"a new binding may come with its placement", func(s *story) { s.markLoaded(); s.b.Generation = 1; s.at(0, place); s.at(1) }, []string{placements + "1", waited + "0"}},
		{"a restored binding's past has been counted", func(s *story) { s.markLoaded(); s.b.Generation = 1; s.at(0, place, withdraw("Preempted")) }, []string{placements + "0", preemptions + "0"}},
		{"a standby counts nothing, then or later", func(s *story) {
			s.leads = false
			s.at(0)
			s.at(1, place, withdraw("Preempted"))
			s.leads = true
			s.at(2)
		}, []string{placements + "0", preemptions + "0"}},
		{"a wait outlasts a restart", func(s *story) { s.at(100, toldToWait); s.at(130, place) }, []string{waited + "130"}},
		{"time spent suspended is no wait", func(s *story) { s.at(0); s.at(5, suspend(true)); s.at(900, suspend(false)); s.at(902, place) }, []string{waited + "2"}},
		{"each attempt waits by itself", func(s *story) {
			s.at(0)
			s.at(1, place)
			s.at(50, withdraw("Preempted"))
			s.at(60, again)
			s.at(64, place)
		}, []string{placements + "2", waited + "5", preemptions + "1", `member_withdrawals_total{cause="Preempted",member="east"} 1`}},
		{"a move is a placement with no wait", func(s *story) { s.at(0, place); s.at(50, again, place) }, []string{placements + "1", waited + "0"}},
		{"a member's own words are no label", func(s *story) { s.at(0, place); s.at(1, withdraw("MadeUp")) }, []string{`member_withdrawals_total{cause="Other",member="east"} 1`, preemptions + "0"}},
		{"the counters go with their queue", func(s *story) { s.at(0); s.at(1, place); scrape(t, s.attempts, "other") }, []string{placements + "0", `member_placements_total{member="east"} 1`}},
	} {
		s := &story{newAttempts(), binding.New(&workloadv1beta2.AppWrapper{ObjectMeta: metav1.ObjectMeta{UID: "job"}}), true}
		s.b.Attempt = 1
		c.tell(s)
		got := scrape(t, s.attempts, "research")
		for _, want := range c.want {
			if !strings.Contains(got, "\nsealift_"+want+"\n") {
				t.Errorf("%s: want %s in:\n%s", c.reason, want, got)
			}
		}
	}
}
