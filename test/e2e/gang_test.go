package e2e

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sealift.dev/sealift/internal/local/fleet"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

func TestComponentsFormOneGang(t *testing.T) {
	onEachSort(t, func(w world, member string) {
		name, on := "together-"+member, roomy.on(member)
		j := w.submit(build.Wrapper(name, build.Job(name, 3, on, build.RunFor("1h")), build.Pod(name, on, build.RunFor("1h"))))
		equal(w, "the number of pods", len(j.ready(1)), 4)
		if member == plain {
			equal(w, "the pods' group", j.podsOn(member)[0].Spec.SchedulingGroup, nil)
			return
		}
		group := w.kubectl(member, "get", "podgroup", *j.podsOn(member)[0].Spec.SchedulingGroup.PodGroupName, "-o", "jsonpath={.apiVersion} {.spec.schedulingPolicy.gang.minCount}")
		equal(w, "the PodGroup", group, map[string]string{beta: "scheduling.k8s.io/v1beta1 4", alpha: "scheduling.k8s.io/v1alpha3 4"}[member])
		w.eventually(func() error { return testfleet.Lacks(j.do("describe"), "PodGroupInitiallyScheduled   True") })
		j.do("delete")
		j.leavesNothingOn(member)
	})
}

var waves = newPool("waves", 3, 8)

func TestWavesKeepTheirRoomAndFinish(t *testing.T) {
	onEachSort(t, func(w world, member string) {
		name := "waves-" + member
		inWaves := build.Job(name, 3, waves.on(member), build.GPUs(8), build.RunFor("1s"))
		inWaves.Spec.Completions = new(int32(7))
		j := w.submit(build.Wrapper(name, inWaves))
		rival := w.submit(build.Wrapper("rival-"+name, build.Pod("rival", waves.on(member), build.GPUs(8), build.RunFor("1h"))))

		rival.ready(1)
		equal(w, "the phase of the job in waves, once the next has started", j.get().Status.Phase, succeeded)
		equal(w, "its pods", len(j.podsOn(member)), 7)
		equal(w, "its attempts", len(j.view().Attempts), 1)
	})
}

func TestOrderedStatefulSetStarts(t *testing.T) {
	onEachSort(t, func(w world, member string) {
		name := "ordered-" + member
		equal(w, "the number of pods", len(w.submit(build.Wrapper(name, build.StatefulSet(name, 3, roomy.on(member)))).ready(1)), 3)
	})
}

// besideNobody is a rule that the member's scheduler knows and the hub's does not.
func besideNobody(t *corev1.PodTemplateSpec) {
	t.Spec.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
		LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "nobody"}}, TopologyKey: corev1.LabelHostname,
	}}}}
}

func TestRefusedGangIsWithdrawnWhole(t *testing.T) {
	onEachSort(t, func(w world, member string) {
		name, on := "refused-"+member, roomy.on(member)
		j := w.submit(build.With(build.Wrapper(name, build.Job(name, 2, on, build.RunFor("1h")), build.Pod(name, on, besideNobody)), "retryLimit", "0"))
		j.says("Unschedulable")
		record := j.withdrawn(1, corev1.PodReasonUnschedulable)

		// It does not go straight back, and is tried again in the end.
		j.says("lately gave this gang up")
		if again := j.ends(2); again.Started.Sub(record.Ended.Time).Seconds() < 15 {
			w.Errorf("attempt 1 ended at %s, and attempt 2 started at %s", record.Ended, again.Started)
		}
		j.reaches(suspended)
		j.leavesNothingOn(member)
	})
}

var contested = newPool("contested", 2, 8)

func TestPreemptedGangIsWithdrawnWhole(t *testing.T) {
	onEachSort(t, func(w world, member string) {
		name := "victim-" + member
		j := w.submit(build.With(build.Wrapper(name, build.Job(name, 2, contested.on(member), build.GPUs(8), build.RunFor("1h"))), "retryLimit", "0"))
		j.ready(1)

		w.apply(member, "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 1000}")
		intruder := build.Pod("intruder", contested.on(member), build.GPUs(8), build.RunFor("1h"))
		intruder.Namespace, intruder.Spec.PriorityClassName = "default", "urgent"
		w.eventually(func() error { return w.fleet.Client(w, member).Create(w.Context(), intruder) })
		j.withdrawn(1, corev1.PodReasonPreemptionByScheduler)
		j.reaches(suspended)
		j.says("PreemptionByScheduler")
		j.leavesNothingOn(member)

		w.check(w.fleet.Client(w, member).Delete(w.Context(), intruder))
		j.ready(2)
		equal(w, "the retries used", j.get().Status.Retries, 0)
	})
}

var spilling = newPool("spilling", 2, 8)

// Both pods of a gang go to its first node if that has emptied since the plan. A job that was given that room would be left without.
func TestRoomThatAStartingGangMayTakeIsNotGiven(t *testing.T) {
	onEachSort(t, func(w world, member string) {
		on, nodes := spilling.on(member), strings.Fields(w.kubectl(member, "get", "nodes", "-l", "pool=spilling", "-o", "jsonpath={.items[*].metadata.name}"))
		halfFill := func(node string) *corev1.Pod {
			pod := build.Pod("on-"+node, on, build.GPUs(4), build.RunFor("1h"))
			pod.Namespace, pod.Spec.NodeName = "default", node
			w.eventually(func() error { return w.fleet.Client(w, member).Create(w.Context(), pod) })
			return pod
		}
		ending, _ := halfFill(nodes[0]), halfFill(nodes[1])
		whole := build.Wrapper("whole-"+member, build.Pod("whole", on, build.GPUs(8)))
		w.eventually(func() error { return testfleet.Lacks(w.try(whole, "--dry-run").Stdout, "8 GPUs are free") })

		name, gate := "spills-"+member, func(t *corev1.PodTemplateSpec) {
			t.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/slow"}}
		}
		gang := w.submit(build.Wrapper(name, build.Job(name, 2, on, gate, build.GPUs(4), build.RunFor("1h"))))
		w.eventually(func() error { return testfleet.Lacks(fmt.Sprint(len(gang.podsOn(member))), "2") })
		w.check(w.fleet.Client(w, member).Delete(w.Context(), ending))
		small := w.submit(build.Wrapper("small-"+member, build.Pod("small", on, build.GPUs(1), build.RunFor("1h"))))
		small.says("has room once the pods that were just sent there are bound")

		for _, pod := range gang.podsOn(member) {
			w.kubectl(member, "patch", "pod", pod.Name, "--type=json", "-p", `[{"op":"remove","path":"/spec/schedulingGates"}]`)
		}
		pods := gang.ready(1)
		equal(w, "the gang's nodes", pods[0].Node+" "+pods[1].Node, nodes[0]+" "+nodes[0])
		equal(w, "the small job's node", small.ready(1)[0].Node, nodes[1])
	})
}

var withDevices = newPool("devices", 1, 0, func(p *fleet.Pool) { p.Devices = []fleet.Devices{{Driver: "fabric.example.com", Count: 2}} })

func TestPodGroupSharesAClaim(t *testing.T) {
	onEachSort(t, func(w world, member string) {
		name := "claim-" + member
		claim := func(t *corev1.PodTemplateSpec) {
			t.Spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "fabric", ResourceClaimTemplateName: &name}}
		}
		j := w.submit(build.Wrapper(name,
			build.Job(name, 3, withDevices.on(member), claim, build.RunFor("1h")),
			build.YAML(fmt.Sprintf(`{apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: %s},
				spec: {spec: {devices: {requests: [{name: link, exactly: {deviceClassName: fabric.example.com}}]}}}}`, name)),
			build.YAML(fmt.Sprintf(`{apiVersion: scheduling.k8s.io/v1beta1, kind: PodGroup, metadata: {name: %s},
				spec: {schedulingPolicy: {gang: {minCount: 3}}, resourceClaims: [{name: fabric, resourceClaimTemplateName: %[1]s}]}}`, name)),
		))
		if member == plain {
			j.says("does not serve PodGroup")
			return
		}
		j.ready(1)
		claims := strings.Fields(w.kubectl(member, "get", "resourceclaims", "-o", "jsonpath={.items[*].metadata.name}"))
		equal(w, "the claims that three pods have", len(claims), 1)
		w.eventually(func() error { return testfleet.Lacks(j.do("describe"), "Claim fabric", "ResourceClaim "+claims[0]) })
		j.says(claims[0])
	})
}

var wide = newPool("wide", 12, 8)

func TestLargeGangIsSteeredByHostname(t *testing.T) {
	w := shared(t)
	j := w.submit(build.Wrapper("wide", build.Job("wide", 19, wide.on(beta), build.GPUs(4), build.RunFor("1h"))))
	nodes := map[string]bool{}
	for _, pod := range j.ready(1) {
		nodes[pod.Node] = true
	}
	equal(w, "the nodes that 19 half-node pods use", len(nodes), 10)
	equal(w, "a pod's affinity terms", len(j.podsOn(beta)[0].Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms), 1)
}
