package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

const (
	aggregated    = "replicaScheduling: {replicaDivisionPreference: Aggregated}"
	dynamicWeight = "replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}"
	equalWeights  = "replicaScheduling: {replicaSchedulingType: Divided}"
)

func TestDeploymentIsDividedAndKeptInStep(t *testing.T) {
	s := shared(t).space("divided")
	s.put("hub", build.Deployment("web", 3, roomy.anywhere()), policyFor("apps/v1", "Deployment", "web", `placement: {replicaScheduling: {weightPreference: {staticWeightList: [
		{targetCluster: {clusterNames: [beta]}, weight: 2}, {targetCluster: {fieldSelector: {matchExpressions: [{key: region, operator: In, values: [plain]}]}}, weight: 1}]}}}`))
	web := s.thing("deployment", "web").placed("beta=2 plain=1 ")
	s.kubectl("hub", "rollout", "status", "-n", s.name, "deployment/web", "--timeout=2m")
	equal(s.world, "the replicas on the hub once the rollout is over", web.read("{.status.availableReplicas}"), "3")
	web.binding().has("{.status.aggregatedStatus[*].health} {.status.conditions[*].reason}", "Healthy Healthy Success FullyAppliedSuccess")
	web.on(beta).has(`{.metadata.labels.karmada\.io/managed} {.metadata.annotations.resourcebinding\.karmada\.io/name} {.metadata.annotations.resourcetemplate\.karmada\.io/uid}`,
		"true web-deployment "+web.read("{.metadata.uid}"))
	s.contains(strings.Join(strings.Fields(s.sealift("list", "-n", s.name)), " "), "deployment/web Healthy beta,plain 3 0")
	s.contains(s.sealift("describe", "-n", s.name, "web"), "PropagationPolicy web-deployment", "2 of 2 pods are available")

	// The member's own label stays, a label that the hub wrote goes, and an edit is undone.
	web.patch("{metadata: {labels: {tier: old}}}").on(beta).has("{.metadata.labels.tier}", "old")
	web.on(beta).patch("{metadata: {labels: {local: kept}}, spec: {replicas: 1}}").has("{.spec.replicas}", "2")
	web.patch("{metadata: {labels: {tier: null}}, spec: {replicas: 6}}").on(beta).has("{.spec.replicas} {.metadata.labels.local} {.metadata.labels.tier}", "4 kept ")
	before := web.on(plain).read("{.metadata.uid}")
	web.on(plain).delete().has("{.status.availableReplicas}", "2")
	if web.on(plain).read("{.metadata.uid}") == before {
		t.Error("the deleted copy was not made again")
	}

	policy := s.thing("propagationpolicy", "web-deployment")
	policy.patch("{spec: {suspension: {dispatchingOnClusters: {clusterNames: [plain]}}}}")
	web.says("delivery is paused").patch("{spec: {minReadySeconds: 1}}").on(beta).has("{.spec.minReadySeconds}", "1")
	equal(s.world, "the paused copy's minReadySeconds", web.on(plain).read("{.spec.minReadySeconds}"), "")
	policy.patch("{spec: {suspension: null}}")
	web.on(plain).has("{.spec.minReadySeconds}", "1")

	// Neither a policy that matches no member, nor the lack of one, takes a copy away.
	policy.patch("{spec: {placement: {" + onlyOn("nowhere") + "}}}")
	web.says("no member can take it", "beta is not among the clusterNames").placed("beta=4 plain=2 ")
	policy.delete().goes()
	equal(s.world, "the template's claim", web.read(`{.metadata.annotations.propagationpolicy\.karmada\.io/name}`), "")
	web.says("no policy selects it any more").on(beta).has("{.spec.replicas}", "4")

	web.patch("{metadata: {labels: {resourcetemplate.karmada.io/deletion-protected: Always}}}")
	s.eventually(func() error {
		return testfleet.Lacks(s.fleet.Kubectl(t.Context(), "hub", "", "delete", "-n", s.name, "deployment/web", "--dry-run=server").Stderr, "remove the label to delete it")
	})
	web.patch("{metadata: {labels: {resourcetemplate.karmada.io/deletion-protected: null}}}").delete().binding().goes()
	equal(s.world, "the copy after its binding has gone", web.on(beta).read("{.metadata.name}"), gone)
}

func TestPrecedenceAndOrderedFallbacks(t *testing.T) {
	s := shared(t).space("precedence")
	s.put("hub", `{apiVersion: policy.karmada.io/v1alpha1, kind: ClusterPropagationPolicy, metadata: {name: precedence},
		spec: {priority: 9, resourceSelectors: [{apiVersion: v1, kind: ConfigMap, namespace: precedence}], placement: {spreadConstraints: [{minGroups: 2, maxGroups: 2}]}}}`,
		policyFor("v1", "ConfigMap", "named", "placement: {clusterAffinities: [{affinityName: first, clusterNames: [nowhere]}, {affinityName: second, clusterNames: [plain]}]}"))
	s.put("hub", configMap("other", "1"))
	s.thing("configmap", "other").placed("alpha= beta= ")
	s.put("hub", configMap("named", "1"))
	named := s.thing("configmap", "named").placed("plain= ")
	named.binding().has("{.status.schedulerObservingAffinityName}", "second")

	// It returns to an earlier term only when asked to.
	s.thing("propagationpolicy", "named-configmap").patch("{spec: {placement: {clusterAffinities: [{affinityName: first, clusterNames: [beta]}, {affinityName: second, clusterNames: [plain]}]}}}")
	named.says("beta - could take it").placed("plain= ")
	named.binding().patch(fmt.Sprintf("{spec: {rescheduleTriggeredAt: %q}}", time.Now().UTC().Format(time.RFC3339)))
	named.placed("beta= ").on(plain).goes()

	s.thing("propagationpolicy", "named-configmap").delete()
	named.has(`{.metadata.annotations.clusterpropagationpolicy\.karmada\.io/name}`, "precedence").placed("alpha= beta= ")
	equal(s.world, "the binding of a ConfigMap that every member has", s.thing("configmap", "kube-root-ca.crt").binding().read("{.kind}"), gone)
}

func TestConflictsRetainedFieldsAndPreservedCopies(t *testing.T) {
	s := shared(t).space("conflicts")
	s.put("hub", "{apiVersion: v1, kind: Service, metadata: {name: door}, spec: {ports: [{port: 80}]}}", policyFor("v1", "Service", "door", "preserveResourcesOnDeletion: true, placement: {"+onlyOn(beta)+"}"))
	door := s.thing("service", "door")
	address := door.on(beta).exists().read("{.spec.clusterIP}")
	door.patch("{spec: {ports: [{port: 81}]}}").on(beta).has("{.spec.ports[0].port} {.spec.clusterIP}", "81 "+address)
	door.delete().binding().goes()
	equal(s.world, "the preserved copy and its mark", door.on(beta).read(`{.metadata.name} {.metadata.labels.karmada\.io/managed}`), "door ")

	s.put(beta, configMap("taken", "member's"), configMap("foreign", "other hub's"))
	taken, foreign := s.thing("configmap", "taken"), s.thing("configmap", "foreign")
	foreign.on(beta).patch("{metadata: {labels: {sealift.dev/hub: another, karmada.io/managed: 'true'}}}")
	s.put("hub", configMap("taken", "hub's"), policyFor("v1", "ConfigMap", "taken", "placement: {"+onlyOn(beta)+"}"),
		configMap("foreign", "hub's"), policyFor("v1", "ConfigMap", "foreign", "conflictResolution: Overwrite, placement: {"+onlyOn(beta)+"}"))
	taken.says("already has one of that name, which the hub did not create").on(beta).has("{.data.value}", "member's")
	taken.patch("{metadata: {annotations: {work.karmada.io/conflict-resolution: overwrite}}}").on(beta).has("{.data.value}", "hub's")
	foreign.says("belongs to another hub").delete().binding().goes()
	equal(s.world, "the other hub's object", foreign.on(beta).read("{.data.value}"), "other hub's")
}

func TestPropagatedJobsEndOnTheHub(t *testing.T) {
	s := shared(t).space("batch")
	good, bad := build.Job("good", 4, roomy.anywhere(), build.RunFor("0s")), build.Job("bad", 1, roomy.anywhere(), build.Script("exit 3"))
	good.Spec.CompletionMode = nil
	s.put("hub", good, bad, policyFor("batch/v1", "Job", "good", "placement: {"+onlyOn(beta, plain)+", "+equalWeights+"}"), policyFor("batch/v1", "Job", "bad", "placement: {"+onlyOn(beta)+"}"))
	s.kubectl("hub", "wait", "-n", s.name, "job/good", "--for=condition=Complete", "--timeout=2m")
	s.thing("job", "good").has("{.status.succeeded}", "4").says("has succeeded").on(plain).has("{.spec.completions}", "2")
	s.kubectl("hub", "wait", "-n", s.name, "job/bad", "--for=condition=Failed", "--timeout=2m")
	s.thing("job", "bad").says("has failed").binding().has("{.status.aggregatedStatus[0].health}", "Unhealthy")

	// A finished copy that someone deletes does not run again.
	s.thing("job", "good").on(plain).delete().goes()
	s.thing("job", "good").patch("{metadata: {labels: {edited: later}}}")
	s.put("hub", configMap("after", "1"), policyFor("v1", "ConfigMap", "after", "placement: {"+onlyOn(plain)+"}"))
	s.thing("configmap", "after").says("is healthy")
	equal(s.world, "the finished copy", s.thing("job", "good").on(plain).read("{.metadata.name}"), gone)
}

func TestBindingsWrittenByHand(t *testing.T) {
	s := shared(t).space("by-hand")
	written := func(name, spec string) string {
		return fmt.Sprintf("{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {name: %s-deployment}, spec: {resource: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}, %s}}", name, spec)
	}
	s.put("hub", written("listed", "clusters: [{name: alpha, replicas: 2}]"), written("ruled", "replicas: 2, placement: {"+onlyOn(beta, plain)+", "+equalWeights+"}"))
	s.thing("deployment", "listed").says("the hub has no Deployment by-hand/listed")
	s.put("hub", build.Deployment("listed", 5, roomy.anywhere()), build.Deployment("ruled", 5, roomy.anywhere()))
	s.thing("deployment", "listed").on(alpha).has("{.status.availableReplicas}", "2")
	s.thing("deployment", "ruled").placed("beta=1 plain=1 ").has("{.status.availableReplicas}", "2")
	s.thing("deployment", "listed").binding().delete().goes()
	equal(s.world, "the copy after its binding has gone", s.thing("deployment", "listed").on(alpha).read("{.metadata.name}"), gone)
	s.refused(s.tryPut("hub", written("twice", "clusters: [{name: alpha}, {name: alpha}]")), "spec.clusters[1].name: Duplicate")
}

func TestBadPolicies(t *testing.T) {
	s := shared(t).space("bad-policies")
	for spec, words := range map[string]string{
		"placement: {spreadConstraints: [{minGroups: 3, maxGroups: 2}]}":           "spec.placement.spreadConstraints[0].maxGroups",
		"placement: {clusterAffinity: {}, clusterAffinities: [{affinityName: a}]}": "spec.placement.clusterAffinities",
		"failover: {application: {decisionConditions: {}}}":                        "spec.propagateDeps",
		"conflictResolution: Merge":                                                "spec.conflictResolution",
	} {
		s.refused(s.tryPut("hub", policyFor("v1", "ConfigMap", "bad", spec)), words)
	}
	s.contains(s.put("hub", policyFor("example.com/v1", "Absent", "rare", "activationPreference: Lazy, placement: {"+onlyOn("nowhere")+"}")).Stderr,
		"spec.activationPreference has no effect", "matches no member", "the hub does not serve Absent")
	s.thing("propagationpolicy", "rare-absent").delete().goes()
	s.refused(s.fleet.Run("why", "-n", s.name, "deploy/none"), "deploy/none is not propagated")

	s.kubectl("hub", "create", "rolebinding", "-n", s.name, "author", "--clusterrole=sealift-propagate", "--user=author")
	s.eventually(func() error {
		return testfleet.Lacks(s.fleet.Kubectl(t.Context(), "hub", policyFor("v1", "Secret", "theirs", ""), "create", "-n", s.name, "--as=author", "-f", "-").Stderr, `user "author" cannot create secrets`)
	})

	// The hub's API server only warns of a Deployment above its namespace's level.
	s.kubectl("hub", "label", "namespace", s.name, "pod-security.kubernetes.io/enforce=baseline")
	s.put("hub", build.Deployment("rooted", 1, podSpec("hostPID: true")), policyFor("apps/v1", "Deployment", "rooted", "placement: {"+onlyOn(beta)+"}"))
	rooted := s.thing("deployment", "rooted").says("violates PodSecurity")
	equal(s.world, "the refused copy", rooted.on(beta).read("{.metadata.name}"), gone)
}

func TestUnhealthyCopyMovesAFewTimes(t *testing.T) {
	s := shared(t).space("bouncing")
	s.put("hub", build.Deployment("broken", 1, roomy.anywhere(), build.Simulate("pull-error", "manifest unknown")), policyFor("apps/v1", "Deployment", "broken",
		"propagateDeps: true, failover: {application: {decisionConditions: {tolerationSeconds: 1}, purgeMode: Directly}}, placement: {spreadConstraints: [{maxGroups: 1}]}"))
	broken := s.thing("deployment", "broken").says("it stays on", "no member can take it")
	s.eventually(func() error {
		if copies := slices.DeleteFunc(slices.Clone(sorts), func(member string) bool { return broken.on(member).read("{.kind}") == gone }); len(copies) != 1 {
			return fmt.Errorf("it has copies on %v, want one", copies)
		}
		return nil
	})

	// Where the copy works elsewhere, the old one is kept until then.
	s.put("hub", build.Deployment("picky", 1, roomy.on(plain)), policyFor("apps/v1", "Deployment", "picky", `propagateDeps: true, failover: {application: {decisionConditions: {tolerationSeconds: 1}}},
		placement: {clusterAffinities: [{affinityName: first, clusterNames: [beta]}, {affinityName: second, clusterNames: [plain]}]}`))
	picky := s.thing("deployment", "picky").placed("plain=1 ")
	picky.on(beta).goes()
	equal(s.world, "the new copy once the old has gone", picky.on(plain).read("{.status.availableReplicas}"), "1")
	picky.binding().has("{.spec.gracefulEvictionTasks}", "")
}

var ledgered = newPool("ledgered", 2, 8)

// TestGangsAndServicesShareOneLedger asks for twice the 48 GPUs that the pool has on the three members.
func TestGangsAndServicesShareOneLedger(t *testing.T) {
	s := shared(t).space("ledger")
	censuses := map[string]*census{}
	for _, member := range sorts {
		censuses[member] = s.census(member, client.InNamespace(s.name))
	}
	var burst []any
	for i := range 6 {
		name, gang := fmt.Sprint("service-", i), build.Wrapper(fmt.Sprint("gang-", i), build.Job(fmt.Sprint("gang-", i), 2, ledgered.anywhere(), build.GPUs(4), build.RunFor("1h")))
		gang.Namespace = s.name
		burst = append(burst, gang, build.Deployment(name, 2, ledgered.anywhere(), build.GPUs(4)), policyFor("apps/v1", "Deployment", name, "placement: {"+[]string{aggregated, dynamicWeight}[i%2]+"}"))
	}
	s.put("hub", burst...)
	full := func() error {
		running := 0
		for _, member := range sorts {
			running += len(s.pods(member, client.InNamespace(s.name), client.MatchingFields{"status.phase": "Running"}))
		}
		if running != 12 {
			return fmt.Errorf("%d pods run, and there is room for 12:\n%s", running, s.sealift("list", "-n", s.name, "-o", "wide"))
		}
		return nil
	}
	s.eventually(full)
	s.eventually(func() error {
		return testfleet.Lacks(s.sealift("list", "-n", s.name, "-o", "wide"), "have too little room")
	})

	// The room that the gangs free wakes the services that wait.
	s.sealift("delete", "-n", s.name, "--all")
	for i := range 6 {
		s.thing("deployment", fmt.Sprint("service-", i)).has("{.status.availableReplicas}", "2")
	}
	for member, c := range censuses {
		if _, peak := c.result(); peak > 16 {
			t.Errorf("%s was asked for %d GPUs at once, and has 16", member, peak)
		}
	}
}

func TestServicesWaitAtTheirQueuesLimit(t *testing.T) {
	s := shared(t).space("charged")
	web := build.Deployment("web", 2, roomy.anywhere(), build.Requests("cpu", "1"))
	web.Labels = map[string]string{sealiftv1alpha1.QueueLabel: "services"}
	s.put("hub", "{apiVersion: sealift.dev/v1alpha1, kind: Queue, metadata: {name: services}, spec: {quotas: [{limit: {cpu: 3}}]}}", web, policyFor("apps/v1", "Deployment", "web", "placement: {"+onlyOn(beta)+"}"))
	queue, template := thing{s.world, "hub", "queue", client.ObjectKey{Name: "services"}}, s.thing("deployment", "web")
	queue.has("{.status.used.cpu}", "2")
	template.patch("{spec: {replicas: 4}}").says("queue services has less than that left").on(beta).has("{.spec.replicas}", "2")

	// Larger pods are no way round it.
	template.patch("{spec: {replicas: 2, template: {spec: {containers: [{name: main, image: simulated, resources: {limits: {cpu: 2}}}]}}}}")
	template.binding().has(`{.status.conditions[?(@.type=="FullyApplied")].message}`, "its pods' new requests have not been granted")
	const cpus = "{.spec.template.spec.containers[0].resources.limits.cpu}"
	equal(s.world, "the CPUs of the copy's pods", template.on(beta).read(cpus), "1")
	queue.patch("{spec: {quotas: [{limit: {cpu: 4}}]}}").has("{.status.used.cpu}", "4")
	template.on(beta).has(cpus, "2")
	template.delete()
	queue.has("{.status.used.cpu}", "")
}
