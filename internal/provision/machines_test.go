package provision_test

import (
	"fmt"
	"strings"
	"testing"

	clusterv1beta1 "sealift.dev/sealift/api/cluster/v1beta1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/provision"
	"sealift.dev/sealift/internal/topology"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/samples"
	"sealift.dev/sealift/test/testfleet"
)

// describe renders a class of one provider, with one worker class.
func describe(t *testing.T, provider, plane, infra, machine, classMeta, entry string) provision.Cluster {
	setup := setupOf(t, strings.NewReplacer("PROVIDER", provider, "PLANE", plane, "INFRA", infra, "MACHINE", machine, "META", classMeta).Replace(`---
{apiVersion: cluster.x-k8s.io/v1beta2, kind: ClusterClass, metadata: {name: c, META}, spec: {infrastructure: {templateRef: {apiVersion: p/v1, kind: PROVIDERClusterTemplate, name: t}},
  controlPlane: {templateRef: {apiVersion: p/v1, kind: PLANETemplate, name: t}},
  workers: {machineDeployments: [{class: w, bootstrap: {templateRef: {apiVersion: p/v1, kind: KubeadmConfigTemplate, name: t}}, infrastructure: {templateRef: {apiVersion: p/v1, kind: MachineTemplate, name: t}}}]}}}
---
{apiVersion: p/v1, kind: PROVIDERClusterTemplate, metadata: {name: t}, spec: {template: {spec: {INFRA}}}}
---
{apiVersion: p/v1, kind: PLANETemplate, metadata: {name: t}, spec: {template: {spec: {region: planes}}}}
---
{apiVersion: p/v1, kind: MachineTemplate, metadata: {name: t}, spec: {template: {spec: {MACHINE}}}, status: {capacity: {cpu: 10}}}
---
{apiVersion: p/v1, kind: KubeadmConfigTemplate, metadata: {name: t}, spec: {template: {spec: {joinConfiguration: {nodeRegistration: {taints: [{key: gpu, effect: NoSchedule}], kubeletExtraArgs: [{name: node-labels, value: "a=b,c=d"}]}}}}}}`))
	cluster, err := topology.DecodeCluster(samples.Parse(t, `{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: k}, spec: {topology: {class: c, version: v1.37.2, workers: {machineDeployments: [{name: a, class: w, `+entry+`}]}}}}`)[0])
	testfleet.Check(t, err)
	return setup.Library().Place(cluster, nil)
}

func TestWhatEachProvidersTemplatesSay(t *testing.T) {
	const kubeadm, stated = "KubeadmControlPlane", `annotations: {sealift.dev/machines: "{cloud: metal, region: basement, workers: {w: {instanceType: box, capacity: {cpu: 4, nvidia.com/gpu: 2}, overhead: {cpu: 1}}}}"}`
	for _, c := range []struct {
		got  provision.Cluster
		want string
	}{
		{describe(t, "AWS", kubeadm, "region: eu", "instanceType: g5", "", "replicas: 2"), "aws eu map[g5:2] map[] false: 9400m 0"},
		{describe(t, "AWSManaged", "AWSManagedControlPlane", "", "instanceType: g5", "", ""), "aws planes map[g5:1] map[] true: 9400m 0"},
		{describe(t, "Azure", kubeadm, "location: west", "vmSize: NC6", "", "replicas: 1, metadata: {annotations: {"+clusterv1beta1.AutoscalerMaxSizeAnnotation+`: "14"}}`), "azure west map[NC6:14] map[] false: 9400m 0"},
		{describe(t, "GCP", kubeadm, "region: us", "instanceType: n1, guestAccelerators: [{type: t4, count: 4}]", "", "replicas: 2"), "gcp us map[n1:2] map[t4:8] false: 9400m 4"},
		{describe(t, "Other", kubeadm, "", "", stated, "replicas: 3"), "metal basement map[box:3] map[] false: 3 2"},
	} {
		f, node := c.got.Footprint, c.got.Workers["a"].Node(nil, "", "")
		if got := fmt.Sprintf("%s %s %v %v %t: %s %s", f.Cloud, f.Region, f.Nodes, f.Accelerators, f.Managed, node.Allocatable.Cpu(), new(node.Allocatable["nvidia.com/gpu"])); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
		if node.Labels["c"] != "d" || len(node.Taints) != 1 {
			t.Errorf("%s: the node has labels %v and taints %v", f.Cloud, node.Labels, node.Taints)
		}
	}
}

func TestTheAWSSampleHasTheTypesThatItsPatchesGive(t *testing.T) {
	objects := samples.Read(t, "clusterclass/aws-v1beta1.yaml")
	var text []string
	for _, object := range objects[1 : len(objects)-2] {
		text = append(text, build.JSON(object))
	}
	cluster, err := topology.DecodeCluster(objects[0])
	testfleet.Check(t, err)
	f := setupOf(t, strings.Join(text, "\n")).Library().Place(cluster, nil).Footprint
	if got, want := fmt.Sprint(f.Cloud, " ", f.Region, " ", f.Nodes, f.Unknown), "aws eu-west-1 map[m5.large:3 p4d.24xlarge:2]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAClassCannotStateAnEndlessQuantity(t *testing.T) {
	class := &clusterv1beta1.ClusterClass{}
	class.Annotations = map[string]string{sealiftv1alpha1.MachinesAnnotation: `workers: {w: {capacity: {cpu: "1e999999999"}}}`}
	if _, err := provision.Stated(class); err == nil || !strings.Contains(err.Error(), "workers.w.capacity.cpu: a quantity's exponent") {
		t.Errorf("got %v", err)
	}
}
