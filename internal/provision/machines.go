// Package provision decides which clusters to create, grow, shrink and delete for the gangs that
// fit no member. It has no client, goroutine or clock. The same code answers "why" and the simulator.
//
//	machines   what a class's templates say of its cloud, region and nodes
//	offers     the sorts of node that a queue can have
//	planner    one decision, from what is observed
//	sites      a cluster that was made earlier, and the nodes that it is still owed
//	serve      the cheapest permitted nodes for one gang
//	late       giving up on nodes that do not come
//	retire     giving up those that are idle
//	setbacks   what has lately failed
//	words      why a gang waits
package provision

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	clusterv1beta1 "sealift.dev/sealift/api/cluster/v1beta1"
	localv1alpha1 "sealift.dev/sealift/api/local/v1alpha1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/document"
	"sealift.dev/sealift/internal/limits"
	"sealift.dev/sealift/internal/scheduler"
	"sealift.dev/sealift/internal/topology"
	"sealift.dev/sealift/internal/workload"
)

// Library finds classes and their templates.
type Library struct {
	Class     func(namespace, name string) (*clusterv1beta1.ClusterClass, error)
	Templates topology.Templates
	// Standalone says that the hub's own engine makes the clusters.
	Standalone bool
}

// Description is what a cluster is made of.
type Description struct {
	// Footprint has no Cluster, Workspace or Stage.
	Footprint limits.Footprint
	// Workers are by entry.
	Workers map[string]Machine
	// recipe changes with any edit to the class or its templates that reaches the cluster.
	recipe string
}

// Machine is what is known of a worker before it exists.
type Machine struct {
	InstanceType string
	Accelerators map[string]int64
	// stated is what the class's annotation says, with the labels and taints of its templates. reported is a template's status.capacity.
	stated   sealiftv1alpha1.Machine
	reported corev1.ResourceList
	// count is how many of it the footprint has.
	count int64
}

// providerFields are all that is read of any provider's objects.
type providerFields struct {
	Region            string `json:"region"`
	Location          string `json:"location"`
	InstanceType      string `json:"instanceType"`
	VMSize            string `json:"vmSize"`
	GuestAccelerators []struct {
		Type  string `json:"type"`
		Count int64  `json:"count"`
	} `json:"guestAccelerators"`
	localv1alpha1.BootstrapSpec
	JoinConfiguration struct {
		NodeRegistration struct {
			Taints []corev1.Taint `json:"taints"`
			// KubeletExtraArgs is a map up to v1beta1, and then a list.
			KubeletExtraArgs json.RawMessage `json:"kubeletExtraArgs"`
		} `json:"nodeRegistration"`
	} `json:"joinConfiguration"`
}

// read takes what it can. A provider may use one of these names for something of another type.
func read[T any](object *unstructured.Unstructured, path ...string) (into T) {
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	text, _ := json.Marshal(value) // It came from JSON.
	_ = json.Unmarshal(text, &into)
	return into
}

func (f providerFields) nodeLabels() labels.Set {
	raw, byName := f.JoinConfiguration.NodeRegistration.KubeletExtraArgs, map[string]string{}
	var listed []struct{ Name, Value string }
	if json.Unmarshal(raw, &byName) != nil && json.Unmarshal(raw, &listed) == nil {
		for _, arg := range listed {
			byName[arg.Name] = arg.Value
		}
	}
	own, _ := labels.ConvertSelectorToLabelsMap(byName["node-labels"]) // A kubelet would not start with bad ones.
	return labels.Merge(own, f.NodeLabels)
}

// Stated reads a class's annotation.
func Stated(class *clusterv1beta1.ClusterClass) (stated sealiftv1alpha1.Machines, err error) {
	text := []byte(class.Annotations[sealiftv1alpha1.MachinesAnnotation])
	asJSON, _ := yaml.YAMLToJSON(text) // The strict reading says what else is wrong.
	if err = document.CheckAmounts(asJSON, &stated); err == nil {
		err = yaml.UnmarshalStrict(text, &stated)
	}
	for _, name := range slices.Sorted(maps.Keys(stated.Workers)) {
		if !slices.Contains(topology.WorkerClasses(class), name) {
			err = fmt.Errorf("the class has no worker class %s", name)
		}
	}
	if err != nil {
		return sealiftv1alpha1.Machines{}, fmt.Errorf("annotation %s of class %s: %w", sealiftv1alpha1.MachinesAnnotation, class.Name, err)
	}
	return stated, nil
}

var afterCloud = regexp.MustCompile(`(ASO)?(Managed)?Cluster(Template)?$`)

// cloudOf gives aws for AWSCluster, and so on.
func cloudOf(infrastructureKind string) string {
	return strings.ToLower(afterCloud.ReplaceAllString(infrastructureKind, ""))
}

// Describe works a Cluster out from its patched templates. With an error, the footprint says what is unknown.
func (l Library) Describe(cluster *clusterv1beta1.Cluster) (d Description, err error) {
	defer func() {
		if err != nil {
			d.Footprint.Unknown = err.Error()
		}
		// Its nodes are still counted, so that it cannot grow unseen.
		if err != nil && cluster.Spec.Topology != nil {
			d.Footprint = d.Footprint.With("", nil, max(replicas(cluster.Spec.Topology)-d.Footprint.TotalNodes(), 0))
		}
	}()
	t := cluster.Spec.Topology
	if ref := cluster.Spec.InfrastructureRef; ref != nil {
		d.Footprint.Cloud = cloudOf(ref.Kind)
	}
	if t == nil {
		return d, errors.New("it has no topology")
	}
	class, err := l.Class(cmp.Or(t.ClassNamespace, cluster.Namespace), t.Class)
	if err != nil {
		return d, err
	}
	stated, err := Stated(class)
	if d.Footprint.Cloud = cmp.Or(stated.Cloud, cloudOf(class.Spec.Infrastructure.Ref.Kind)); err != nil {
		return d, err
	}
	parts, err := topology.Render(cluster, class, l.Templates)
	if err != nil {
		return d, err
	}
	if l.describe(&d, t, class, parts, stated); len(t.Workers.MachinePools) > 0 {
		return d, errors.New("it has machinePools, which are not counted")
	}
	return d, nil
}

func replicas(t *clusterv1beta1.Topology) int64 {
	var pools []clusterv1beta1.Worker
	text, _ := json.Marshal(t.Workers.MachinePools) // They came from JSON, and have a worker's fields.
	_ = json.Unmarshal(text, &pools)
	total := int64(ptr.Deref(t.ControlPlane.Replicas, 0))
	for _, entry := range slices.Concat(t.Workers.MachineDeployments, pools) {
		total += int64(ptr.Deref(entry.Replicas, 1))
	}
	return total
}

// As gives the footprint in another region, and with other instance types for some entries.
func (d Description) As(region string, instanceTypes map[string]string) limits.Footprint {
	f := d.Footprint
	f.Region, f.Nodes = cmp.Or(region, f.Region), maps.Clone(f.Nodes)
	for entry, m := range d.Workers {
		if m.count > 0 {
			f.Nodes[m.InstanceType] -= m.count
			f.Nodes[cmp.Or(instanceTypes[entry], m.InstanceType)] += m.count
		}
	}
	maps.DeleteFunc(f.Nodes, func(_ string, count int64) bool { return count == 0 })
	return f
}

func (l Library) describe(d *Description, t *clusterv1beta1.Topology, class *clusterv1beta1.ClusterClass, parts *topology.Parts, stated sealiftv1alpha1.Machines) {
	// A runtime extension may change anything, so of such a class only what is stated is known.
	opaque := slices.ContainsFunc(class.Spec.Patches, func(p clusterv1beta1.Patch) bool { return p.External != nil })
	fields := func(object *unstructured.Unstructured, path ...string) providerFields {
		if opaque || object == nil {
			return providerFields{}
		}
		return read[providerFields](object, path...)
	}
	machine := func(template *unstructured.Unstructured, stated sealiftv1alpha1.Machine) Machine {
		own := fields(template, "spec", "template", "spec")
		m := Machine{InstanceType: cmp.Or(stated.InstanceType, own.InstanceType, own.VMSize), Accelerators: map[string]int64{}, stated: stated}
		for _, accelerator := range own.GuestAccelerators {
			if accelerator.Count > 0 {
				m.Accelerators[accelerator.Type] += accelerator.Count
			}
		}
		return m
	}
	f, infra, plane := &d.Footprint, fields(parts.Infrastructure, "spec"), fields(parts.ControlPlane, "spec")
	f.Region, f.Managed = cmp.Or(stated.Region, infra.Region, infra.Location, plane.Region, plane.Location), strings.Contains(parts.ControlPlane.GetKind(), "Managed")
	if m := machine(parts.ControlPlaneMachine, stated.ControlPlane); parts.ControlPlaneMachine != nil || m.InstanceType != "" {
		*f = f.With(m.InstanceType, m.Accelerators, int64(ptr.Deref(t.ControlPlane.Replicas, 1)))
	}
	d.Workers = map[string]Machine{}
	for i, entry := range t.Workers.MachineDeployments {
		worker := parts.Workers[i]
		m, bootstrap, metadata := machine(worker.Machine, stated.Workers[entry.Class]), fields(worker.Bootstrap, "spec", "template", "spec"), worker.Deployment.Spec.Template.Metadata
		m.stated.Labels = labels.Merge(labels.Merge(bootstrap.nodeLabels(), NodeLabels(metadata.Labels)), m.stated.Labels)
		m.stated.Taints = slices.Concat(bootstrap.NodeTaints, bootstrap.JoinConfiguration.NodeRegistration.Taints, m.stated.Taints)
		if source, err := l.Templates(corev1.ObjectReference{
			APIVersion: worker.Machine.GetAPIVersion(), Kind: worker.Machine.GetKind(), Namespace: class.Namespace, Name: worker.Machine.GetAnnotations()[clusterv1beta1.ClonedFromNameAnnotation],
		}); err == nil && equality.Semantic.DeepEqual(source.Object["spec"], worker.Machine.Object["spec"]) {
			m.reported = read[corev1.ResourceList](source, "status", "capacity")
		}
		m.count = int64(ptr.Deref(entry.Replicas, 1))
		if most, err := strconv.ParseInt(metadata.Annotations[clusterv1beta1.AutoscalerMaxSizeAnnotation], 10, 32); err == nil {
			m.count = max(most, int64(ptr.Deref(entry.Replicas, 0)))
		} else if entry.Replicas == nil {
			f.Unknown = "its workers " + entry.Name + " have neither replicas nor an autoscaler's maximum"
		}
		d.Workers[entry.Name], *f = m, f.With(m.InstanceType, m.Accelerators, m.count)
	}
	text, _ := json.Marshal(parts) // They came from JSON.
	d.recipe = topology.Suffix(string(text), class.Annotations[sealiftv1alpha1.MachinesAnnotation])
}

// NodeLabels are those of a machine's that its node gets too.
func NodeLabels(machine map[string]string) labels.Set {
	own := maps.Clone(machine)
	maps.DeleteFunc(own, func(key, _ string) bool {
		return !strings.Contains(key, clusterv1beta1.NodeLabelPrefix) && !strings.HasPrefix(key, "node-role.kubernetes.io/") && !strings.Contains(key, corev1.LabelNamespaceNodeRestriction+"/")
	})
	return own
}

// Node foresees one of a machine. It is nil if its size is unknown.
func (m Machine) Node(catalog limits.Catalog, cloud, region string) *scheduler.Node {
	listed := cmp.Or(catalog.Type(cloud, m.InstanceType), &limits.InstanceType{})
	capacity := corev1.ResourceList{}
	for _, list := range []corev1.ResourceList{m.reported, listed.Capacity, m.stated.Capacity} {
		maps.Copy(capacity, list)
	}
	if len(capacity) == 0 {
		return nil
	}
	if _, has := capacity[workload.GPU]; !has && len(m.Accelerators) > 0 {
		capacity[workload.GPU] = *resource.NewQuantity(limits.Footprint{Nodes: m.Accelerators}.TotalNodes(), resource.DecimalSI)
	}
	own := labels.Set{corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64", corev1.LabelInstanceTypeStable: m.InstanceType, corev1.LabelTopologyRegion: region}
	maps.Copy(own, listed.Labels)
	maps.Copy(own, m.stated.Labels)
	return &scheduler.Node{Labels: own, Taints: m.stated.Taints, Allocatable: Allocatable(capacity, m.stated.Overhead), Ready: true}
}

// Allocatable is what a machine has left for jobs. Unless an overhead is stated, the system
// and its DaemonSets take 500m and 1% of its CPU, and 512Mi and 8% of its memory.
func Allocatable(capacity, stated corev1.ResourceList) corev1.ResourceList {
	overhead := corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewMilliQuantity(500+capacity.Cpu().MilliValue()/100, resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity((512+capacity.Memory().Value()>>20*8/100)<<20, resource.BinarySI),
	}
	maps.Copy(overhead, stated)
	left := less(capacity, overhead)
	if _, has := left[corev1.ResourcePods]; !has {
		left[corev1.ResourcePods] = *resource.NewQuantity(110, resource.DecimalSI)
	}
	return left
}

// less stops at zero.
func less(list, taken corev1.ResourceList) corev1.ResourceList {
	left := make(corev1.ResourceList, len(list)+1)
	for name, quantity := range list {
		quantity = quantity.DeepCopy()
		if quantity.Sub(taken[name]); quantity.Sign() < 0 {
			quantity.Set(0)
		}
		left[name] = quantity
	}
	return left
}
