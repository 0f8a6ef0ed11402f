package topology

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	clusterv1beta1 "sealift.dev/sealift/api/cluster/v1beta1"
	localv1alpha1 "sealift.dev/sealift/api/local/v1alpha1"
)

// Templates gives a provider's template, which the caller must not change.
type Templates func(ref corev1.ObjectReference) (*unstructured.Unstructured, error)

// MissingError is a class or a template that does not exist.
type MissingError corev1.ObjectReference

func (e MissingError) Error() string {
	return fmt.Sprintf("there is no %s %s in namespace %s", e.Kind, e.Name, e.Namespace)
}

// Parts are the objects that make up a cluster.
type Parts struct {
	Infrastructure, ControlPlane *unstructured.Unstructured
	// ControlPlaneMachine is nil where the control plane runs on none.
	ControlPlaneMachine *unstructured.Unstructured
	// Workers are in the topology's order.
	Workers []WorkerParts
}

// WorkerParts are the objects for one entry of a topology.
type WorkerParts struct {
	Machine, Bootstrap *unstructured.Unstructured
	// Deployment has no replicas if the entry has none.
	Deployment *clusterv1beta1.MachineDeployment
}

// inWriteOrder has each object after those that it refers to.
func (p *Parts) inWriteOrder() []*unstructured.Unstructured {
	all := []*unstructured.Unstructured{p.Infrastructure, p.ControlPlaneMachine, p.ControlPlane}
	for _, worker := range p.Workers {
		all = append(all, worker.Machine, worker.Bootstrap, &unstructured.Unstructured{Object: fieldsOf(worker.Deployment)})
	}
	return slices.DeleteFunc(all, func(object *unstructured.Unstructured) bool { return object == nil })
}

type renderer struct {
	cluster   *clusterv1beta1.Cluster
	class     *clusterv1beta1.ClusterClass
	templates Templates
	facts     clusterFacts
	shared    values
}

// Render gives a cluster's objects as they will be once it has the version that it asks for. External patches are left out.
func Render(cluster *clusterv1beta1.Cluster, class *clusterv1beta1.ClusterClass, templates Templates) (*Parts, error) {
	return render(cluster, class, templates, versions{})
}

func render(cluster *clusterv1beta1.Cluster, class *clusterv1beta1.ClusterClass, templates Templates, held versions) (*Parts, error) {
	variables, errs := CompileVariables(class)
	if len(errs) > 0 {
		return nil, errs.ToAggregate()
	}
	own, errs := variables.resolve(cluster.Spec.Topology, class)
	if len(errs) > 0 {
		return nil, errs.ToAggregate()
	}
	r, parts := &renderer{cluster: cluster, class: class, templates: templates, facts: factsOf(cluster, class)}, &Parts{}
	r.shared = own.cluster.with(builtins{Cluster: r.facts})
	var err error
	if parts.Infrastructure, err = r.instance(class.Spec.Infrastructure, part{infrastructure: true}, r.shared, r.name("", "infrastructure")); err != nil {
		return nil, err
	}
	if err := r.controlPlane(parts, own.controlPlane, cmp.Or(held.controlPlane, r.facts.Topology.Version)); err != nil {
		return nil, err
	}
	for i, entry := range cluster.Spec.Topology.Workers.MachineDeployments {
		worker, err := r.worker(entry, own.workers[i], cmp.Or(held.workers[entry.Name], r.facts.Topology.Version))
		if err != nil {
			return nil, err
		}
		parts.Workers = append(parts.Workers, worker)
	}
	return parts, nil
}

func (r *renderer) controlPlane(parts *Parts, own values, version string) (err error) {
	class, entry, p := r.class.Spec.ControlPlane, r.cluster.Spec.Topology.ControlPlane, part{controlPlane: true}
	facts := &machineFacts{Name: r.name("", "control plane"), Version: version, Replicas: entry.Replicas, Metadata: merged(class.Metadata, entry.Metadata, r.labels(""))}
	spec := localv1alpha1.ControlPlaneSpec{Version: version, Replicas: entry.Replicas} // These fields are every provider's.
	if class.MachineInfrastructure != nil {
		if parts.ControlPlaneMachine, err = r.copy(*class.MachineInfrastructure, p, own.with(builtins{Cluster: r.facts, ControlPlane: facts}), "", "control-plane-"); err != nil {
			return err
		}
		facts.setMachine(parts.ControlPlaneMachine.GetName())
		spec.MachineTemplate = &localv1alpha1.ControlPlaneMachines{Metadata: facts.Metadata, InfrastructureRef: RefTo(parts.ControlPlaneMachine)}
	}
	if parts.ControlPlane, err = r.instance(class.TemplateRef, p, own.with(builtins{Cluster: r.facts, ControlPlane: facts}), facts.Name); err != nil {
		return err
	}
	overlay(parts.ControlPlane.Object, map[string]any{"spec": fieldsOf(spec)})
	return nil
}

func (r *renderer) worker(entry clusterv1beta1.Worker, own values, version string) (w WorkerParts, err error) {
	class, p, system := workerClass(r.class, entry.Class).Template, part{workerClass: entry.Class}, r.labels(entry.Name)
	facts := &machineFacts{
		Name: r.name(entry.Name+"-", "workers"), Version: version, Replicas: entry.Replicas, Metadata: merged(class.Metadata, entry.Metadata, system),
		Class: entry.Class, TopologyName: entry.Name,
	}
	if w.Machine, err = r.copy(class.Infrastructure, p, own.with(builtins{Cluster: r.facts, MachineDeployment: facts}), entry.Name, entry.Name+"-infra-"); err != nil {
		return w, err
	}
	facts.setMachine(w.Machine.GetName())
	if w.Bootstrap, err = r.copy(class.Bootstrap, p, own.with(builtins{Cluster: r.facts, MachineDeployment: facts}), entry.Name, entry.Name+"-bootstrap-"); err != nil {
		return w, err
	}
	w.Deployment = &clusterv1beta1.MachineDeployment{
		TypeMeta:   metav1.TypeMeta{APIVersion: clusterv1beta1.GroupVersion.String(), Kind: deploymentKind},
		ObjectMeta: metav1.ObjectMeta{Namespace: r.cluster.Namespace, Name: facts.Name, Labels: system, Finalizers: []string{clusterv1beta1.MachineDeploymentFinalizer}, OwnerReferences: r.owner()},
		Spec: clusterv1beta1.MachineDeploymentSpec{
			ClusterName: r.cluster.Name, Replicas: entry.Replicas, Selector: metav1.LabelSelector{MatchLabels: system},
			Template: clusterv1beta1.MachineTemplate{Metadata: facts.Metadata, Spec: clusterv1beta1.MachineSpec{
				ClusterName: r.cluster.Name, Version: version, Bootstrap: clusterv1beta1.Bootstrap{ConfigRef: RefTo(w.Bootstrap)}, InfrastructureRef: RefTo(w.Machine),
			}},
		},
	}
	return w, nil
}

const deploymentKind = "MachineDeployment"

// instance makes an object from what a template holds.
func (r *renderer) instance(ref clusterv1beta1.TemplateRef, p part, own values, name string) (*unstructured.Unstructured, error) {
	template, err := r.patched(ref, p, own)
	if err != nil {
		return nil, err
	}
	body, found, _ := unstructured.NestedMap(template.Object, "spec", "template")
	// One with no spec at all has nothing to say, and that is no mistake.
	if !found && template.Object["spec"] != nil {
		return nil, fmt.Errorf("%s %s has no spec.template", ref.Ref.Kind, ref.Ref.Name)
	}
	object := r.generated(&unstructured.Unstructured{Object: body}, ref.Ref, "")
	object.SetKind(strings.TrimSuffix(ref.Ref.Kind, templateSuffix))
	object.SetName(name)
	return object, nil
}

// copy is named for its content, so that any difference makes another.
func (r *renderer) copy(ref clusterv1beta1.TemplateRef, p part, own values, entry, role string) (*unstructured.Unstructured, error) {
	template, err := r.patched(ref, p, own)
	if err != nil {
		return nil, err
	}
	object := r.generated(template, ref.Ref, entry)
	text, _ := json.Marshal(object.Object) // It came from JSON.
	object.SetName(r.name(role, string(text)))
	return object, nil
}

// generated keeps only the spec, labels and annotations of its source.
func (r *renderer) generated(source *unstructured.Unstructured, from corev1.ObjectReference, entry string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": from.APIVersion, "kind": from.Kind, "spec": map[string]any{}}}
	if spec, has := source.Object["spec"]; has {
		object.Object["spec"] = spec
	}
	annotations := labels.Merge(source.GetAnnotations(), labels.Set{
		clusterv1beta1.ClonedFromNameAnnotation: from.Name, clusterv1beta1.ClonedFromGroupKindAnnotation: from.GroupVersionKind().GroupKind().String(),
	})
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	object.SetNamespace(r.cluster.Namespace)
	object.SetLabels(labels.Merge(source.GetLabels(), r.labels(entry)))
	object.SetAnnotations(annotations)
	object.SetOwnerReferences(r.owner())
	return object
}

func (r *renderer) owner() []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: clusterv1beta1.GroupVersion.String(), Kind: "Cluster", Name: r.cluster.Name, UID: r.cluster.UID, Controller: new(true)}}
}

func (r *renderer) labels(entry string) labels.Set {
	own := ClusterLabels(r.cluster.Name)
	if entry != "" {
		own[clusterv1beta1.DeploymentNameLabel] = entry
	}
	return own
}

// ClusterLabels are on a Cluster and all that is generated for it.
func ClusterLabels(cluster string) labels.Set {
	return labels.Set{clusterv1beta1.ClusterNameLabel: cluster, clusterv1beta1.OwnedLabel: ""}
}

// name looks as upstream's random ones do, and is the same each time, so that no retry makes a second object.
func (r *renderer) name(role, content string) string {
	const longestPrefix = 58
	prefix := r.cluster.Name + "-" + role
	return prefix[:min(len(prefix), longestPrefix)] + Suffix(string(r.cluster.UID), role, content)
}

// Suffix is five characters that follow from some texts.
func Suffix(texts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return strings.ToLower(base32.HexEncoding.EncodeToString(sum[:5]))[:5]
}

func merged(class, own clusterv1beta1.Metadata, system labels.Set) clusterv1beta1.Metadata {
	return clusterv1beta1.Metadata{Labels: labels.Merge(labels.Merge(class.Labels, own.Labels), system), Annotations: labels.Merge(class.Annotations, own.Annotations)}
}

// RefTo refers to an object by its name.
func RefTo(object *unstructured.Unstructured) corev1.ObjectReference {
	return corev1.ObjectReference{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
}

// overlay sets in some fields all that others have. Maps merge, and lists are replaced.
func overlay(fields, over map[string]any) {
	for key, value := range over {
		inner, isMap := fields[key].(map[string]any)
		if more, both := value.(map[string]any); isMap && both {
			overlay(inner, more)
		} else {
			fields[key] = value
		}
	}
}
