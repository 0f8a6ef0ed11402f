package lifecycle

import (
	"testing"
	"time"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/failover"
)

// onLostMember is a running job whose member has just gone silent.
func onLostMember(mode sealiftv1alpha1.FailoverMode) *world {
	w := job("retryLimit", "0")
	w.wrapper.Annotations[sealiftv1alpha1.FailoverAnnotation] = string(mode)
	w.running()
	w.inTouch, w.member = time.Time{}, failover.Member{OutOfReach: true, LostSince: w.now}
	return w.settle()
}

func (w *world) roomOn(member string) *world {
	w.binding.MoveTo = member
	return w.settle()
}

func TestRestartJobMovesOnlyOnceItHasRoom(t *testing.T) {
	w := onLostMember(sealiftv1alpha1.FailoverRestart)
	want(t, "the time to wake", w.last.WakeAt, w.now.Add(5*time.Minute))
	want(t, "the move before its time", w.after(5*time.Minute-time.Second).last.Move, "")
	want(t, "the move", w.after(time.Hour).is(t, "Running", 0).last.Move, workloadv1beta2.ReasonMemberLost)
	w.roomOn("west")
	want(t, "the ending", w.binding.History[0].Ending, sealiftv1alpha1.EndingWithdrawn)
	want(t, "the attempts sent", w.delivered, []int32{1, 2})
}

func TestAMemberThatReturnsKeepsItsJob(t *testing.T) {
	w := onLostMember(sealiftv1alpha1.FailoverRestart).after(time.Hour)
	w.inTouch, w.member = w.now, failover.Member{}
	want(t, "the move", w.roomOn("west").last.Move, "")
	w.report(succeeds).is(t, "Succeeded", 0)
	want(t, "the attempts sent", w.delivered, []int32{1})
}

func TestWhoMovesOffALostMember(t *testing.T) {
	for name, test := range map[string]struct {
		mode   sealiftv1alpha1.FailoverMode
		change func(*failover.Member)
		moves  bool
	}{
		"Exclusive":             {sealiftv1alpha1.FailoverExclusive, func(*failover.Member) {}, false},
		"Exclusive, fenced":     {sealiftv1alpha1.FailoverExclusive, func(m *failover.Member) { m.Fenced = true }, true},
		"Never, fenced":         {sealiftv1alpha1.FailoverNever, func(m *failover.Member) { m.Fenced = true }, false},
		"paused":                {sealiftv1alpha1.FailoverRestart, func(m *failover.Member) { m.Paused = true }, false},
		"paused, fenced":        {sealiftv1alpha1.FailoverRestart, func(m *failover.Member) { m.Paused, m.Fenced = true, true }, true},
		"a rejected credential": {sealiftv1alpha1.FailoverRestart, func(m *failover.Member) { m.LostSince = time.Time{} }, false},
	} {
		w := onLostMember(test.mode)
		test.change(&w.member)
		want(t, name, w.after(time.Hour).last.Move != "", test.moves)
	}
}

func TestSuspendingAnExclusiveJobIsNoWayRoundTheFence(t *testing.T) {
	w := onLostMember(sealiftv1alpha1.FailoverExclusive).suspend(true).after(time.Hour).suspend(false).place().is(t, "Suspending", 0)
	want(t, "the attempts sent", w.delivered, []int32{1})
	w.member.Fenced = true
	want(t, "the attempts sent after the fence", w.place().delivered, []int32{1, 2})
}

func TestAMemberThatComesBackAsItsAttemptEndsIsWaitedFor(t *testing.T) {
	w := onLostMember(sealiftv1alpha1.FailoverExclusive)
	w.member.Fenced, w.binding.MoveTo = true, "west"
	w.step(storesAll)
	want(t, "the attempts on record", len(w.binding.History), 1)
	w.member = failover.Member{}
	want(t, "the attempts sent while its pods may run", w.place().delivered, []int32{1})
}

func TestTimeOutOfTouchIsNotChargedToCreation(t *testing.T) {
	for name, stuck := range map[string]func(*sealiftv1alpha1.ObjectReport){
		"no object": func(o *sealiftv1alpha1.ObjectReport) { o.State = sealiftv1alpha1.ObjectPending },
		"no pods":   func(o *sealiftv1alpha1.ObjectReport) { o.Stage = sealiftv1alpha1.StageCreating },
	} {
		w := job().place().report(stuck)
		w.inTouch = w.now.Add(50 * time.Second)
		want(t, name+": the attempts ended after 59 s in touch", len(w.after(109*time.Second).binding.History), 0)
		want(t, name+": the attempts ended after a minute", len(w.after(time.Second).binding.History), 1)
	}
}

func TestAnOrphanOnALostMember(t *testing.T) {
	lostAt := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	lost, fenced := failover.Member{OutOfReach: true, LostSince: lostAt}, failover.Member{OutOfReach: true, LostSince: lostAt, Fenced: true}
	for name, test := range map[string]struct {
		orphan  Orphan
		after   time.Duration
		stopped bool
		wakeAt  time.Time
	}{
		"a member in reach stops it itself": {orphan: Orphan{Released: true}, after: time.Hour},
		"it waits for the default time":     {orphan: Orphan{Member: lost}, after: time.Minute, wakeAt: lostAt.Add(5 * time.Minute)},
		"and no longer":                     {orphan: Orphan{Member: lost}, after: 5 * time.Minute, stopped: true},
		"an Exclusive one waits on":         {orphan: Orphan{Member: lost, Exclusive: true}, after: time.Hour},
		"until a fence":                     {orphan: Orphan{Member: fenced, Exclusive: true}, stopped: true},
		"unless it had finished":            {orphan: Orphan{Member: lost, Exclusive: true, Released: true}, stopped: true},
	} {
		if stopped, wakeAt := test.orphan.Stopped(lostAt.Add(test.after)); stopped != test.stopped || !wakeAt.Equal(test.wakeAt) {
			t.Errorf("%s: got %t and %s", name, stopped, wakeAt)
		}
	}
}
