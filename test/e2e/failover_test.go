package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

// The members have the names in Karmada's samples.
const (
	one, two, three = "member1", "member2", "member3"

	threeMembers = `members:
- {name: member1, nodes: [{count: 2, capacity: {cpu: 8, nvidia.com/gpu: 8}}]}
- {name: member2, maxTokenLife: 1h, nodes: [{count: 2, capacity: {cpu: 8, nvidia.com/gpu: 8}}]}
- {name: member3, nodes: [{capacity: {cpu: 8}}]}`
)

// TestMembersComeAndGo has a fleet of its own, which each step leaves in good order.
func TestMembersComeAndGo(t *testing.T) {
	t.Parallel()
	f := testfleet.New(t).Up(t, threeMembers)
	for _, step := range []struct {
		name string
		run  func(world)
	}{
		{"Karmada's samples work unchanged", karmadaSamplesWork},
		{"a restart of the hub rewrites nothing", restartRewritesNothing},
		{"each job crosses a cut in its own way", jobsCrossACut},
		{"failover pauses when most members are lost", failoverPauses},
		{"a revoked token moves no job", revokedTokenMovesNothing},
		{"a token is renewed by the life that it was granted", tokenIsRenewed},
		{"a drain moves what others can take", drainMovesWork},
		{"another fleet's cluster joins and leaves", foreignClusterJoins},
		{"a member that is gone for good is removed", deadMemberIsRemoved},
	} {
		if !t.Run(step.name, func(t *testing.T) { step.run(world{t, f}) }) {
			return
		}
	}
}

func (w world) member(name string) thing {
	return thing{w, "hub", "membercluster", client.ObjectKey{Name: name}}
}

const readiness = `{.status.conditions[?(@.type=="Ready")].reason}`

func (w world) heal(members ...string) {
	for _, name := range members {
		w.sealift("local", "heal", name)
	}
	for _, name := range members {
		w.member(name).has("{.status.conditions[*].reason}{.spec.taints[*].key}", sealiftv1alpha1.ReasonClusterReady)
	}
}

// killHub returns once another has taken its place.
func (w world) killHub() {
	before := w.fleet.PID(w, "hub")
	w.check(syscall.Kill(before, syscall.SIGKILL))
	w.eventually(func() error {
		if w.fleet.PID(w, "hub") == before {
			return errors.New("the hub has not been restarted")
		}
		return nil
	})
	w.sealift("member", "list")
}

// onlyOpen keeps new work off the other members while it runs a function.
func (w world) onlyOpen(member string, run func()) {
	others := slices.DeleteFunc([]string{one, two, three}, func(name string) bool { return name == member })
	for _, name := range others {
		w.sealift("member", "cordon", name)
		w.member(name).has("{.spec.taints[*].key}", sealiftv1alpha1.TaintUnschedulable)
	}
	run()
	for _, name := range others {
		w.sealift("member", "uncordon", name)
		w.member(name).has("{.spec.taints[*].key}", "")
	}
}

// failsOver is a job of one GPU that runs for long, and may move as soon as its member is seen to be lost.
func failsOver(name string, mode sealiftv1alpha1.FailoverMode, options ...build.Option) *workloadv1beta2.AppWrapper {
	wrapper := build.With(build.Wrapper(name, build.Job(name, 1, append([]build.Option{build.GPUs(1), build.RunFor("1h")}, options...)...)), "retryLimit", "0")
	return annotated(annotated(wrapper, sealiftv1alpha1.FailoverAnnotation, string(mode)), sealiftv1alpha1.FailoverAfterAnnotation, "1s")
}

func (j job) runsOn(member string, attempt int32) {
	j.Helper()
	j.ready(attempt)
	equal(j.world, "the member of "+j.key.Name, j.view().Member, member)
}

func karmadaSamplesWork(w world) {
	samples := filepath.Join(testfleet.Root(), "..", "shared", "samples", "karmada")
	if _, err := os.Stat(samples); err != nil {
		w.Skip("Karmada's samples are not beside the repository")
	}
	apply := func(names ...string) {
		for _, name := range names {
			w.kubectl("hub", "apply", "-f", filepath.Join(samples, name+".yaml"))
		}
	}
	s := space{w, metav1.NamespaceDefault}
	apply("nginx-deployment", "nginx-propagationpolicy", "guestbooks-crd")
	w.kubectl("hub", "rollout", "status", "deployment/nginx", "--timeout=2m")
	s.thing("deployment", "nginx").placed("member1=1 member2=1 ")
	thing{w, "hub", "work", client.ObjectKey{Namespace: "karmada-es-member1", Name: "nginx-687f7fb96f"}}.exists()

	apply("guestbook", "guestbooks-propagationpolicy")
	guestbook := s.thing("guestbook", "guestbook-sample").says("member1 does not serve Guestbook")
	apply("guestbooks-clusterpropagationpolicy")
	guestbook.says("is healthy").on(one).has("{.spec.size}", "2")
	thing{w, "hub", "crd", client.ObjectKey{Name: "guestbooks.webapp.my.domain"}}.says("is healthy: placed on member1")
}

func restartRewritesNothing(w world) {
	s := w.space("at-rest")
	s.put("hub", `{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: all}, spec: {resourceSelectors: [
		{apiVersion: v1, kind: ConfigMap}, {apiVersion: v1, kind: Secret}, {apiVersion: v1, kind: Service}, {apiVersion: v1, kind: ServiceAccount}, {apiVersion: apps/v1, kind: Deployment}]}}`,
		configMap("a", "<&>"), "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: b}}", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}",
		"{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 80}]}}", build.Deployment("a", 1),
		policyFor("apps/v1", "Deployment", "waits", "placement: {"+aggregated+"}"))
	s.put("hub", build.Deployment("waits", 99, build.GPUs(8)))
	s.thing("deployment", "waits").says("too little room")
	s.thing("deployment", "a").has("{.status.availableReplicas}", "3")
	versions := func() string {
		const all = "-o=jsonpath={.items[*].metadata.resourceVersion}"
		return w.kubectl("hub", "get", "-A", "works,resourcebindings,deployments,memberclusters", all) + w.kubectl(one, "get", "-n", s.name, "configmaps,secrets,services,serviceaccounts,deployments", all)
	}
	var before string
	w.eventually(func() error {
		earlier := before
		time.Sleep(2 * time.Second)
		before = versions()
		return testfleet.Lacks("="+earlier+"=", "="+before+"=")
	})
	w.killHub()
	// A hub that delivers a new object has looked at the old ones.
	s.put("hub", configMap("later", "1"))
	s.thing("configmap", "later").says("is healthy").delete().binding().goes()
	equal(w, "the versions of all objects", versions(), before)
	w.kubectl("hub", "delete", "namespace", s.name, "--wait=false")
}

// storage gives a member a class whose volumes are bound with their first pod, and one such volume on its second node.
func storage(w world, member, volume string) {
	storageAt(w, member, volume, corev1.LabelHostname, member+"-2")
}

// storageAt offers one volume, on the nodes with a label.
func storageAt(w world, member, volume, key, value string) {
	w.apply(member, fmt.Sprintf(`---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disks}, provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: %s}, spec: {storageClassName: disks, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], local: {path: /data},
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: In, values: [%s]}]}]}}}}`, volume, key, value))
}

func claim(name string) string {
	return "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: " + name + "}, spec: {storageClassName: disks, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"
}

func mounts(claim string) build.Option {
	return podSpec("volumes: [{name: data, persistentVolumeClaim: {claimName: " + claim + "}}]")
}

func jobsCrossACut(w world) {
	s := space{w, metav1.NamespaceDefault}
	for _, member := range []string{one, two} {
		storage(w, member, "first")
		storage(w, member, "second")
		s.put(member, claim("mirrored"))
	}
	s.put("hub", claim("checkpoints"), configMap("settings", "1"))
	script, finish := w.gate()
	runs := filepath.Join(w.TempDir(), "runs")
	const soon = "clusterTolerations: [{key: cluster.karmada.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 1}], "

	var restart, exclusive, never, short, rooted, either, orphan job
	web, single := s.thing("deployment", "web"), s.thing("deployment", "single")
	w.onlyOpen(one, func() {
		restart = s.run(failsOver("restart", sealiftv1alpha1.FailoverRestart, podSpec("volumes: [{name: a, configMap: {name: settings}}]")))
		exclusive, never = s.run(failsOver("exclusive", sealiftv1alpha1.FailoverExclusive)), s.run(failsOver("never", sealiftv1alpha1.FailoverNever))
		rooted, either = s.run(failsOver("rooted", sealiftv1alpha1.FailoverRestart, mounts("checkpoints"))), s.run(failsOver("either", sealiftv1alpha1.FailoverRestart, mounts("mirrored")))
		orphan = s.run(failsOver("orphan", sealiftv1alpha1.FailoverRestart))
		short = s.run(build.Wrapper("short", build.Job("short", 1, build.GPUs(1), build.Script(fmt.Sprintf("echo ran >> '%s'; %s", runs, script)))))
		s.put("hub", build.Deployment("web", 2, build.GPUs(1)), policyFor("apps/v1", "Deployment", "web", "placement: {"+soon+aggregated+"}"),
			build.Deployment("single", 1, build.GPUs(1)), policyFor("apps/v1", "Deployment", "single", "failover: {cluster: {purgeMode: Directly}}, placement: {"+soon+aggregated+"}"))
		for _, j := range []job{restart, exclusive, never, short, rooted, either, orphan} {
			j.runsOn(one, 1)
		}
		web.placed("member1=2 ").has("{.status.availableReplicas}", "2")
		single.placed("member1=1 ").has("{.status.availableReplicas}", "1")
	})
	// A job that becomes Exclusive as it runs must be so to its Work, which may outlive it.
	w.kubectl("hub", "annotate", "--overwrite", "appwrapper", "orphan", sealiftv1alpha1.FailoverAnnotation+"="+string(sealiftv1alpha1.FailoverExclusive))
	w.eventually(func() error {
		graces := w.kubectl("hub", "get", "works", "-n", "karmada-es-"+one, "-o", `jsonpath={range .items[*]}{.metadata.annotations.resourcebinding\.karmada\.io/name}={.metadata.annotations.sealift\.dev/force-after} {end}`)
		return testfleet.Lacks(graces, "orphan-appwrapper="+sealiftv1alpha1.ForceNever)
	})
	checkpoints := s.thing("persistentvolumeclaim", "checkpoints").has(`{.metadata.annotations.sealift\.dev/pinned-to} {.status.phase}`, "member1 Bound")
	data := checkpoints.on(one).read("{.metadata.uid}")

	w.sealift("local", "cut", one)
	finish()
	// Another member is served while this one hangs.
	s.run(annotated(build.Wrapper("meanwhile", build.Job("meanwhile", 1, build.RunFor("0s"))), sealiftv1alpha1.MembersAnnotation, two)).reaches(succeeded)
	w.member(one).has(readiness+" {.spec.taints[*].effect}", "ClusterNotReachable NoSchedule NoExecute")
	restart.runsOn(two, 2)
	restart.withdrawn(1, workloadv1beta2.ReasonMemberLost)
	either.runsOn(two, 2)
	web.placed("member2=2 ").on(two).has("{.status.availableReplicas}", "2")
	w.eventually(func() error { return testfleet.Lacks(w.sealift("member", "list"), "ClusterNotReachable,Unswept") })

	w.killHub()
	exclusive.says("its failover mode is Exclusive", "sealift member fence member1")
	never.says("its failover mode is Never")
	short.says("it moves in ")
	rooted.says("does not have the data of PersistentVolumeClaim checkpoints, which is on member1")
	single.says("moves only once the member is fenced")
	equal(w, "Exclusive work's pods on the other member", len(exclusive.podsOn(two))+len(w.pods(two, client.MatchingLabels{"app": "single"})), 0)
	equal(w, "the old copy's pods during the cut", len(restart.podsOn(one)), 1)

	w.heal(one)
	restart.leavesNothingOn(one)
	web.on(one).goes()
	s.thing("configmap", "settings").on(two).exists().on(one).goes()
	short.reaches(succeeded)
	text, err := os.ReadFile(runs)
	w.check(err)
	equal(w, "the runs of the job that finished during the cut", string(text), "ran\n")
	for _, j := range []job{exclusive, never, rooted} {
		j.runsOn(one, 1)
	}

	w.sealift("local", "cut", one)
	w.member(one).has(readiness, sealiftv1alpha1.ReasonClusterNotReachable)
	w.kubectl("hub", "delete", "appwrapper", "orphan", "--wait=false")
	orphan.reaches(workloadv1beta2.AppWrapperTerminating)
	w.kubectl("hub", "patch", "appwrapper", "orphan", "--type=merge", "-p", `{"metadata": {"finalizers": null}}`)
	namesake := s.run(build.Wrapper("orphan", build.Job("namesake", 1, build.RunFor("0s"))))
	namesake.says("waits for an earlier job of that name to leave member1", "sealift member fence member1")
	w.sealift("member", "fence", one)
	namesake.reaches(succeeded)
	exclusive.runsOn(two, 2)
	single.placed("member2=1 ").on(two).has("{.status.availableReplicas}", "1")
	w.heal(one)
	exclusive.leavesNothingOn(one)
	orphan.leavesNothingOn(one)
	single.on(one).goes()
	never.runsOn(one, 1)
	rooted.runsOn(one, 1)

	// The claim outlives its job, holds the next one to its member, and goes only with the hub's.
	rooted.do("delete")
	w.sealift("member", "cordon", one)
	next := s.run(failsOver("next", sealiftv1alpha1.FailoverRestart, mounts("checkpoints")))
	next.says("is cordoned", "which is on member1")
	w.sealift("member", "uncordon", one)
	next.runsOn(one, 1)
	equal(w, "the claim on the member", checkpoints.on(one).read("{.metadata.uid}"), data)
	equal(w, "the claim on the other member", checkpoints.on(two).read("{.kind}"), gone)
	next.do("delete")
	checkpoints.delete().on(one).goes()
	web.delete()
	single.delete()
}

func failoverPauses(w world) {
	var j job
	w.onlyOpen(one, func() {
		j = w.submit(failsOver("paused", sealiftv1alpha1.FailoverRestart))
		j.runsOn(one, 1)
	})
	w.sealift("local", "cut", one)
	w.sealift("local", "cut", three)
	j.says("failover is paused, because more than half of the members are lost")
	w.eventually(func() error { return testfleet.Lacks(w.sealift("member", "list"), "FailoverPaused") })
	equal(w, "the job's pods on the member that is left", len(j.podsOn(two)), 0)
	w.heal(three)
	j.runsOn(two, 2)
	w.heal(one)
}

func revokedTokenMovesNothing(w world) {
	var j job
	w.onlyOpen(one, func() {
		j = w.submit(failsOver("trusting", sealiftv1alpha1.FailoverRestart))
		j.runsOn(one, 1)
	})
	pod := j.podsOn(one)[0].UID
	w.kubectl(one, "delete", "serviceaccounts", "-n", sealiftv1alpha1.SystemNamespace, "--all")
	w.member(one).has(readiness+" {.spec.taints[*].effect}", "CredentialRejected NoSchedule")
	j.says("sealift member join member1 --refresh", "a fault in the credential moves no job")

	// A refresh that fails changes nothing.
	join := []string{"member", "join", one, "--member-kubeconfig", w.fleet.Kubeconfig(one)}
	const way = "{.spec.apiEndpoint} {.spec.secretRef.name}"
	before := w.member(one).read(way)
	w.refused(w.fleet.Run(join...), "it is a member already; --refresh")
	w.refused(w.fleet.Run(append(join, "--refresh", "--server", w.fleet.Config(w, two).Host)...), "certificate")
	equal(w, "the way to the member", w.member(one).read(way), before)

	w.contains(w.sealift(append(join, "--refresh")...), "member1 refreshed")
	j.runsOn(one, 1)
	equal(w, "the job's pod", j.podsOn(one)[0].UID, pod)
	equal(w, "the member's credentials", len(strings.Fields(w.kubectl("hub", "get", "secrets", "-n", sealiftv1alpha1.SystemNamespace, "-l", sealiftv1alpha1.MemberLabel+"="+one, "-o", "name"))), 1)
}

func tokenIsRenewed(w world) {
	secret := space{w, sealiftv1alpha1.SystemNamespace}.thing("secret", "member-"+two)
	before := secret.read("{.data.token}")
	secret.patch("{metadata: {annotations: {sealift.dev/renew-after: '2000-01-01T00:00:00Z'}}}")
	w.eventually(func() error {
		if secret.read("{.data.token}") == before {
			return errors.New("the token has not been renewed")
		}
		return nil
	})
	at := func(annotation string) time.Time {
		when, err := time.Parse(time.RFC3339, secret.read(`{.metadata.annotations.sealift\.dev/`+annotation+"}"))
		w.check(err)
		return when
	}
	equal(w, "the time from renewal to expiry", at("expires").Sub(at("renew-after")).Round(time.Minute), 30*time.Minute)
	w.member(two).has("{.status.credentialExpires}", at("expires").Format(time.RFC3339))

	// The link sends the token that is stored now, and not the one that it began with.
	renewed := secret.read("{.data.token}")
	secret.patch("{stringData: {token: wrong}}")
	w.member(two).has(readiness, sealiftv1alpha1.ReasonCredentialRejected)
	secret.patch("{data: {token: " + renewed + "}}")
	w.heal(two)
}

func drainMovesWork(w world) {
	s := w.space("drained")
	var small, large job
	web := s.thing("deployment", "web")
	w.onlyOpen(one, func() {
		small = s.run(failsOver("small", sealiftv1alpha1.FailoverExclusive, build.GPUs(4)))
		large = s.run(failsOver("large", sealiftv1alpha1.FailoverRestart, build.GPUs(8)))
		s.put("hub", build.Deployment("web", 1, build.GPUs(1)), policyFor("apps/v1", "Deployment", "web", "placement: {"+aggregated+"}"))
		small.runsOn(one, 1)
		large.runsOn(one, 1)
		web.placed("member1=1 ")
	})
	blocker := s.run(annotated(build.Wrapper("blocker", build.Job("blocker", 2, build.GPUs(3), build.RunFor("1h"), podSpec("containers: [{name: main, ports: [{containerPort: 80, hostPort: 80}]}]"))), sealiftv1alpha1.MembersAnnotation, two))
	blocker.ready(1)

	w.sealift("member", "drain", one)
	small.runsOn(two, 2)
	small.withdrawn(1, workloadv1beta2.ReasonMemberDrained)
	web.placed("member2=1 ").on(one).goes()
	large.says("as soon as another member has room", "member2")
	w.refused(w.fleet.Run("member", "drain", one, "--timeout", "2s"), "still has", "drained/large")
	large.runsOn(one, 1)

	blocker.do("delete")
	small.do("delete")
	web.delete()
	w.contains(w.sealift("member", "drain", one, "--wait"), "member1 drained")
	large.runsOn(two, 2)
	w.sealift("member", "uncordon", one)
	w.heal(one)
}

func deadMemberIsRemoved(w world) {
	s := w.space("orphans")
	var restart, never job
	w.onlyOpen(one, func() {
		restart = s.run(annotated(failsOver("restart", sealiftv1alpha1.FailoverRestart), sealiftv1alpha1.FailoverAfterAnnotation, "1h"))
		never = s.run(failsOver("never", sealiftv1alpha1.FailoverNever))
		s.put("hub", configMap("everywhere", "1"), policyFor("v1", "ConfigMap", "everywhere", ""))
		restart.runsOn(one, 1)
		never.runsOn(one, 1)
		s.put("hub", build.Job("once", 1, build.GPUs(1), build.RunFor("0s")), policyFor("batch/v1", "Job", "once", "placement: {"+aggregated+"}"))
		s.thing("job", "once").has("{.status.conditions[*].type}", "SuccessCriteriaMet Complete")
	})
	w.sealift("local", "cut", one)
	result := w.fleet.Run("member", "remove", one)
	w.contains(result.Stdout+result.Stderr, "member1 removed", "could not reach member1")
	restart.runsOn(two, 2)
	never.reaches(failed)
	w.contains(never.do("why"), "was removed from the fleet")
	s.thing("configmap", "everywhere").placed("member2= member3= ").says("is healthy")
	thing{w, "hub", "namespace", client.ObjectKey{Name: "karmada-es-" + one}}.goes()
	s.thing("job", "once").placed("member1=1 ").says("has succeeded")
	w.sealift("up")
}
