package lifecycle

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/test/build"
)

type phases = []workloadv1beta2.AppWrapperPhase

func job(annotations ...string) *world {
	return newWorld(build.With(build.Wrapper("train", build.Job("train", 2)), annotations...))
}

func want[T any](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if diff := cmp.Diff(wanted, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (w *world) is(t *testing.T, phase workloadv1beta2.AppWrapperPhase, retries int32) *world {
	t.Helper()
	if status := w.wrapper.Status; status.Phase != phase || status.Retries != retries {
		t.Fatalf("at %s the job is %s with %d retries; want %s with %d: %v", w.now.Sub(epoch), status.Phase, status.Retries, phase, retries, status.Conditions)
	}
	return w
}

// lasts wants the phase to change after a time and not a second sooner, and the controller to be woken for it.
func (w *world) lasts(t *testing.T, duration time.Duration) *world {
	t.Helper()
	before, due := w.wrapper.Status, w.now.Add(duration)
	w.after(duration-time.Second).is(t, before.Phase, before.Retries)
	want(t, "the time to wake", w.last.WakeAt, due)
	return w.after(time.Second)
}

func TestSuccess(t *testing.T) {
	w := job().settle().is(t, "Suspended", 0)
	want(t, "QuotaReserved", w.condition(workloadv1beta2.QuotaReserved), "False Suspended")
	want(t, "the finalizers of a job that waits", len(w.wrapper.Finalizers), 0)
	want(t, "its pods", *w.wrapper.Status.ComponentStatus[0].PodSets[0].Replicas, 2)

	w.after(48*time.Hour).place().is(t, "Resuming", 0)
	want(t, "the finalizers", len(w.wrapper.Finalizers), 1)
	want(t, "the component", w.wrapper.Status.ComponentStatus[0].Conditions[0].Reason, "ComponentCreationInitiated")
	w.report(ready).is(t, "Running", 0)
	want(t, "PodsReady", w.condition(workloadv1beta2.PodsReady), "True SufficientPodsReady")
	want(t, "the component", w.wrapper.Status.ComponentStatus[0].Conditions[0].Reason, "ComponentCreatedSuccessfully")

	// A job that ran for longer than the TTL still keeps its results for all of it.
	w.after(200 * time.Hour).report(succeeds).after(168*time.Hour - time.Second)
	want(t, "QuotaReserved", w.condition(workloadv1beta2.QuotaReserved), "False Succeeded")
	want(t, "the room held", w.binding.Member, "")
	want(t, "deleting", w.work.Deleting, false)
	want(t, "DeletingResources", w.after(time.Second).condition(workloadv1beta2.DeletingResources), "True DeletionInitiated")
	want(t, "ResourcesDeployed", w.tornDown().condition(workloadv1beta2.ResourcesDeployed), "False Succeeded")
	want(t, "the component", w.wrapper.Status.ComponentStatus[0].Conditions[0].Reason, "CompononetDeleted")
	want(t, "the phases", w.phases, phases{"Suspended", "Resuming", "Running", "Succeeded"})
}

func TestAnAttemptEndsWhenItsSuccessWasSeenAndNotWhenItWasReported(t *testing.T) {
	w := job().running().after(time.Minute)
	seen := metav1.NewTime(w.now)
	w.after(15*time.Second).report(func(o *sealiftv1alpha1.ObjectReport) {
		succeeds(o)
		o.Succeeded = &seen
	}).is(t, "Succeeded", 0)
	want(t, "the end", w.binding.History[0].Ended, seen)
}

func TestServersAreStoppedBeforeTheRoomIsGivenBack(t *testing.T) {
	w := newWorld(build.Wrapper("train", build.Job("train", 1), build.Deployment("server", 1))).running().report(succeeds).is(t, "Succeeded", 0)
	want(t, "the action", w.last.Work, WorkStop)
	want(t, "the room held", w.binding.Member, "east")
	w.report(func(o *sealiftv1alpha1.ObjectReport) { o.State, o.Live = sealiftv1alpha1.ObjectMissing, false }).is(t, "Succeeded", 0)
	want(t, "the room held", w.binding.Member, "")
}

func TestRetries(t *testing.T) {
	w := job("retryLimit", "1").running().report(fails(1)).is(t, "Resetting", 1).tornDown()
	want(t, "Unhealthy", w.condition(workloadv1beta2.Unhealthy), "True FailedComponent")
	want(t, "the room held through the pause", w.after(89*time.Second).binding.Member, "east")
	want(t, "the nodes avoided", w.after(time.Second).claim.Avoided, []sealiftv1alpha1.NodeRef{{Member: "east", Node: "east-1"}})

	// The last attempt's report is still there, and means nothing now.
	w.place().is(t, "Resuming", 1).report(fails(1)).is(t, "Failed", 1)
	want(t, "QuotaReserved while pods remain", w.condition(workloadv1beta2.QuotaReserved), "True Resuming")
	want(t, "QuotaReserved", w.tornDown().condition(workloadv1beta2.QuotaReserved), "False Failed")
	want(t, "the phases", w.phases, phases{"Suspended", "Resuming", "Running", "Resetting", "Resuming", "Failed"})
	want(t, "the events", w.events, []string{"Unhealthy", "Unhealthy"})
}

func TestExitCodes(t *testing.T) {
	for _, test := range []struct {
		annotation, codes string
		phase             workloadv1beta2.AppWrapperPhase
		retries           int32
	}{
		{"terminalExitCodes", "3, 7", "Failed", 0},
		{"terminalExitCodes", "3", "Resetting", 1},
		{"retryableExitCodes", "3", "Failed", 0},
		{"retryableExitCodes", "3,7", "Resetting", 1},
	} {
		job(test.annotation, test.codes).running().report(fails(7)).is(t, test.phase, test.retries)
	}
	// The Job would go on replacing the pod.
	job("terminalExitCodes", "7", "failureGracePeriodDuration", "10s").running().report(podFails(7)).lasts(t, 10*time.Second).is(t, "Failed", 0)
}

func TestPauseStartsAfterTheFailureGrace(t *testing.T) {
	w := newWorld(build.Wrapper("train", build.Pod("train"))).running().report(podFails(1))
	want(t, "Unhealthy", w.condition(workloadv1beta2.Unhealthy), "True FoundFailedPods")
	w.lasts(t, time.Minute).is(t, "Resetting", 1).tornDown()
	want(t, "the attempt", w.after(89*time.Second).binding.Attempt, 1)
	want(t, "the attempt", w.after(time.Second).binding.Attempt, 2)
}

func TestJobThatRecoversIsNotReset(t *testing.T) {
	w := job().running().after(time.Hour).report(podFails(1)).after(30 * time.Second)
	w.report(func(o *sealiftv1alpha1.ObjectReport) { o.FailedPods = true }).after(time.Hour).is(t, "Running", 0)
	want(t, "Unhealthy", w.condition(workloadv1beta2.Unhealthy), "False FoundNoFailedPods")
}

func TestDeadlines(t *testing.T) {
	pullError := func(o *sealiftv1alpha1.ObjectReport) {
		o.Stage, o.Trouble = sealiftv1alpha1.StagePulling, &sealiftv1alpha1.Fault{Reason: "ErrImagePull"}
	}
	for name, test := range map[string]struct {
		world  *world
		report func(*sealiftv1alpha1.ObjectReport)
		limit  time.Duration
		reason string
	}{
		"components are not created":      {job().place(), in(sealiftv1alpha1.ObjectPending), time.Minute, "CreateFailed"},
		"pods are not created":            {job().place(), at(sealiftv1alpha1.StageCreating), time.Minute, "InsufficientPodsReady"},
		"pods are not ready":              {job().place(), at(sealiftv1alpha1.StageUnready), 5 * time.Minute, "InsufficientPodsReady"},
		"pods pull":                       {job().place(), at(sealiftv1alpha1.StagePulling), 30 * time.Minute, "InsufficientPodsReady"},
		"pods cannot pull":                {job().place(), pullError, 5 * time.Minute, "InsufficientPodsReady"},
		"pods pull past the user's limit": {job("warmupGracePeriodDuration", "2m").place(), at(sealiftv1alpha1.StagePulling), 2 * time.Minute, "InsufficientPodsReady"},
		"a replacement pod, days later":   {job().running().after(72 * time.Hour), at(sealiftv1alpha1.StageUnready), 5 * time.Minute, "InsufficientPodsReady"},
		"the next pod of an ordered start": {
			job().place().report(at(sealiftv1alpha1.StagePartial)).after(time.Hour), at(sealiftv1alpha1.StageUnready), 5 * time.Minute, "InsufficientPodsReady",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := test.world.report(test.report).lasts(t, test.limit).is(t, "Resetting", 1)
			want(t, "Unhealthy", w.condition(workloadv1beta2.Unhealthy), "True "+test.reason)
		})
	}
}

func TestNoDeadlineIsJudgedOnAnOldReport(t *testing.T) {
	w := job().place().report(at(sealiftv1alpha1.StageCreating))
	w.inTouch = time.Time{}
	w.after(time.Hour).is(t, "Running", 0)
	w.inTouch = w.now
	w.after(time.Second).report(succeeds).is(t, "Succeeded", 0)
}

func TestFinalFailures(t *testing.T) {
	for state, reason := range map[sealiftv1alpha1.ObjectState]string{sealiftv1alpha1.ObjectRejected: "CreateFailed", sealiftv1alpha1.ObjectMissing: "MissingComponent"} {
		want(t, "Unhealthy", job().place().report(in(state)).is(t, "Failed", 0).condition(workloadv1beta2.Unhealthy), "True "+reason)
	}
	empty := newWorld(build.Wrapper("none", build.Job("none", 0))).settle().is(t, "Failed", 0)
	want(t, "the binding of a job with no pods", empty.binding, nil)
}

func TestWithdrawalUsesNoRetryAndNoPause(t *testing.T) {
	for _, reason := range []string{"AutopilotNoExecute", "NodeLost", "PreemptionByScheduler"} {
		w := job("retryLimit", "0").running().report(disrupted(reason)).is(t, "Resetting", 0)
		want(t, "Unhealthy", w.condition(workloadv1beta2.Unhealthy), "True "+reason)
		want(t, "the attempt", w.tornDown().binding.Attempt, 2)
		want(t, "barred after "+reason, len(w.claim.Barred) > 0, reason == "PreemptionByScheduler")
	}
}

func TestNoRetryIsChargedWhileANodeIsSilent(t *testing.T) {
	silent := func(o *sealiftv1alpha1.ObjectReport) {
		fails(1)(o)
		o.Silent = "east-2"
	}
	job("retryLimit", "0").running().report(silent).after(time.Hour).is(t, "Running", 0).report(disrupted("NodeLost")).is(t, "Resetting", 0)
	job("retryLimit", "0").running().report(silent).report(fails(1)).is(t, "Failed", 0)
}

func TestRefusalsBackOff(t *testing.T) {
	w := job("retryLimit", "0")
	for doublings := range 3 {
		w.place().report(refusedAt(w.now)).lasts(t, 10*time.Second<<doublings).is(t, "Resetting", 0).tornDown()
		want(t, "the bars", len(w.after(15*time.Second<<doublings-time.Second).claim.Barred), 1)
		want(t, "the bars", len(w.after(time.Second).claim.Barred), 0)
	}
	w.binding.Wait = "no room"
	want(t, "QuotaReserved", w.settle().is(t, "Suspended", 0).condition(workloadv1beta2.QuotaReserved), "False Suspended")
}

func TestSuspension(t *testing.T) {
	w := job("retryLimit", "0").running().suspend(true).is(t, "Suspending", 0)
	w.suspend(false).is(t, "Suspending", 0).tornDown().is(t, "Suspended", 0)
	for _, condition := range []workloadv1beta2.AppWrapperCondition{workloadv1beta2.QuotaReserved, workloadv1beta2.ResourcesDeployed, workloadv1beta2.PodsReady, workloadv1beta2.Unhealthy} {
		want(t, string(condition), w.condition(condition), "False Suspended")
	}
	want(t, "the events", w.events, []string{"Suspending"})
	want(t, "the attempts sent", w.running().delivered, []int32{1, 2})

	// Work that has finished is not thrown away for a suspension that came at the same moment.
	w.wrapper.Spec.Suspend = true
	w.report(succeeds).is(t, "Succeeded", 0)
}

func TestDebugHoldRunsOnce(t *testing.T) {
	w := job("retryLimit", "0", "deletionOnFailureGracePeriodDuration", "1h").running().report(fails(1)).is(t, "Failed", 0)
	want(t, "DeletingResources", w.after(59*time.Minute).condition(workloadv1beta2.DeletingResources), "False DeletionPaused")
	want(t, "the room held", w.binding.Member, "east")
	want(t, "DeletingResources", w.after(time.Minute).after(time.Minute).condition(workloadv1beta2.DeletingResources), "True DeletionInitiated")
	want(t, "DeletingResources", w.tornDown().condition(workloadv1beta2.DeletingResources), "False DeletionComplete")
}

func TestDeletionKeepsTheFinalizerUntilAllHasGone(t *testing.T) {
	w := job().running()
	w.wrapper.DeletionTimestamp = new(metav1.NewTime(w.now))
	want(t, "the finalizers", len(w.settle().is(t, "Terminating", 0).tornDown().wrapper.Finalizers), 1)
	w.binding = nil
	want(t, "the finalizers", len(w.settle().wrapper.Finalizers), 0)
}

func TestFinishedJobsExpireOnlyIfAsked(t *testing.T) {
	w := job().running().report(succeeds).after(time.Hour)
	want(t, "expired", w.last.Expired, false)
	w.keepFor = 2 * time.Hour
	want(t, "expired", w.after(59*time.Minute).last.Expired, false)
	want(t, "expired", w.after(time.Minute).last.Expired, true)
}

func TestSettings(t *testing.T) {
	annotations := build.With(build.Wrapper("any"),
		"admissionGracePeriodDuration", "48h", "failureGracePeriodDuration", "-1s", "successTTLDuration", "0s", "retryLimit", "lots", "terminalExitCodes", "1,x").Annotations
	wanted := ReadSettings(nil)
	wanted.AdmissionGrace, wanted.FailureGrace = 24*time.Hour, 0
	want(t, "the settings", ReadSettings(annotations), wanted)
	want(t, "the malformed ones", len(CheckSettings(annotations)), 2)
}

func TestSuspensionWaitsForNewsAfterARestart(t *testing.T) {
	w := job().running()
	w.inTouch = w.now
	w.suspend(true).is(t, "Running", 0).report(succeeds).is(t, "Succeeded", 0)
}

func TestExitCodeOfAJobWhosePodsHaveGone(t *testing.T) {
	job("terminalExitCodes", "42").running().report(func(o *sealiftv1alpha1.ObjectReport) {
		fails(42)(o)
		o.FailedPods, o.ExitCodes = false, nil
	}).is(t, "Failed", 0)
}

func TestMemberThatRefusesAllPodsIsBarredAfterThePause(t *testing.T) {
	w := job().place().report(func(o *sealiftv1alpha1.ObjectReport) {
		o.Stage, o.Trouble = sealiftv1alpha1.StageCreating, &sealiftv1alpha1.Fault{Reason: "FailedCreate"}
	}).after(time.Minute).is(t, "Resetting", 1).tornDown()
	want(t, "the bars", len(w.after(90*time.Second).claim.Barred), 1)
}

func TestEvictionUsesNoRetryAndEndsAnyHold(t *testing.T) {
	eviction := &sealiftv1alpha1.Eviction{For: "urgent", Message: "preempted"}
	w := job("retryLimit", "0").running()
	w.binding.Eviction = eviction
	want(t, "Unhealthy", w.settle().is(t, "Resetting", 0).condition(workloadv1beta2.Unhealthy), "True Preempted")
	want(t, "who displaced it", w.tornDown().binding.History[0].PreemptedBy, "urgent")

	for _, limit := range []string{"0", "1"} {
		w = job("retryLimit", limit, "deletionOnFailureGracePeriodDuration", "1h").running().report(fails(1))
		w.binding.Eviction = eviction
		want(t, "the room held", w.settle().tornDown().binding.Member, "")
	}
}

func TestMaxRuntimeCountsFromWhenTheNodesCame(t *testing.T) {
	w := job().settle()
	w.binding.Grant.MaxRuntime.Duration, w.binding.Grant.GrowthTimeout.Duration = 10*time.Minute, time.Hour
	w.place().report(refusedAt(w.now)).after(59*time.Minute).is(t, "Running", 0)
	want(t, "NodesReady", w.condition(workloadv1beta2.NodesReady), "False PoolGrowing")
	w.report(ready).lasts(t, 10*time.Minute).is(t, "Failed", 0)
	want(t, "Unhealthy", w.condition(workloadv1beta2.Unhealthy), "True MaxRuntimeExceeded")
}

func TestGangIsWithdrawnIfItsNodesNeverCome(t *testing.T) {
	w := job("retryLimit", "0").settle()
	w.binding.Grant.GrowthTimeout.Duration = 15 * time.Minute
	w.place().report(refusedAt(w.now)).lasts(t, 15*time.Minute).is(t, "Resetting", 0)
	want(t, "the bars", len(w.tornDown().claim.Barred), 1)
}

func TestWorkThatAMemberHoldsUsesNoRetry(t *testing.T) {
	w := job().place().report(func(o *sealiftv1alpha1.ObjectReport) {
		o.Stage, o.Trouble = sealiftv1alpha1.StageCreating, &sealiftv1alpha1.Fault{Reason: sealiftv1alpha1.ReasonHeldByMember}
	}).is(t, "Running", 0).lasts(t, time.Minute).tornDown().is(t, "Resetting", 0)
	want(t, "the reason", w.binding.History[0].Reason, sealiftv1alpha1.ReasonHeldByMember)
	want(t, "the members barred", len(w.claim.Barred), 1)
}
