package e2e

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	clusterv1beta1 "sealift.dev/sealift/api/cluster/v1beta1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/local/node"
	"sealift.dev/sealift/internal/topology"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/samples"
	"sealift.dev/sealift/test/testfleet"
)

// definitionFor serves a provider's kind with any fields.
func definitionFor(kind schema.GroupVersionKind) string {
	plural := strings.ToLower(kind.Kind) + "s"
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %s.%s}, spec: {group: %[2]s, scope: Namespaced, names: {plural: %[1]s, kind: %[3]s},
		versions: [{name: %[4]s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, plural, kind.Group, kind.Kind, kind.Version)
}

// TestUpstreamClusterAPI has upstream's CRDs on a real API server. The test itself plays upstream's controllers, with a real cluster that it has spare.
func TestUpstreamClusterAPI(t *testing.T) {
	t.Parallel()
	definitions, sample := slices.Concat(samples.Read(t, "clusterclass/crds/clusters-v1.14.yaml"), samples.Read(t, "clusterclass/crds/clusterclasses-v1.14.yaml")), samples.Read(t, "clusterclass/aws-v1beta1.yaml")
	w := world{t, testfleet.New(t).Up(t, "{hub: {clusterAPI: external}, members: [{name: spare, nodes: [{capacity: {cpu: 1}}]}]}")}
	s := space{w, "default"}
	w.asInstalled()
	if served := w.kubectl("hub", "get", "crds", "-o", "name"); strings.Contains(served, clusterv1beta1.GroupName) || strings.Contains(served, "local.sealift.dev") {
		t.Fatalf("the hub has installed:\n%s", served)
	}
	w.sealift("member", "remove", "spare")
	for _, object := range sample {
		if strings.HasSuffix(object.GetKind(), "Template") {
			w.apply("hub", definitionFor(object.GroupVersionKind()))
			w.eventually(func() error { return w.fleet.Client(w, "hub").Create(w.Context(), object) })
		}
	}
	w.contains(w.fleet.Pipe("name,vcpus,memory,gpus,price\nt3.large,2,8,0,0.10\ng5.xlarge,4,16,1,1.00\ng5.12xlarge,48,192,4,5.00\np4d.24xlarge,96,1152,8,30\n",
		"catalog", "import", "-", "--cloud", "aws", "--region", "eu-west-1", "--source", "fictional").Stdout, "4 instance types")
	w.apply("hub", provisioning("cloud", "", "quick-start, instanceTypeVariable: workerMachineType, controlPlaneReplicas: 3, variables: [{name: region, value: eu-west-1}]"))
	w.submit(inQueue("cloud", "early", 1, 4)).says("install Cluster API")
	w.job("early").do("delete")

	// With no conversion webhook, each version is served by itself.
	for _, version := range []string{"v1beta1", "v1beta2"} {
		for _, object := range definitions {
			definition, err := topology.Typed[apiextensionsv1.CustomResourceDefinition](object)
			w.check(err)
			for i := range definition.Spec.Versions {
				own := &definition.Spec.Versions[i]
				own.Served, own.Storage = own.Name <= version, own.Name == version
			}
			w.apply("hub", build.JSON(definition))
		}
		class := sample[1].DeepCopy()
		if version == "v1beta2" {
			class = asV1Beta2(w, class)
		}
		w.eventually(func() error { return w.fleet.Client(w, "hub").Create(w.Context(), class.DeepCopy()) })
		upstreamServes(s, version)
		w.check(w.fleet.Client(w, "hub").Delete(w.Context(), class))
	}
}

func asV1Beta2(w world, class *unstructured.Unstructured) *unstructured.Unstructured {
	workers, _, _ := unstructured.NestedSlice(class.Object, "spec", "workers", "machineDeployments")
	worker, _ := workers[0].(map[string]any)
	flat, _ := worker["template"].(map[string]any)
	flat["class"] = worker["class"]
	w.check(unstructured.SetNestedSlice(class.Object, []any{flat}, "spec", "workers", "machineDeployments"))
	class.SetAPIVersion(topology.V1Beta2.String())
	return samples.Parse(w, strings.ReplaceAll(build.JSON(class), `"ref":`, `"templateRef":`))[0]
}

func upstreamServes(s space, version string) {
	kind := "clusters." + version + "." + clusterv1beta1.GroupName
	read := func(template string) string {
		return s.kubectl("hub", "get", kind, "-o", "jsonpath={.items[*]"+template+"}")
	}
	j := s.submit(inQueue("cloud", "on-"+version, 1, 4, build.RunFor("0s")))
	j.says("0 of 1 x g5.12xlarge are ready", "$3,816 a month")
	name, classPath, status := read(".metadata.name"), ".class", `{"controlPlaneReady": true}`
	if version == "v1beta2" {
		classPath, status = ".classRef.name", `{"initialization": {"controlPlaneInitialized": true}}`
	}
	equal(s.world, "the class", read(".spec.topology"+classPath), "quick-start")
	equal(s.world, "the workers' type", read(".spec.topology.workers.machineDeployments[0].variables.overrides[0].value"), "g5.12xlarge")
	equal(s.world, "what an engine would have written", read(".spec.infrastructureRef")+read(".status.phase"), "")

	kubeconfig, err := os.ReadFile(s.fleet.Kubeconfig("spare"))
	s.check(err)
	s.create("hub", &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: name + "-kubeconfig", Labels: map[string]string{clusterv1beta1.ClusterNameLabel: name}},
		Type:       clusterv1beta1.SecretType, Data: map[string][]byte{clusterv1beta1.KubeconfigKey: kubeconfig},
	})
	s.kubectl("hub", "patch", kind, name, "--subresource=status", "--type=merge", "-p", `{"status": `+status+`}`)
	s.member(name).has("{.spec.provider} {.spec.region} {.spec.workspace} "+readiness, "aws eu-west-1 default ClusterReady")
	room := corev1.ResourceList{"cpu": resource.MustParse("47"), "pods": resource.MustParse("110"), "nvidia.com/gpu": resource.MustParse("4")}
	s.create("spare", &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{node.AdoptLabel: "true", sealiftv1alpha1.PoolLabel: read(".spec.topology.workers.machineDeployments[0].name")}},
		Status:     corev1.NodeStatus{Capacity: room, Allocatable: room},
	})
	j.reaches(succeeded)
	s.eventually(func() error { return testfleet.Lacks("["+read(".metadata.name")+"]", "[]") })
	s.member(name).goes()
	s.kubectl("spare", "delete", "node", name)
	s.eventually(func() error {
		if left := inventory(s.world, "spare"); strings.Contains(left, "sealift-hub") {
			return errors.New("the hub's account is still there")
		}
		return nil
	})
}
