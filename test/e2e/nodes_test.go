package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

func keepsOff(w world, pods []viewsv1alpha1.Pod, node string) {
	w.Helper()
	if slices.ContainsFunc(pods, func(pod viewsv1alpha1.Pod) bool { return pod.Node == node }) {
		w.Errorf("the gang is on %s again: %v", node, pods)
	}
}

var mortal = newPool("mortal", 4, 8)

func TestSilentNodeCostsNoRetry(t *testing.T) {
	w := shared(t)
	script, crash := w.gate()
	ranks := build.Job("orphaned", 3, mortal.on(beta), build.GPUs(8), build.Script(`[ $SEALIFT_ATTEMPT = 1 ] || exec sleep 3600; `+script+"; exit 1"))
	j := w.submit(build.With(build.Wrapper("orphaned", ranks), "retryLimit", "0"))
	dead := j.ready(1)[2].Node

	w.sealift("local", "fail-node", beta, dead)
	w.eventually(func() error { return testfleet.Lacks(j.do("logs"), "cannot read this log") })
	crash()
	j.shows(workloadv1beta2.Unhealthy, metav1.ConditionTrue, workloadv1beta2.ReasonFailedComponent)
	j.says("node " + dead + " has not been heard from")
	equal(w, "the node blamed", j.withdrawn(1, workloadv1beta2.ReasonNodeLost).Fault.Node, dead)
	keepsOff(w, j.ready(2), dead)
	w.sealift("local", "fail-node", beta, dead, "--undo")
	w.kubectl(beta, "wait", "--for=condition=Ready", "--timeout=3m", "node/"+dead)
}

var drained = newPool("drained", 5, 8)

func TestDrainedReclaimedOrSickNodeCostsNoRetry(t *testing.T) {
	w := shared(t)
	j := w.submit(build.With(build.Wrapper("moved", build.Job("moved", 2, drained.on(plain), build.GPUs(8), build.RunFor("1h"))), "retryLimit", "0"))
	pods := j.ready(1)
	for i, mishap := range []struct {
		reason  string
		kubectl []string
	}{
		{"EvictionByEvictionAPI", []string{"drain"}},
		{workloadv1beta2.ReasonNodeLost, []string{"delete", "node"}},
		{workloadv1beta2.ReasonAutopilotNoExecute, []string{"label", "node"}},
	} {
		node, attempt := pods[0].Node, int32(i+1)
		args := append(slices.Clone(mishap.kubectl), node)
		if args[0] == "label" {
			args = append(args, "autopilot.ibm.com/gpuhealth=EVICT")
		}
		w.kubectl(plain, args...)
		j.withdrawn(attempt, mishap.reason)
		pods = j.ready(attempt + 1)
		keepsOff(w, pods, node)
	}
}

var doubtful = newPool("doubtful", 3, 8)

func TestGPUHealthLabelsOrderTheNodes(t *testing.T) {
	w := shared(t)
	nodes := strings.Fields(w.kubectl(beta, "get", "nodes", "-l", "pool=doubtful", "-o", "jsonpath={.items[*].metadata.name}"))
	w.kubectl(beta, "label", "node", nodes[0], "autopilot.ibm.com/gpuhealth=WARN")
	w.kubectl(beta, "label", "node", nodes[1], "autopilot.ibm.com/gpuhealth=TESTING")
	wrapper := func(name string, pods int32) *workloadv1beta2.AppWrapper {
		return build.Wrapper(name, build.Job(name, pods, doubtful.on(beta), build.GPUs(8), build.RunFor("1h")))
	}
	// Once this says so, the hub has seen both labels.
	tooWide := wrapper("doubt-all", 4)
	w.submit(tooWide).says("2 of 4")
	equal(w, "the first job's node", w.submit(wrapper("doubt-first", 1)).ready(1)[0].Node, nodes[2])
	equal(w, "the second job's node", w.submit(wrapper("doubt-second", 1)).ready(1)[0].Node, nodes[0])
}

var slow = newPool("slow", 2, 8, startDelay(time.Hour))

func TestNodeWhereJobsFailToStartIsAvoided(t *testing.T) {
	w := shared(t)
	var blamed []string
	for _, name := range []string{"hasty-1", "hasty-2"} {
		// The default limits are too long to outwait; package lifecycle tests the times themselves.
		j := w.submit(build.With(build.Wrapper(name, build.Job(name, 1, slow.on(beta))), "retryLimit", "0"))
		j.says("still pulling images")
		w.kubectl("hub", "annotate", "aw", name, workloadv1beta2.WarmupGracePeriodDurationAnnotation+"=1s")
		j.reaches(failed)
		w.contains(j.shows(workloadv1beta2.Unhealthy, metav1.ConditionTrue, workloadv1beta2.ReasonInsufficientPodsReady), "after 1s")
		blamed = append(blamed, j.ends(1).Fault.Node)
	}

	// Two different jobs have now failed to start on one node.
	equal(w, "the second job's node", blamed[1], blamed[0])
	w.eventually(func() error { return testfleet.Lacks(w.sealift("member", "list"), "suspect: "+blamed[0]) })
	wary := w.submit(build.Wrapper("wary", build.Job("wary", 1, slow.on(beta))))
	wary.says("still pulling images")
	keepsOff(w, wary.view().Pods, blamed[0])
}

func TestWhyRepeatsTheMembersOwnWords(t *testing.T) {
	t.Parallel()
	volume := podSpec("volumes: [{name: data, configMap: {name: kube-root-ca.crt, items: [{key: absent, path: absent}]}}]")
	overhead := podSpec("overhead: {cpu: 1}")
	for name, test := range map[string]struct {
		options []build.Option
		words   []string
	}{
		"pull":      {[]build.Option{build.Simulate("pull-error", "manifest unknown")}, []string{"ErrImagePull: manifest unknown"}},
		"crash":     {[]build.Option{build.Script("exit 3")}, []string{"CrashLoopBackOff", "exit code 3"}},
		"memory":    {[]build.Option{build.RunFor("0s"), build.Simulate("exit-code", "137"), build.Simulate("exit-reason", "OOMKilled")}, []string{"OOMKilled"}},
		"mount":     {[]build.Option{volume}, []string{"FailedMount", "has no key absent"}},
		"admission": {[]build.Option{overhead}, []string{"FailedCreate", "Pod Overhead set without"}},
	} {
		t.Run(name, func(t *testing.T) {
			name := fmt.Sprint("trouble-", name)
			shared(t).submit(build.Wrapper(name, build.Deployment(name, 1, append(test.options, roomy.on(beta))...))).says(test.words...)
		})
	}
}

var tidied = newPool("tidied", 2, 8)

func TestFinishedPodsMayBeDrainedAway(t *testing.T) {
	w := shared(t)
	script, open := w.gate()
	ranks := build.Job("tidied", 2, tidied.on(plain), build.GPUs(8), build.Script("[ $JOB_COMPLETION_INDEX = 0 ] || { "+script+"; }"))
	j := w.submit(build.With(build.Wrapper("tidied", ranks), "retryLimit", "0"))
	done := j.ready(1)[0]
	w.eventually(func() error {
		return testfleet.Lacks(w.kubectl(plain, "get", "job", "tidied", "-o", "jsonpath={.status.succeeded}"), "1")
	})
	w.kubectl(plain, "drain", done.Node)
	w.eventually(func() error { return testfleet.Lacks(fmt.Sprint(len(j.ready(1))), "1") })
	open()
	j.reaches(succeeded)
	equal(w, "the attempts", len(j.view().Attempts), 1)
}

func TestFailedContainerBesideOneThatRunsOn(t *testing.T) {
	w := shared(t)
	sidecar := func(t *corev1.PodTemplateSpec) {
		t.Spec.Containers = append(t.Spec.Containers, corev1.Container{Name: "side", Image: "simulated"})
	}
	j := w.submit(build.With(build.Wrapper("lame", build.Job("lame", 1, roomy.on(beta), build.Script("exit 7"), build.RunFor("1h"), sidecar)),
		"terminalExitCodes", "7", "failureGracePeriodDuration", "0s"))
	j.reaches(failed)
	equal(w, "the exit code", j.ends(1).Fault.ExitCode, 7)
}
