package e2e

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/local/fleet"
	"sealift.dev/sealift/internal/workload"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

// long is a gang of whole nodes that runs for an hour and has no retries, with some of Sealift's labels, given as pairs.
func long(name string, pods int32, option build.Option, labels ...string) *workloadv1beta2.AppWrapper {
	wrapper := build.With(build.Wrapper(name, build.Job(name, pods, option, build.GPUs(8), build.RunFor("1h"))), "retryLimit", "0")
	for i := 0; i+1 < len(labels); i += 2 {
		metav1.SetMetaDataLabel(&wrapper.ObjectMeta, "sealift.dev/"+labels[i], labels[i+1])
	}
	return wrapper
}

func anywhere(*corev1.PodTemplateSpec) {}

func annotated(wrapper *workloadv1beta2.AppWrapper, key, value string) *workloadv1beta2.AppWrapper {
	metav1.SetMetaDataAnnotation(&wrapper.ObjectMeta, key, value)
	return wrapper
}

func (w world) queue(name, spec string) {
	w.Helper()
	w.apply("hub", fmt.Sprintf("{apiVersion: sealift.dev/v1alpha1, kind: Queue, metadata: {name: %s}, spec: {%s}}", name, spec))
}

func (w world) queuesShow(row string) {
	w.Helper()
	w.eventually(func() error {
		return testfleet.Lacks(strings.Join(strings.Fields(w.sealift("queue", "list")), " "), row)
	})
}

// guaranteeIsWonBack runs on the acceptance fleet, where east has two nodes in each of racks a and b.
func guaranteeIsWonBack(w world) {
	w.kubectl("hub", "apply", "-f", "testdata/queues.yaml")
	w.kubectl("hub", "create", "namespace", "shop")
	w.kubectl("hub", "create", "rolebinding", "viewer", "--clusterrole=view", "--user=viewer")
	inRack := func(rack string) build.Option {
		return func(t *corev1.PodTemplateSpec) { t.Spec.NodeSelector = map[string]string{"rack": rack} }
	}
	kept := w.submit(long("kept", 2, inRack("b"), "queue", "research"))
	kept.ready(1)
	borrower := w.submit(long("borrower", 2, anywhere, "queue", "research"))
	borrower.ready(1)
	w.queuesShow("research Open 2 2 0 32 16 0 16 48")

	owner := annotated(long("owner", 2, anywhere, "queue", "product"), sealiftv1alpha1.TopologyAnnotation, "rack")
	owner.Namespace = "shop"
	w.contains(w.try(owner, "--dry-run").Stdout, "It would preempt 1 job, and start on east.")
	w.refused(w.fleet.Run("list", "-n", "shop", "owner"), "there is no job")
	w.submit(owner).ready(1)
	w.contains(borrower.withdrawn(1, workloadv1beta2.ReasonPreempted).Message, "queue product, which is taking back its guarantee (shop/owner)")
	kept.ready(1)
	borrower.says("It waits for room, and is 1st in queue research.")
	if told := borrower.do("why", "--as", "viewer"); strings.Contains(told, "owner") || !strings.Contains(told, "a job of queue product") {
		w.Errorf("a user who may not read the other job is told:\n%s", told)
	}
	w.queuesShow("product Open 1 1 0 16 0 0 16 on rack=a 8 elsewhere")
	w.contains(w.try(long("more", 2, inRack("b"), "queue", "product"), "--dry-run").Stdout, "can never fit", "queue product has a limit of 8 GPUs")

	// Nothing brings back a default queue that the administrator has deleted.
	w.kubectl("hub", "delete", "queue", "default")
	w.sealift("down")
	w.sealift("up")
	w.submit(long("homeless", 1, anywhere)).says("there is no Queue default")
	kept.ready(1)
}

var ranked = newPool("ranked", 4, 8, func(p *fleet.Pool) { p.SlowStop = true })

func TestUrgentGangEvictsExactlyWhatItNeeds(t *testing.T) {
	w := shared(t)
	w.apply("hub", "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: first}, value: 100}")
	on := func(t *corev1.PodTemplateSpec) {
		ranked.on(beta)(t)
		t.Spec.TerminationGracePeriodSeconds = new(int64(3))
	}
	var others []job
	for name, pods := range map[string]int32{"narrow-1": 1, "narrow-2": 1, "broad": 2} {
		j := w.submit(long(name, pods, on))
		if j.ready(1); name != "broad" {
			others = append(others, j)
		}
	}
	w.submit(long("oversize", 5, on, "priority-class", "first")).says("can never fit")
	w.submit(long("misnamed", 1, on, "priority-class", "absent")).says("the hub has no PriorityClass absent")
	urgent := w.submit(long("urgent", 2, on))
	urgent.says("It waits for room")

	w.kubectl("hub", "label", "aw", "urgent", sealiftv1alpha1.PriorityClassLabel+"=first")
	urgent.ready(1)
	record := w.job("broad").withdrawn(1, workloadv1beta2.ReasonPreempted)
	w.contains(record.Message, "preempted by job urgent")
	if started := urgent.view().Attempts[0].Started; started.Sub(record.Ended.Time).Seconds() < 2 {
		t.Errorf("the victim was told at %s, and its room was used at %s; its grace is 3s", record.Ended, started)
	}
	for _, j := range others {
		j.ready(1)
	}
	urgent.do("delete")
	w.job("broad").ready(2)
}

var held = newPool("held", 2, 8)

func TestBackfillAndMaxRuntime(t *testing.T) {
	w := shared(t)
	on := held.on(plain)
	blocker := w.submit(annotated(long("blocker", 1, on), sealiftv1alpha1.MaxRuntimeAnnotation, "1h"))
	blocker.ready(1)
	large := w.submit(long("large", 2, on))
	large.says("It waits for room")
	w.submit(long("unbounded", 1, on)).says("its room is held for default/large")

	brief := w.submit(annotated(long("overruns", 1, on), sealiftv1alpha1.MaxRuntimeAnnotation, "3s"))
	brief.reaches(failed)
	brief.shows(workloadv1beta2.Unhealthy, metav1.ConditionTrue, workloadv1beta2.ReasonMaxRuntimeExceeded)
	blocker.do("delete")
	large.ready(1)
}

func TestQueuesPauseAndBadOnesAreRefused(t *testing.T) {
	w := shared(t)
	for spec, words := range map[string]string{
		"quotas: [{guaranteed: {cpu: 2}, limit: {cpu: 1}}]":                 "is above its limit of 1",
		"quotas: [{limit: {cpu: -1}}]":                                      "cannot be negative",
		"namespaceSelector: {matchExpressions: [{key: a, operator: Like}]}": "not a valid selector operator",
		"minRuntime: soon":                        "must be a duration",
		`quotas: [{limit: {cpu: "1e999999999"}}]`: "spec.quotas[0].limit.cpu: a quantity's exponent",
		`budget: {usd: "1e-999999999"}`:           "spec.budget.usd: a quantity's exponent",
	} {
		w.refused(w.fleet.Kubectl(w.Context(), "hub", "{apiVersion: sealift.dev/v1alpha1, kind: Queue, metadata: {name: bad}, spec: {"+spec+"}}", "apply", "-f", "-"), words)
	}
	w.refused(w.fleet.Kubectl(w.Context(), "hub", `{apiVersion: sealift.dev/v1alpha1, kind: InstanceCatalog, metadata: {name: bad},
		spec: {cloud: local, source: none, asOf: "2026-12-01", instanceTypes: [{name: a, capacity: {cpu: "1e-999999999"}}]}}`, "apply", "-f", "-"), "capacity.cpu: a quantity's exponent")
	wrapper := build.Wrapper("kueued", build.Pod("kueued", roomy.on(beta), build.RunFor("1h")))
	wrapper.Labels = map[string]string{sealiftv1alpha1.KueueQueueLabel: "on-hold", sealiftv1alpha1.KueuePriorityClassLabel: "batch"}
	w.contains(w.try(wrapper, "--dry-run").Stderr, "names on-hold, and there is no such Queue")

	w.queue("on-hold", "paused: true, maxPriority: 40")
	j := w.submit(wrapper)
	j.says("the hub has no PriorityClass batch")
	w.apply("hub", `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: workloadpriorityclasses.kueue.x-k8s.io}, spec: {group: kueue.x-k8s.io, scope: Cluster,
		names: {kind: WorkloadPriorityClass, plural: workloadpriorityclasses}, versions: [{name: v1beta2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`)
	w.eventually(func() error {
		return testfleet.Lacks(w.fleet.Kubectl(w.Context(), "hub", "{apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: batch}, value: 50}", "apply", "-f", "-").String(), "exit 0")
	})
	j.says("queue on-hold is paused")
	w.queuesShow("on-hold Paused 1 0 1")
	w.queue("on-hold", "maxPriority: 40")
	j.ready(1)
	w.contains(j.do("describe"), "on-hold, at priority 40")
}

var policed = newPool("policed", 3, 8, func(p *fleet.Pool) { p.Devices = []fleet.Devices{{Driver: "gpu.example.com", Count: 4}} })

func TestFitKnowsTheMembersPolicies(t *testing.T) {
	w := shared(t)
	w.kubectl("hub", "create", "namespace", "policed")
	node := strings.Fields(w.kubectl(alpha, "get", "nodes", "-l", "pool=policed", "-o", "jsonpath={.items[*].metadata.name}"))[2]
	w.apply(alpha, `
{apiVersion: v1, kind: Namespace, metadata: {name: policed, labels: {sealift.dev/managed: "true"}}}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: heavy}, handler: heavy, overhead: {podFixed: {cpu: 30}}}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: sizes, namespace: policed}, spec: {limits: [{type: Container, default: {cpu: 10}, max: {cpu: 50}}]}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: few, namespace: policed}, spec: {hard: {requests.nvidia.com/gpu: 8}}}
---
{apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: three, namespace: policed}, spec: {spec: {devices: {requests: [{name: a, exactly: {deviceClassName: gpu.example.com, count: 3}}]}}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], local: {path: /data},
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [`+node+`.example.internal]}]}]}}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: disk, namespace: policed}, spec: {volumeName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	w.kubectl(alpha, "wait", "-n", "policed", "pvc/disk", "--for=jsonpath={.status.phase}=Bound", "--timeout=2m")
	spec := func(text string) build.Option {
		return func(t *corev1.PodTemplateSpec) { w.check(yaml.Unmarshal([]byte(text), &t.Spec)) }
	}
	wrapper := func(name string, pods int32, options ...build.Option) *workloadv1beta2.AppWrapper {
		wrapper := build.Wrapper(name, build.Job(name, pods, append(options, policed.on(alpha), build.RunFor("1h"))...))
		wrapper.Namespace = "policed"
		return annotated(wrapper, sealiftv1alpha1.MembersAnnotation, alpha)
	}
	claim := spec("resourceClaims: [{name: a, resourceClaimTemplateName: three}]")
	for words, gang := range map[string]*workloadv1beta2.AppWrapper{
		"3 of 4   only 3 nodes have 40 CPUs":       wrapper("overhead", 4, spec("runtimeClassName: heavy")),
		"has no RuntimeClass absent":               wrapper("unknown", 1, spec("runtimeClassName: absent")),
		"a container must have a limit of at most": wrapper("greedy", 1, build.Requests("cpu", "60")),
		"has a ResourceQuota few of 8":             wrapper("many", 2, build.GPUs(8)),
		"has no PersistentVolumeClaim absent":      wrapper("diskless", 1, spec("volumes: [{name: a, persistentVolumeClaim: {claimName: absent}}]")),
		"3 of 4   only 3 nodes have 3 gpu.example": wrapper("devices", 4, claim),
	} {
		w.eventually(func() error {
			return testfleet.Lacks(w.try(gang, "--dry-run").String(), words, "is not in the job's sealift.dev/members")
		})
	}

	equal(w, "the node of the pod with the volume", w.submit(wrapper("disk", 1, spec("volumes: [{name: a, persistentVolumeClaim: {claimName: disk}}]"))).ready(1)[0].Node, node)
	for _, test := range []struct {
		first, second *workloadv1beta2.AppWrapper
		words         string
	}{
		{wrapper("claims-1", 2, claim), wrapper("claims-2", 2, claim), "1 of 2"},
		{wrapper("quota-1", 1, build.GPUs(6)), wrapper("quota-2", 1, build.GPUs(6)), "its ResourceQuota few has 2 of 8"},
	} {
		first := w.submit(test.first)
		first.ready(1)
		second := w.submit(test.second)
		second.says(test.words)
		first.do("delete")
		second.ready(1)
	}
}

func TestGangRunsOnAPoolAtZero(t *testing.T) {
	t.Parallel()
	for _, member := range []string{beta, plain} {
		t.Run(member, func(t *testing.T) {
			w, name := shared(t), "grown-"+member
			w.kubectl("hub", "patch", "member", member, "--type=merge", "-p", fmt.Sprintf(`{"spec":{"pools":[{"name":"spot","maxNodes":3,"allocatable":{"cpu":64,"nvidia.com/gpu":8},
				"labels":{"pool":"spot","topology.kubernetes.io/region":%q},"taints":[{"key":"pool","value":"spot","effect":"NoSchedule"}]}]}}`, member))
			on := pool{name: "spot"}.on(member)
			w.submit(long("too-"+name, 4, on)).says("can never fit")
			j := w.submit(long(name, 3, on))
			j.says("for its autoscaler to add nodes")
			autoscale(j, member)
			equal(w, "the attempts", len(j.view().Attempts), 1)
		})
	}
}

// autoscale stands in for an autoscaler. It adds a node only while a pod is unschedulable, one at a time, and its GPUs last.
func autoscale(j job, member string) {
	cluster := j.fleet.Client(j, member)
	for i := range 3 {
		j.eventually(func() error {
			return testfleet.Lacks(j.kubectl(member, "get", "pods", "-l", workloadv1beta2.AppWrapperLabel+"="+j.key.Name, "-o", "jsonpath={.items[*].status.conditions[*].reason}"), corev1.PodReasonUnschedulable)
		})
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("spot-", i), Labels: map[string]string{"pool": "spot", corev1.LabelTopologyRegion: member, "local.sealift.dev/adopt": "true"}}}
		node.Spec.Taints = []corev1.Taint{{Key: "pool", Value: "spot", Effect: corev1.TaintEffectNoSchedule}}
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
		node.Status.Capacity = corev1.ResourceList{"cpu": resource.MustParse("64"), "pods": resource.MustParse("110")}
		j.create(member, node)
		j.check(cluster.Status().Patch(j.Context(), node, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"status":{"capacity":{%q:"8"},"allocatable":{%[1]q:"8"}}}`, workload.GPU))))
	}
	j.ready(1)
	j.shows(workloadv1beta2.NodesReady, metav1.ConditionTrue, workloadv1beta2.ReasonPoolGrown)
}

func TestGangIsWithdrawnIfItsPoolNeverGrows(t *testing.T) {
	w := shared(t)
	w.kubectl("hub", "patch", "member", alpha, "--type=merge", "-p",
		`{"spec":{"pools":[{"name":"stuck","maxNodes":1,"timeout":"3s","allocatable":{"nvidia.com/gpu":8},"labels":{"pool":"stuck","topology.kubernetes.io/region":"alpha"}}]}}`)
	j := w.submit(long("stranded", 1, pool{name: "stuck"}.on(alpha)))
	w.contains(j.withdrawn(1, workloadv1beta2.ReasonNodesNeverCame).Message, "within 3s")
}

var visited = newPool("visited", 2, 8)

func TestSelectorsGuestsAndMinRuntime(t *testing.T) {
	w := shared(t)
	w.apply("hub", "{apiVersion: v1, kind: Namespace, metadata: {name: lab, labels: {sealift.dev/queue: lab}}}\n---\n"+
		"{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: pressing}, value: 10}")
	inLab := func(wrapper *workloadv1beta2.AppWrapper) job {
		wrapper.Namespace = "lab"
		return w.submit(wrapper)
	}
	on := visited.on(beta)
	w.queue("lab", "namespaceSelector: {matchLabels: {team: other}}")
	blocker := inLab(long("blocker", 1, on))
	blocker.says("queue lab does not take jobs from its namespace")
	w.queue("lab", "memberSelector: {matchLabels: {site: moon}}")
	blocker.says("is not among the members of queue lab")
	w.queue("lab", "backfill: true, minRuntime: 1h")
	blocker.ready(1)

	large := inLab(long("large", 2, on, "priority-class", "pressing"))
	large.says("It waits for room")
	guest := inLab(long("guest", 1, on))
	guest.ready(1)
	blocker.ready(1)
	blocker.do("delete")
	w.contains(guest.withdrawn(1, workloadv1beta2.ReasonPreempted).Message, "whose held room it was using")
	large.ready(1)
}

func TestDryRunWeighsNeighboursAndOwnsUpToTheRest(t *testing.T) {
	w := shared(t)
	port := func(t *corev1.PodTemplateSpec) {
		t.Spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 80, HostPort: 80}}
	}
	w.contains(w.try(build.Wrapper("ports", build.Job("ports", 4, roomy.on(beta), port)), "--dry-run").Stdout, "host ports or anti-affinity keep its 4 pods apart")
	result := w.try(build.Wrapper("affine", build.Job("affine", 1, roomy.on(beta), besideNobody)), "--dry-run")
	w.contains(result.Stdout, "It would start on beta", "Note: its pods have required pod affinity")
	w.contains(result.Stderr, "Warning: its pods have required pod affinity")
}
