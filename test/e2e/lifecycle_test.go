package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/local/fleet"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

func TestJobsOwnTTLDoesNotRerunIt(t *testing.T) {
	w := shared(t)
	brief := build.Job("brief", 1, roomy.on(beta), build.Script("echo ran"))
	brief.Spec.TTLSecondsAfterFinished = new(int32(0))
	j := w.submit(build.Wrapper("brief", brief))
	j.reaches(succeeded)
	equal(w, "the attempts", len(j.view().Attempts), 1)
	equal(w, "its TTL on the member", w.kubectl(beta, "get", "job", "brief", "-o", "jsonpath={.spec.ttlSecondsAfterFinished}"), "")
	w.contains(j.do("logs"), "ran")
}

var retries = newPool("retries", 3, 8)

func TestRetriesKeepTheirRecordsAndLogs(t *testing.T) {
	w := shared(t)
	w.kubectl("hub", "create", "namespace", "retries")
	script := `echo "attempt $SEALIFT_ATTEMPT of $SEALIFT_JOB_ID"; [ $SEALIFT_ATTEMPT = 3 ] || exit 7`
	wrapper := build.With(build.Wrapper("flaky", build.Job("flaky", 1, retries.on(beta), build.GPUs(8), build.Script(script))), "retryPausePeriodDuration", "1s")
	wrapper.Namespace = "retries"
	j := w.submit(wrapper)
	done := j.reaches(succeeded)
	equal(w, "resettingCount", done.Status.Retries, 2)

	view := j.view()
	nodes := map[string]bool{view.Pods[0].Node: true}
	for i, attempt := range view.Attempts[:2] {
		equal(w, "an attempt's ending", attempt.Ending, sealiftv1alpha1.EndingRetried)
		equal(w, "its exit code", attempt.Fault.ExitCode, 7)
		equal(w, "its log", j.do("logs", "--attempt", fmt.Sprint(i+1)), fmt.Sprintf("[%s] attempt %d of %s\n", attempt.Fault.Pod, i+1, done.UID))
		w.contains(j.do("describe"), attempt.Fault.Pod)
		nodes[attempt.Fault.Node] = true
	}
	equal(w, "the nodes that three attempts used", len(nodes), 3)
	w.contains(j.do("logs"), "attempt 3 of "+string(done.UID))
	w.refused(w.fleet.Run("logs", "-n", "retries", "flaky", "--attempt", "9"), "has no attempt 9")

	w.eventually(func() error {
		return testfleet.Lacks(w.kubectl("hub", "get", "events", "-n", "retries"), "Normal", "Unhealthy", "FailedComponent")
	})
	w.contains(w.metrics(), `appwrapper_phase_total{namespace="retries",phase="Resetting"} 2`, `appwrapper_phase_total{namespace="retries",phase="Succeeded"} 1`)

	j.do("delete")
	equal(w, "the logs kept after deletion", w.kubectl("hub", "get", "secrets", "-A", "-l", sealiftv1alpha1.JobIDLabel+"="+string(done.UID), "-o", "name"), "")
}

func (w world) metrics() string { return w.fleet.HubPage(w, "/metrics") }

func TestTerminalExitCodeFailsAndTheHoldKeepsThePods(t *testing.T) {
	w := shared(t)
	j := w.submit(build.With(build.Wrapper("doomed", build.Job("doomed", 1, roomy.on(beta), build.Script("echo last words; exit 42"))),
		"terminalExitCodes", "41,42", "deletionOnFailureGracePeriodDuration", "1h"))
	w.refused(w.fleet.Run("wait", "doomed"), "default/doomed failed", "exit code 42 forbids a retry")
	j.shows(workloadv1beta2.DeletingResources, metav1.ConditionFalse, workloadv1beta2.ReasonDeletionPaused)
	equal(w, "the pods kept", len(j.podsOn(beta)), 1)

	j.do("suspend")
	j.shows(workloadv1beta2.QuotaReserved, metav1.ConditionFalse, "Failed")
	j.leavesNothingOn(beta)
	w.contains(j.do("logs"), "last words")
}

func TestJobThatReplacesItsFailedPodIsNotReset(t *testing.T) {
	w := shared(t)
	mark := filepath.Join(t.TempDir(), "failed")
	recovering := build.Job("recovers", 1, roomy.on(beta), build.Script(fmt.Sprintf("[ -e '%s' ] || { touch '%[1]s'; exit 1; }", mark)))
	recovering.Spec.BackoffLimit = new(int32(2))
	j := w.submit(build.With(build.Wrapper("recovers", recovering), "failureGracePeriodDuration", "0s"))
	w.contains(j.shows(workloadv1beta2.Unhealthy, metav1.ConditionTrue, workloadv1beta2.ReasonFoundFailedPods), "exit code 1")
	// The Job's own back-off is longer than this.
	w.kubectl("hub", "annotate", "aw", "recovers", workloadv1beta2.AdmissionGracePeriodDurationAnnotation+"=0s")
	equal(w, "resettingCount", j.reaches(succeeded).Status.Retries, 0)
}

var single = newPool("single", 1, 8)

func TestSuspendResumeAndRerun(t *testing.T) {
	w := shared(t)
	script, open := w.gate()
	j := w.submit(build.With(build.Wrapper("paused", build.Job("paused", 1, single.on(beta), build.GPUs(8), build.Script("echo started $SEALIFT_ATTEMPT; "+script))), "retryLimit", "0"))
	j.ready(1)
	w.eventually(func() error { return testfleet.Lacks(j.do("logs"), "started 1") })
	next := w.submit(build.Wrapper("next", build.Pod("next", single.on(beta), build.GPUs(8), build.RunFor("0s"))))
	w.refused(w.fleet.Run("wait", "next", "--timeout", "200ms"), "has not ended after 200ms")
	w.refused(w.fleet.Run("rerun", "paused"), "has not ended")

	j.do("suspend")
	next.reaches(succeeded)
	j.reaches(suspended)
	j.says("sealift resume paused")
	j.leavesNothingOn(beta)
	w.contains(j.do("logs", "--attempt", "1"), "started 1")

	followed := make(chan string, 1)
	go func() { followed <- w.fleet.Run("logs", "-f", "paused").String() }()
	j.do("resume")
	j.ready(2)
	open()
	first := j.reaches(succeeded)
	w.contains(<-followed, "exit 0", "started 2")

	j.do("rerun", "--watch")
	if j.get().UID == first.UID {
		t.Error("the rerun is the same job")
	}
	w.contains(j.do("logs"), "started 1")
}

func TestSuccessStopsServersAndTheTTLClearsUp(t *testing.T) {
	w := shared(t)
	script, open := w.gate()
	server := build.Deployment("server", 2, stubborn.on(plain))
	server.Spec.Template.Spec.TerminationGracePeriodSeconds = new(int64(3600))
	j := w.submit(build.With(build.Wrapper("served", server, build.Job("client", 1, roomy.on(plain), build.Script("echo asked; "+script))), "forcefulDeletionGracePeriodDuration", "1s"))
	j.ready(1)
	open()
	j.reaches(succeeded)
	w.eventually(func() error {
		if left := j.leftOn(plain); strings.Contains(left, "server") || !strings.Contains(left, "job.batch/client") {
			return fmt.Errorf("want the Job and no server in:\n%s", left)
		}
		return nil
	})

	w.kubectl("hub", "annotate", "aw", "served", workloadv1beta2.SuccessTTLAnnotation+"=1s")
	j.shows(workloadv1beta2.ResourcesDeployed, metav1.ConditionFalse, "Succeeded")
	j.leavesNothingOn(plain)
}

var stubborn = newPool("stubborn", 1, 8, func(p *fleet.Pool) { p.SlowStop = true })

func TestRoomIsHeldUntilPodsStopOrAreForced(t *testing.T) {
	w := shared(t)
	slow := build.Job("lingers", 1, stubborn.on(beta), build.GPUs(8), build.RunFor("1h"))
	slow.Spec.Template.Spec.TerminationGracePeriodSeconds = new(int64(3600))
	j := w.submit(build.Wrapper("lingers", slow))
	j.ready(1)
	next := build.Pod("after", stubborn.on(beta), build.GPUs(8), build.RunFor("0s"))
	after := w.submit(build.Wrapper("after", next))

	j.do("delete", "--wait=false")
	j.reaches(workloadv1beta2.AppWrapperTerminating)
	w.eventually(func() error { return testfleet.Lacks(j.do("describe"), "Running   Terminating") })
	after.says("0 of 8 GPUs are free")

	w.kubectl("hub", "annotate", "aw", "lingers", workloadv1beta2.ForcefulDeletionGracePeriodAnnotation+"=0s")
	after.reaches(succeeded)
	j.leavesNothingOn(beta)
}

func TestDeletedComponentFailsTheJob(t *testing.T) {
	w := shared(t)
	j := w.submit(build.Wrapper("robbed", build.Job("robbed", 1, roomy.on(beta), build.RunFor("1h"))))
	j.ready(1)
	w.kubectl(beta, "delete", "job", "robbed")
	j.reaches(failed)
	w.contains(j.shows(workloadv1beta2.Unhealthy, metav1.ConditionTrue, workloadv1beta2.ReasonMissingComponent), "Job robbed was deleted")
}

func TestDeletedBindingOrWorkCostsNoRetry(t *testing.T) {
	w := shared(t)
	j := w.submit(build.With(build.Wrapper("meddled", build.Job("meddled", 1, roomy.on(beta), build.RunFor("1h"))), "retryLimit", "0"))
	j.ready(1)
	w.kubectl("hub", "delete", "works", "-A", "-l", sealiftv1alpha1.JobIDLabel+"="+string(j.get().UID))
	j.withdrawn(1, workloadv1beta2.ReasonWithdrawn)
	j.ready(2)
	w.kubectl("hub", "delete", "rb", "meddled-appwrapper")
	j.ready(1)
	equal(w, "the pods on the member", len(j.podsOn(beta)), 1)
}

func TestSomeoneElsesObjectIsLeftAlone(t *testing.T) {
	w := shared(t)
	w.kubectl(beta, "create", "configmap", "taken", "--from-literal=owner=someone")
	before := w.kubectl(beta, "get", "configmap", "taken", "-o", "json")
	j := w.submit(build.Wrapper("clash", build.Pod("clash", roomy.on(beta)),
		build.YAML("{apiVersion: v1, kind: ConfigMap, metadata: {name: clash}}"),
		build.YAML("{apiVersion: v1, kind: ConfigMap, metadata: {name: taken}, data: {owner: job}}")))
	j.reaches(failed)
	w.contains(j.shows(workloadv1beta2.Unhealthy, metav1.ConditionTrue, workloadv1beta2.ReasonCreateFailed), "ConfigMap taken", "this job did not create")
	j.do("delete")
	j.leavesNothingOn(beta)
	equal(w, "the other's ConfigMap", w.kubectl(beta, "get", "configmap", "taken", "-o", "json"), before)
}

func TestAnotherControllersWrapperIsLeftAlone(t *testing.T) {
	w := shared(t)
	theirs := build.Wrapper("theirs", build.Pod("theirs", roomy.on(beta)))
	theirs.Spec.ManagedBy = new("kueue.x-k8s.io/multikueue")
	j := w.submit(theirs)
	ours := build.Wrapper("ours", build.Pod("ours", roomy.on(beta), build.RunFor("0s")))
	ours.Spec.ManagedBy = new(sealiftv1alpha1.ManagedBy)
	w.submit(ours).reaches(succeeded)

	equal(w, "its phase", j.get().Status.Phase, "")
	equal(w, "its finalizers", len(j.get().Finalizers), 0)
	j.says("is managed by kueue.x-k8s.io/multikueue")
}

var gated = newPool("gated", 1, 8)

func TestPodSetInfosGateAndSteerTheJob(t *testing.T) {
	w := shared(t)
	wrapper := build.Wrapper("gated", build.Job("gated", 1, build.GPUs(8), build.RunFor("1h")))
	where := build.Template(gated.on(plain)).Spec
	wrapper.Spec.Components[0].PodSetInfos = []workloadv1beta2.AppWrapperPodSetInfo{{
		NodeSelector: where.NodeSelector, Tolerations: where.Tolerations, Labels: map[string]string{"flavor": "large"},
		SchedulingGates: []corev1.PodSchedulingGate{{Name: "example.com/approval"}},
	}}
	j := w.submit(wrapper)
	j.says("scheduling gate example.com/approval")
	w.submit(build.Wrapper("ungated", build.Pod("ungated", gated.on(plain), build.GPUs(8), build.RunFor("0s")))).reaches(succeeded)

	w.kubectl("hub", "patch", "aw", "gated", "--type=json", "-p", `[{"op":"remove","path":"/spec/components/0/podSetInfos/0/schedulingGates"}]`)
	j.ready(1)
	equal(w, "the pod's label", j.podsOn(plain)[0].Labels["flavor"], "large")
}

func TestConfigurationTravelsAndSecretsStayOutOfTheWork(t *testing.T) {
	w := shared(t)
	w.apply("hub", "{apiVersion: v1, kind: Namespace, metadata: {name: configured, labels: {pod-security.kubernetes.io/enforce: baseline, team: vision}}}")
	result := w.fleet.Pipe(`
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {rate: "0.1"}
---
apiVersion: v1
kind: Secret
metadata: {name: token}
stringData: {key: hunter2}
---
`+build.JSON(build.Job("reader", 1, roomy.on(plain), build.Script(`echo "$(cat etc/settings/rate) $KEY on $WHERE"`), func(t *corev1.PodTemplateSpec) {
		t.Spec.Volumes = []corev1.Volume{{Name: "settings", VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: "settings"}}}}}
		t.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "settings", MountPath: "/etc/settings"}}
		t.Spec.Containers[0].Env = []corev1.EnvVar{
			{Name: "KEY", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: "token"}, Key: "key"}}},
			{Name: "WHERE", Value: "$(SEALIFT_MEMBER)"},
		}
	})), "submit", "-n", "configured", "-f", "-", "--watch")
	w.contains(result.String(), "exit 0", "configured/reader submitted")

	j := w.job("reader")
	j.key.Namespace = "configured"
	w.contains(j.do("logs"), "0.1 hunter2 on plain")
	if works := w.kubectl("hub", "get", "works", "-A", "-o", "json"); strings.Contains(works, "hunter2") || strings.Contains(works, "aHVudGVyMg") {
		t.Error("a Work holds the Secret's data")
	}
	w.contains(w.kubectl(plain, "get", "namespace", "configured", "-o", "jsonpath={.metadata.labels}"), `"pod-security.kubernetes.io/enforce":"baseline"`, `"sealift.dev/managed":"true"`)

	j.do("delete")
	j.leavesNothingOn(plain)
	equal(w, "the Secrets left on the hub", w.kubectl("hub", "get", "secrets", "-n", "configured", "-o", "name"), "")
}

func TestNamespaceThatIsNotOursIsNotUsedUntilAdopted(t *testing.T) {
	w := shared(t)
	w.kubectl("hub", "create", "namespace", "finance")
	w.kubectl(alpha, "create", "namespace", "finance")
	wrapper := build.Wrapper("trespass", build.Pod("trespass", roomy.on(alpha), build.RunFor("0s")))
	wrapper.Namespace = "finance"
	j := w.submit(wrapper)
	j.says("has a namespace finance that the hub did not create")
	j.leavesNothingOn(alpha)
	w.kubectl("hub", "patch", "member", alpha, "--type=json", "-p", `[{"op":"add","path":"/spec/adoptedNamespaces/-","value":"finance"}]`)
	j.reaches(succeeded)
}
