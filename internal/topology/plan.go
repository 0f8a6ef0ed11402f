package topology

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	clusterv1beta1 "sealift.dev/sealift/api/cluster/v1beta1"
	localv1alpha1 "sealift.dev/sealift/api/local/v1alpha1"
)

// Current is the objects that a cluster has.
type Current struct {
	all                          []*unstructured.Unstructured
	infrastructure, controlPlane *unstructured.Unstructured
	// plane and infra have the fields that every provider's kinds have. They are empty where the object is absent.
	plane localv1alpha1.LocalControlPlane
	infra localv1alpha1.LocalCluster
	// deployments are by entry.
	deployments map[string]*clusterv1beta1.MachineDeployment
}

// Observe sorts out the objects that have a cluster's labels. Those that it does not own are none of its business.
func Observe(cluster *clusterv1beta1.Cluster, objects []*unstructured.Unstructured) (*Current, error) {
	c := &Current{deployments: map[string]*clusterv1beta1.MachineDeployment{}}
	r := renderer{cluster: cluster}
	var errs []error
	for _, object := range objects {
		if !metav1.IsControlledBy(object, cluster) {
			continue
		}
		switch c.all = append(c.all, object); {
		case object.GetKind() == deploymentKind:
			errs = append(errs, c.addDeployment(object))
		case object.GetName() == r.name("", "infrastructure"):
			c.infrastructure, errs = object, append(errs, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &c.infra))
		case object.GetName() == r.name("", "control plane"):
			c.controlPlane, errs = object, append(errs, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &c.plane))
		}
	}
	return c, errors.Join(errs...)
}

func (c *Current) addDeployment(object *unstructured.Unstructured) (err error) {
	entry := object.GetLabels()[clusterv1beta1.DeploymentNameLabel]
	if entry == "" || c.deployments[entry] != nil {
		return fmt.Errorf("MachineDeployment %s needs a label %s that no other has", object.GetName(), clusterv1beta1.DeploymentNameLabel)
	}
	deployment, err := Typed[clusterv1beta1.MachineDeployment](object)
	if err == nil {
		c.deployments[entry] = deployment
	}
	return err
}

// Made gives the region that the cluster is in, and each entry's instance type, whatever its templates say by now.
func (c *Current) Made() (region string, instanceTypes map[string]string) {
	instanceTypes = map[string]string{}
	for entry, d := range c.deployments {
		for _, object := range c.all {
			if ref := d.Spec.Template.Spec.InfrastructureRef; object.GetKind() == ref.Kind && object.GetName() == ref.Name {
				instanceTypes[entry], _, _ = unstructured.NestedString(object.Object, "spec", "template", "spec", "instanceType")
			}
		}
	}
	return c.infra.Spec.Region, instanceTypes
}

// versions are those that parts of a cluster keep for now, in place of the topology's.
type versions struct {
	controlPlane string
	workers      map[string]string
}

func (v versions) pending() bool { return v.controlPlane != "" || len(v.workers) > 0 }

// held lets one part at a time take a new version: the control plane, and then the workers in order.
func (c *Current) held(t *clusterv1beta1.Topology) versions {
	target, held := Version(t.Version), versions{workers: map[string]string{}}
	busy := !c.planeSteady(t) || c.rollingOut()
	if now := c.plane.Spec.Version; c.controlPlane != nil && now != target {
		if busy {
			held.controlPlane = now
		}
		busy = true
	}
	for _, entry := range t.Workers.MachineDeployments {
		if d := c.deployments[entry.Name]; d != nil && d.Spec.Template.Spec.Version != target {
			if busy {
				held.workers[entry.Name] = d.Spec.Template.Spec.Version
			}
			busy = true
		}
	}
	return held
}

func (c *Current) planeSteady(t *clusterv1beta1.Topology) bool {
	scaling := t.ControlPlane.Replicas != nil && !c.plane.Status.Settled(ptr.Deref(c.plane.Spec.Replicas, 1))
	return !scaling && !newer(c.plane.Spec.Version, c.plane.Status.Version)
}

func (c *Current) rollingOut() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(c.deployments)), (*clusterv1beta1.MachineDeployment).RollingOut)
}

// Steps are the next writes, each list in its order. Cluster is the Cluster as it should be.
type Steps struct {
	Create, Update, Delete []*unstructured.Unstructured
	Cluster                *clusterv1beta1.Cluster
	// Upgrading says that some part waits for its turn to take the new version.
	Upgrading bool
}

// Plan brings a cluster's objects one step closer to its topology.
func (c *Current) Plan(cluster *clusterv1beta1.Cluster, class *clusterv1beta1.ClusterClass, templates Templates) (Steps, error) {
	if at := slices.IndexFunc(class.Spec.Patches, func(p clusterv1beta1.Patch) bool { return p.External != nil }); at >= 0 {
		return Steps{}, fmt.Errorf("patch %s calls a runtime extension, which needs upstream Cluster API", class.Spec.Patches[at].Name)
	}
	held := c.held(cluster.Spec.Topology)
	parts, err := render(cluster, class, templates, held)
	if err != nil {
		return Steps{}, err
	}
	steps, kept := Steps{Cluster: cluster.DeepCopy(), Upgrading: held.pending()}, c.inUse()
	for _, wanted := range parts.inWriteOrder() {
		kept.Insert(wanted.GetKind() + "/" + wanted.GetName())
		at := slices.IndexFunc(c.all, func(o *unstructured.Unstructured) bool {
			return o.GetKind() == wanted.GetKind() && o.GetName() == wanted.GetName()
		})
		if at < 0 {
			steps.Create = append(steps.Create, wanted)
		} else if next := updated(c.all[at], wanted); next != nil {
			steps.Update = append(steps.Update, next)
		}
	}
	for _, object := range c.all {
		// Machines that are being replaced still use their entry's old copies.
		d := c.deployments[object.GetLabels()[clusterv1beta1.DeploymentNameLabel]]
		if rolling := d != nil && d.RollingOut() && object.GetKind() != deploymentKind; !rolling && !kept.Has(object.GetKind()+"/"+object.GetName()) {
			steps.Delete = append(steps.Delete, object)
		}
	}
	next := steps.Cluster
	next.Labels, next.Spec.InfrastructureRef, next.Spec.ControlPlaneRef = labels.Merge(next.Labels, ClusterLabels(next.Name)), new(RefTo(parts.Infrastructure)), new(RefTo(parts.ControlPlane))
	next.Spec.ControlPlaneEndpoint = cmp.Or(c.infra.Spec.ControlPlaneEndpoint, next.Spec.ControlPlaneEndpoint)
	return steps, nil
}

// inUse names, as KIND/NAME, the copies that something refers to.
func (c *Current) inUse() sets.Set[string] {
	names := sets.New[string]()
	add := func(ref corev1.ObjectReference) { names.Insert(ref.Kind + "/" + ref.Name) }
	if machines := c.plane.Spec.MachineTemplate; machines != nil {
		add(machines.InfrastructureRef)
	}
	for _, d := range c.deployments {
		add(d.Spec.Template.Spec.InfrastructureRef)
		add(d.Spec.Template.Spec.Bootstrap.ConfigRef)
	}
	return names
}

// updated is nil if there is nothing to change. What the template does not mention survives, and a copy is never edited.
func updated(current, wanted *unstructured.Unstructured) *unstructured.Unstructured {
	if strings.HasSuffix(wanted.GetKind(), templateSuffix) || current.GetDeletionTimestamp() != nil {
		return nil
	}
	next := current.DeepCopy()
	unstructured.RemoveNestedField(wanted.Object, "spec", "controlPlaneEndpoint")
	overlay(next.Object, map[string]any{"spec": wanted.Object["spec"]})
	if next.SetLabels(labels.Merge(next.GetLabels(), wanted.GetLabels())); len(wanted.GetAnnotations()) > 0 {
		next.SetAnnotations(labels.Merge(next.GetAnnotations(), wanted.GetAnnotations()))
	}
	if equality.Semantic.DeepEqual(next, current) {
		return nil
	}
	return next
}

// Teardown gives the objects that must go next: the workers, then the control plane, then the infrastructure, and last the copies.
func (c *Current) Teardown() []*unstructured.Unstructured {
	switch {
	case len(c.deployments) > 0:
		return slices.DeleteFunc(slices.Clone(c.all), func(object *unstructured.Unstructured) bool { return object.GetKind() != deploymentKind })
	case c.controlPlane != nil:
		return []*unstructured.Unstructured{c.controlPlane}
	case c.infrastructure != nil:
		return []*unstructured.Unstructured{c.infrastructure}
	}
	return c.all
}
