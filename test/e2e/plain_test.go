package e2e

import (
	"path/filepath"
	"strings"
	"syscall"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

func queued(job *batchv1.Job) *batchv1.Job {
	job.Labels = map[string]string{sealiftv1alpha1.QueueLabel: sealiftv1alpha1.DefaultQueue}
	return job
}

func plainJobsRun(s space) {
	const ended = "{.status.succeeded} {.status.failed} {.status.active} {.status.conditions[*].type}"
	seat := build.Requests("example.com/seat", "1")
	script, finish := s.gate()
	s.put("hub", queued(build.Job("x", 1, seat, build.Script(script+"; echo done"))), build.Job("untouched", 1))
	x := s.thing("job", "x").has("{.spec.managedBy} {.status.active} {.status.ready}", "sealift.dev/hub 1 1")
	started := x.read("{.status.startTime}")

	s.apply("hub", "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: pressing}, value: 10}")
	s.do("run", onHost("--priority pressing --resource example.com/seat=1", "true")...)
	s.named("x").withdrawn(1, workloadv1beta2.ReasonPreempted)
	finish()
	s.kubectl("hub", "wait", "-n", s.name, "--for=condition=complete", "job/x", "--timeout", testfleet.Patience.String())
	x.has(ended+" {.status.startTime} {.status.completedIndexes}", "1   SuccessCriteriaMet Complete "+started+" 0")
	s.contains(s.do("logs", "x"), "done")
	s.thing("job", "untouched").has("{.spec.managedBy}{.status}", "{}")
	s.thing("appwrapper", "untouched").goes()

	// A finished one does not run again when its wrapper goes.
	s.kubectl("hub", "delete", "appwrapper", "-n", s.name, "x")
	failing := queued(build.Job("failing", 1, build.Script("exit 3")))
	failing.Spec.Suspend, failing.Spec.BackoffLimit = new(true), new(int32(0))
	s.put("hub", failing)
	s.thing("job", "failing").has(ended, "   Suspended")
	s.do("resume", "failing")
	s.thing("job", "failing").has(`{.status.active}{.status.conditions[?(@.type=="Failed")].status}`, "True")
	s.contains(s.thing("job", "failing").read("{.status.conditions[*].message}"), "exit code 3")
	s.thing("appwrapper", "x").goes()
	s.thing("job", "failing").delete()
	s.thing("appwrapper", "failing").goes()

	s.put("hub", queued(build.Job("cut", 1, build.RunFor("1h"))))
	s.thing("job", "cut").has("{.status.active}", "1")
	s.refused(s.fleet.Kubectl(s.Context(), "hub", "", "patch", "-n", s.name, "job/cut", "-p", "spec: {backoffLimit: 9}"), "spec.backoffLimit", "cannot change")
	s.kubectl("hub", "delete", "appwrapper", "-n", s.name, "cut")
	s.thing("job", "cut").has(`{.status.conditions[?(@.type=="Failed")].reason}`, "Deleted")

	s.kubectl("hub", "label", "namespace", s.name, "pod-security.kubernetes.io/enforce=baseline")
	s.refused(s.tryPut("hub", queued(build.Job("rooted", 1, podSpec("hostPID: true")))), "hostPID")
	unlabelled := build.Job("sly", 1, podSpec("hostPID: true"))
	unlabelled.Spec.ManagedBy = new(sealiftv1alpha1.ManagedBy)
	s.put("hub", unlabelled)
	s.refused(s.tryPut("hub", queued(unlabelled)), "cannot be added or removed")
}

func otherJobsNeedNoHub(s space) {
	hub := s.fleet.PID(s, "hub")
	s.check(syscall.Kill(hub, syscall.SIGSTOP))
	defer s.killHub()
	job := build.Job("other", 1)
	job.Namespace = s.name
	s.create("hub", job)
	s.check(s.fleet.Client(s, "hub").Patch(s.Context(), job, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"suspend":true}}`))))
	equal(s.world, "its manager", job.Spec.ManagedBy, nil)
}

// plainJobSetRuns needs JobSet's controller on east. The hub gets only the CRD.
func plainJobSetRuns(w world) {
	w.kubectl("hub", "apply", "--server-side", "-f", filepath.Join(testfleet.Root(), "bin", "jobset", "crd.yaml"))
	w.established("hub", "jobsets.jobset.x-k8s.io")
	s := w.space("sets")
	for name, want := range map[string]string{"0": "Completed 2", "9": "Failed 0"} {
		manifest := strings.Replace(string(jobSet("exit-"+name, "", replicated("workers", "", build.Simulate("exit-code", name)))), "metadata: {", "metadata: {labels: {sealift.dev/queue: default}, ", 1)
		s.eventually(func() error { return testfleet.Lacks(s.tryPut("hub", manifest).Stdout, "created") })
		s.thing("jobsets.jobset.x-k8s.io", "exit-"+name).has("{.status.terminalState} {.status.replicatedJobsStatus[0].succeeded}", want)
	}
	s.do("delete", "--all")
	s.thing("jobsets.jobset.x-k8s.io", "exit-0").goes()
}
