package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	clusterv1beta1 "sealift.dev/sealift/api/cluster/v1beta1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/samples"
	"sealift.dev/sealift/test/testfleet"
)

// TestClustersOnDemand has a fleet of its own with no GPUs, which each step leaves with no Cluster.
func TestClustersOnDemand(t *testing.T) {
	t.Parallel()
	f := testfleet.New(t).Up(t, "members: [{name: home, nodes: [{capacity: {cpu: 1}}]}]")
	world{t, f}.apply("hub", samples.Example(t, "on-demand.yaml"))
	for _, step := range []struct {
		name string
		run  func(world)
	}{
		{"a gang over the limit creates nothing", overTheLimit},
		{"gangs get a cluster, which shrinks and goes", clusterComesAndGoes},
		{"racing gangs pass no limit, with the hub killed at each step", racesWithKills},
		{"a class that fails gives way to the next", failuresGiveWay},
		{"racing Clusters made by hand pass no limit", handMadeRace},
		{"bad input is refused", badClustersAreRefused},
		{"a Cluster made by hand joins, rotates and upgrades", handMadeCluster},
	} {
		if !t.Run(step.name, func(t *testing.T) {
			w := world{t, f}
			before := w.traces()
			step.run(w)
			w.eventually(func() error {
				if diff := gocmp.Diff(before, w.traces()); diff != "" {
					return errors.New("something is left:\n" + diff)
				}
				return nil
			})
		}) {
			return
		}
	}
}

// traces lists all the objects, processes and files that a cluster could leave.
func (w world) traces() []string {
	const kinds = "clusters,machinedeployments,localclusters,localcontrolplanes,memberclusters,secrets,namespaces"
	generated := w.kubectl("hub", "get", "localmachinetemplates,localbootstraptemplates", "-A", "-l", clusterv1beta1.OwnedLabel, "-o", "name")
	all := strings.Fields(w.kubectl("hub", "get", kinds, "-A", "-o", "name") + generated)
	all = slices.DeleteFunc(all, func(name string) bool {
		return strings.HasPrefix(name, "namespace/ws-") || strings.HasPrefix(name, "secret/log")
	})
	for line := range strings.Lines(w.sealift("local", "ps")) {
		all = append(all, strings.Fields(line)[0])
	}
	for _, folder := range []string{"members", "logs", "state/clusters"} {
		files, _ := filepath.Glob(filepath.Join(w.fleet.Home, folder, "*"))
		all = append(all, files...)
	}
	slices.Sort(all)
	return all
}

func (w world) clusters() []clusterv1beta1.Cluster {
	var list clusterv1beta1.ClusterList
	w.check(w.fleet.Client(w, "hub").List(w.Context(), &list))
	return list.Items
}

// onlyCluster waits for there to be one.
func (w world) onlyCluster() thing {
	var all []clusterv1beta1.Cluster
	w.eventually(func() error {
		if all = w.clusters(); len(all) != 1 {
			return fmt.Errorf("there are %d Clusters", len(all))
		}
		return nil
	})
	return thing{w, "hub", "clusters.cluster.x-k8s.io", client.ObjectKeyFromObject(&all[0])}
}

const sizes = "{range .spec.topology.workers.machineDeployments[*]}{.class}={.replicas} {end}"

func inQueue(queue, name string, pods int32, gpus int, options ...build.Option) *workloadv1beta2.AppWrapper {
	wrapper := build.Wrapper(name, build.Job(name, pods, append(options, build.GPUs(gpus))...))
	wrapper.Labels = map[string]string{sealiftv1alpha1.QueueLabel: queue}
	return wrapper
}

// provisioning is a queue whose clusters go at once.
func provisioning(name, more string, classes ...string) string {
	for i, class := range classes {
		classes[i] = "{namespace: default, version: v1.37.2, name: " + class + "}"
	}
	return fmt.Sprintf("{apiVersion: sealift.dev/v1alpha1, kind: Queue, metadata: {name: %s}, spec: {provisioning: {idleTimeout: 1s, classes: [%s], %s}}}", name, strings.Join(classes, ", "), more)
}

func overTheLimit(w world) {
	w.submit(inQueue("burst", "dear", 3, 8)).says("3 x gpu-8: it costs an estimated $51,840 a month, and policy everyone allows $40,000", "fictional, 2026-12-01")
	w.contains(w.try(inQueue("burst", "cheap", 2, 4), "--dry-run").Stdout, "It gets a new cluster of class gpu, 2 x gpu-4, at an estimated $14,400 a month.")
	w.contains(w.sealift("catalog", "import", filepath.Join(testfleet.Root(), "examples", "prices.csv"), "--cloud", "local", "--name", "old", "--as-of", "2020-01-01"), "2 instance types")
	w.contains(w.kubectl("hub", "get", "instancecatalog", "old", "-o", "jsonpath={.spec.source} {.spec.instanceTypes[1].hourlyUSD}"), `prices.csv {"local-1":"24.00"}`)
	equal(w, "the Clusters", len(w.clusters()), 0)

	w.apply("hub", provisioning("lost", "", "none"))
	thing{w, "hub", "queue", client.ObjectKey{Name: "lost"}}.has("{.status.conditions[0].message}", "class none: there is no ClusterClass none in namespace default")
	w.submit(inQueue("lost", "lost", 1, 1)).says("there is no ClusterClass none")
}

func clusterComesAndGoes(w world) {
	s := w.space("ws-ml")
	script, finish := w.gate()
	first, second := s.run(inQueue("burst", "first", 2, 4, build.Script(script+"; echo done"))), s.run(inQueue("burst", "second", 2, 2, build.Script(script)))
	cluster := w.onlyCluster().has(sizes, "small=3 ")
	name := cluster.key.Name
	first.runsOn(name, 1)
	second.runsOn(name, 1)
	cluster.has("{.status.phase} {.status.infrastructureReady} {.status.controlPlaneReady} {.spec.controlPlaneEndpoint.host}", "Provisioned true true 127.0.0.1")
	space{w, "default"}.thing("secret", name+"-kubeconfig").has("{.type}", string(clusterv1beta1.SecretType))
	w.contains(strings.Join(strings.Fields(w.sealift("policy", "explain", "-n", s.name)), " "), "Workspace ml", "maxClusters 1 1 everyone", "costPerMonth $40,000 $21,600 everyone", "3 x gpu-4")
	w.submit(build.Wrapper("stranger", build.Job("stranger", 1, build.GPUs(1)))).says("serves only workspace ml")
	w.refused(w.fleet.Run("member", "remove", name), "kubectl delete cluster")

	// The hub's own credential there is no administrator's.
	token, err := base64.StdEncoding.DecodeString(space{w, sealiftv1alpha1.SystemNamespace}.thing("secret", "member-"+name).read("{.data.token}"))
	w.check(err)
	narrow := rewritten(w, w.fleet.Kubeconfig(name), func(_ *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) {
		*user = clientcmdapi.AuthInfo{Token: string(token)}
	})
	w.refused(w.fleet.Kubectl(w.Context(), name, "", "--kubeconfig", narrow, "delete", "nodes", "--all", "--dry-run=server"), "cannot delete resource")

	// Tightening a policy deletes nothing.
	policy := thing{w, "hub", "provisioningpolicy", client.ObjectKey{Name: "everyone"}}
	const within = `{.status.conditions[?(@.type=="WithinLimits")].message}`
	policy.patch("{spec: {clusterLimits: {perCluster: {totalNodes: 1}}}}").has("{.status.status}", "Warning")
	cluster.has(within, "it has 3 nodes, and policy everyone allows 1")

	// Someone else's pod keeps its node, and a claim keeps the cluster.
	theirs := space{w, "default"}
	theirs.put(name, build.Pod("theirs", build.RunFor("1h")), claim("data"))
	node := theirs.thing("pod", "theirs").on(name).has("{.status.phase}", "Running").read("{.spec.nodeName}")
	finish()
	first.reaches(succeeded)
	cluster.has(sizes+within, "small=1 ")
	policy.patch("{spec: {clusterLimits: {perCluster: {totalNodes: 8}}}}").has("{.status.status}", "Success")
	w.eventually(func() error {
		return testfleet.Lacks(w.kubectl(name, "get", "nodes", "-o", "jsonpath=[{.items[*].metadata.name}]"), "["+node+"]")
	})
	w.kubectl(name, "delete", "pod", "theirs")
	cluster.has(sizes, "small=0 ")

	w.sealift("down")
	w.sealift("up")
	s.run(inQueue("burst", "later", 1, 8, build.RunFor("0s"))).reaches(succeeded)
	cluster.has(sizes+"{.metadata.deletionTimestamp}", "small=0 large=0 ")
	w.kubectl(name, "delete", "pvc", "data", "--wait=false")
	cluster.goes()
	w.contains(first.do("logs"), "done")
}

// racesWithKills has two gangs that cannot share a cluster, and room in the policy for one.
func racesWithKills(w world) {
	w.apply("hub", provisioning("left", "", "gpu, labels: {side: left}"))
	w.apply("hub", provisioning("right", "", "gpu, labels: {side: right}"))
	for _, side := range []string{"left", "right"} {
		thing{w, "hub", "queue", client.ObjectKey{Name: side}}.patch("{spec: {memberSelector: {matchLabels: {side: " + side + "}}}}")
	}
	events, err := w.fleet.Client(w, "hub").Watch(w.Context(), &clusterv1beta1.ClusterList{})
	w.check(err)
	defer events.Stop()
	jobs := []job{w.submit(inQueue("left", "left", 1, 4, build.RunFor("0s"))), w.submit(inQueue("right", "right", 1, 4, build.RunFor("0s")))}
	w.killHub()

	// The hub is killed the first time that each of these is seen.
	steps := map[string]func(*clusterv1beta1.Cluster) bool{
		"created":     func(*clusterv1beta1.Cluster) bool { return true },
		"rendered":    func(c *clusterv1beta1.Cluster) bool { return c.Spec.ControlPlaneRef != nil },
		"provisioned": func(c *clusterv1beta1.Cluster) bool { return c.Status.ControlPlaneReady },
		"joined": func(c *clusterv1beta1.Cluster) bool {
			return !strings.Contains(c.Annotations[sealiftv1alpha1.OrderAnnotation], "since")
		},
		"deleted": func(c *clusterv1beta1.Cluster) bool { return c.DeletionTimestamp != nil },
		"left": func(c *clusterv1beta1.Cluster) bool {
			return !slices.Contains(c.Finalizers, sealiftv1alpha1.JoinFinalizer)
		},
	}
	present, gone := sets.New[types.UID](), 0
	for timeout := time.After(3 * testfleet.Patience); gone < len(jobs); {
		select {
		case <-timeout:
			w.Fatalf("%d clusters have gone, and these steps were not seen: %v", gone, slices.Collect(maps.Keys(steps)))
		case event := <-events.ResultChan():
			cluster, ok := event.Object.(*clusterv1beta1.Cluster)
			if !ok {
				w.Fatalf("the watch ended: %v", event)
			}
			if present.Insert(cluster.UID); len(present) > 1 {
				w.Fatalf("there are %d Clusters at once", len(present))
			}
			if event.Type == watch.Deleted {
				gone++
				present.Delete(cluster.UID)
			}
			before := len(steps)
			if maps.DeleteFunc(steps, func(_ string, reached func(*clusterv1beta1.Cluster) bool) bool { return reached(cluster) }); len(steps) < before {
				w.killHub()
			}
		}
	}
	equal(w, "the steps that were not seen", len(steps), 0)
	for _, j := range jobs {
		equal(w, "the attempts of "+j.key.Name, len(j.view().Attempts), 1)
		j.reaches(succeeded)
	}
}

// classWith copies the example's class under another name, with some more in its control plane and its small machines.
func classWith(w world, name, plane, machine string) {
	objects := samples.Parse(w, strings.NewReplacer("name: gpu}", "name: "+name+"}", "name: gpu,", "name: "+name+",", "name: gpu-4}", "name: "+name+"}", "name: gpu-4,", "name: "+name+",",
		"spec: {}", "spec: {"+plane+"}", "{instanceType: gpu-4}", "{instanceType: gpu-4, "+machine+"}").Replace(samples.Example(w, "on-demand.yaml")))
	for _, object := range objects {
		if object.GetName() == name {
			w.apply("hub", build.JSON(object))
		}
	}
}

func failuresGiveWay(w world) {
	classWith(w, "broken", "fail: the zone is full", "")
	classWith(w, "scarce", "", "maxNodes: 1")
	w.apply("hub", provisioning("unlucky", "", "broken"))
	j := w.submit(inQueue("unlucky", "unlucky", 2, 4, build.RunFor("0s")))
	j.says("it is tried again in ", "failed: the zone is full")

	w.apply("hub", provisioning("unlucky", "", "broken", "scarce"))
	j.says("1 of 2 x gpu-4 are ready", "the provider has only 1")
	late, queue := w.onlyCluster(), thing{w, "hub", "queue", client.ObjectKey{Name: "unlucky"}}
	queue.patch("{spec: {paused: true, provisioning: {readyTimeout: 1s, idleTimeout: 1h}}}")
	late.goes()
	queue.patch("{spec: {paused: false, provisioning: {readyTimeout: 20m, idleTimeout: 1s}}}")
	w.onlyCluster().has("{.spec.topology.class} "+sizes, "scarce large=1 ")
	j.reaches(succeeded)
}

func handMade(name, meta, class, more string) string {
	return fmt.Sprintf("{apiVersion: cluster.x-k8s.io/v1alpha4, kind: Cluster, metadata: {name: %s, %s}, spec: {topology: {class: %s, version: 1.36.0, %s}}}", name, meta, class, more)
}

func handMadeRace(w world) {
	s, policy := space{w, "default"}, thing{w, "hub", "provisioningpolicy", client.ObjectKey{Name: "everyone"}}
	policy.patch("{spec: {clusterLimits: {perWorkspace: {maxClusters: 2}}}}")
	s.put("hub", handMade("deleting", "finalizers: [example.com/slow]", "broken", ""))
	deleting := s.thing("clusters.cluster.x-k8s.io", "deleting").has("{.status.phase} {.status.failureMessage}", "Failed the zone is full").delete()

	var admitted atomic.Int32
	var racers sync.WaitGroup
	for i := range 12 {
		cluster := samples.Parse(w, handMade(fmt.Sprint("racer-", i), "", "broken", ""))[0]
		racers.Go(func() {
			if err := w.fleet.Client(w, "hub").Create(w.Context(), cluster); err == nil {
				admitted.Add(1)
			} else if err := testfleet.Lacks(err.Error(), "it makes 3 clusters for workspace default, and policy everyone allows 2"); err != nil {
				w.Error(err)
			}
		})
	}
	racers.Wait()
	equal(w, "the Clusters that were admitted", admitted.Load(), 1)
	deleting.has("{.metadata.finalizers[*]}", "example.com/slow").patch("{metadata: {finalizers: []}}")
	w.kubectl("hub", "delete", "clusters", "--all")
}

func badClustersAreRefused(w world) {
	s := space{w, "default"}
	for manifest, cause := range map[string]string{
		handMade("a", "", "gpu", "workers: {machineDeployments: [{name: a, class: huge}]}"):               "spec.topology.workers.machineDeployments[0].class",
		handMade("a", "", "gpu", "workers: {machineDeployments: [{name: a, class: large, replicas: 3}]}"): "$51,840 a month, and policy everyone allows $40,000",
		handMade("a", "", "gpu", "workers: {machineDeployments: [{name: a, class: small}]}"):              "its workers a have neither replicas nor an autoscaler's maximum",
		handMade("a", "", "none", ""): "there is no ClusterClass none",
		strings.Replace(samples.Example(w, "on-demand.yaml"), "class: large", "class: small", 1):          "spec.workers.machineDeployments[1].class: Duplicate",
		strings.Replace(samples.Example(w, "on-demand.yaml"), "totalNodes: 8", "totalNodes: -1", 1):       "spec.clusterLimits.perCluster.totalNodes",
		strings.Replace(samples.Example(w, "on-demand.yaml"), "idleTimeout: 10s", "idleTimeout: 10 s", 1): "spec.provisioning.idleTimeout",
		strings.Replace(samples.Example(w, "on-demand.yaml"), `"10.00"`, `"ten"`, 1):                      "spec.instanceTypes[0].hourlyUSD",
	} {
		w.refused(w.fleet.Kubectl(w.Context(), "hub", manifest, "apply", "--server-side", "--force-conflicts", "--dry-run=server", "-f", "-"), cause)
	}
	s.put("hub", "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: maker}, rules: [{apiGroups: [cluster.x-k8s.io], resources: [clusters], verbs: [create]}]}")
	w.kubectl("hub", "create", "rolebinding", "maker", "--role=maker", "--user=maker")
	w.eventually(func() error {
		return testfleet.Lacks(w.fleet.Kubectl(w.Context(), "hub", handMade("a", "labels: {sealift.dev/workspace: richer}", "gpu", ""), "create", "--as=maker", "-f", "-").Stderr, "cannot create memberclusters")
	})
	w.refused(w.fleet.Run("policy", "explain", "richer", "--as=maker"), "forbidden")
}

func handMadeCluster(w world) {
	s := space{w, "default"}
	classWith(w, "own", "delay: 1s", "delay: 1s")
	s.put("hub", handMade("own", "labels: {sealift.dev/join: 'true'}", "own", "workers: {machineDeployments: [{name: a, class: small, replicas: 1}, {name: b, class: small, replicas: 1}]}"))
	const ready = `{.status.conditions[?(@.type=="Ready")].status}`
	cluster := s.thing("clusters.cluster.x-k8s.io", "own").has("{.spec.topology.version} "+ready, "v1.36.0 True")
	script, finish := w.gate()
	guest := w.submit(build.Wrapper("guest", build.Job("guest", 1, build.GPUs(4), build.Script(script))))
	guest.ready(1)

	// No admission sees an edit to a template, and none can count on one that is missing.
	policy := thing{w, "hub", "provisioningpolicy", client.ObjectKey{Name: "everyone"}}.patch("{spec: {clusterLimits: {perCluster: {costPerMonth: 20000}}}}")
	policy.has("{.status.lastReconcile.generation}", policy.read("{.metadata.generation}"))
	machines := s.thing("localmachinetemplate", "own").patch("{spec: {template: {spec: {instanceType: gpu-8}}}}")
	cluster.has(`{.status.conditions[?(@.type=="TopologyReconciled")].message}`, "it stays as it is, since with its class's edits it costs an estimated $34,560 a month, and policy everyone allows $20,000")
	machines.delete().goes()
	w.refused(w.fleet.Kubectl(w.Context(), "hub", "", "patch", "cluster", "own", "--type=json", "-p", "[{op: replace, path: /spec/topology/workers/machineDeployments/0/replicas, value: 20}]"), "its cost cannot be told")
	classWith(w, "own", "delay: 1s", "delay: 1s")
	policy.patch("{spec: {clusterLimits: {perCluster: {costPerMonth: 40000}}}}")
	cluster.has(ready, "True")

	nodesHave := func(template, want string) {
		w.Helper()
		w.eventually(func() error {
			return testfleet.Lacks(w.kubectl("own", "get", "nodes", "-o", "jsonpath=[{.items[*]"+template+"}]"), "["+want+"]")
		})
	}

	cluster.patch("{spec: {paused: true}}").has(`{.status.conditions[?(@.type=="TopologyReconciled")].reason}`, "Paused")
	s.thing("localbootstraptemplate", "own").patch("{spec: {template: {spec: {nodeLabels: {pool: edited}}}}}")
	nodesHave(".metadata.labels.pool", "burst burst")
	cluster.patch("{spec: {paused: false}}")
	w.eventually(func() error {
		return testfleet.Lacks(cluster.read(`{.status.conditions[?(@.type=="Ready")].message}`), "1 of an older template go once they have no work")
	})
	w.eventually(func() error {
		return testfleet.Lacks(w.kubectl("own", "get", "nodes", "-l", "pool=edited", "-o", "jsonpath={..status.nodeInfo.kubeletVersion}"), "v1.36.0")
	})
	finish()
	guest.reaches(succeeded)
	equal(w, "the attempts", len(guest.view().Attempts), 1)
	nodesHave(".metadata.labels.pool", "edited edited")
	w.eventually(func() error {
		return testfleet.Lacks(w.kubectl("hub", "get", "localbootstraptemplates", "-l", clusterv1beta1.OwnedLabel, "-o", "jsonpath=[{.items[*]..pool}]"), "[edited edited]")
	})

	cluster.has(ready, "True")
	var deployments clusterv1beta1.MachineDeploymentList
	w.check(w.fleet.Client(w, "hub").List(w.Context(), &deployments))
	events, err := w.fleet.Client(w, "hub").Watch(w.Context(), &clusterv1beta1.MachineDeploymentList{}, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: deployments.ResourceVersion}})
	w.check(err)
	defer events.Stop()
	cluster.patch("{spec: {topology: {version: v1.37.2}}}")
	nodesHave(".status.nodeInfo.kubeletVersion", "v1.37.2 v1.37.2")
	plane := s.thing("localcontrolplane", cluster.read("{.spec.controlPlaneRef.name}")).has("{.status.version}", "v1.37.2")
	var order []string
	for len(order) < 4 {
		d, _ := (<-events.ResultChan()).Object.(*clusterv1beta1.MachineDeployment)
		if after, _ := resourceversion.CompareResourceVersion(d.ResourceVersion, plane.read("{.metadata.resourceVersion}")); after < 0 && d.Spec.Template.Spec.Version == "v1.37.2" {
			w.Fatalf("%s took the new version before the control plane had it", d.Name)
		} else if after > 0 {
			order = slices.Compact(append(order, fmt.Sprint(d.Labels[clusterv1beta1.DeploymentNameLabel], " ", d.RollingOut())))
		}
	}
	equal(w, "the order of the rollouts", strings.Join(order, ", "), "a true, a false, b true, b false")

	cluster.patch("{metadata: {labels: {sealift.dev/join: null}}}")
	w.member("own").goes()
	w.eventually(func() error {
		if left := inventory(w, "own"); strings.Contains(strings.ReplaceAll(left, "sealift-local-samples", ""), "sealift") {
			return errors.New("the hub has left something:\n" + left)
		}
		return nil
	})
	cluster.delete()
}
