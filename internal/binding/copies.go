package binding

import (
	"bytes"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	policyv1alpha1 "sealift.dev/sealift/api/policy/v1alpha1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/policy"
	"sealift.dev/sealift/internal/propagation"
	"sealift.dev/sealift/internal/workload"
)

// Targets lists the members that must have an up-to-date copy, by name.
func (p *Propagated) Targets() []string {
	names := sets.New[string]()
	for _, target := range p.Spec.Clusters {
		names.Insert(target.Name)
	}
	pin := p.Annotations[sealiftv1alpha1.PinnedToAnnotation]
	for _, parent := range p.Spec.RequiredBy {
		// A gang that is anywhere else must find no claim there.
		if p.Kind() == propagation.VolumeClaim && strings.HasSuffix(parent.Name, NameSuffix) {
			continue
		}
		for _, target := range parent.Clusters {
			names.Insert(target.Name)
		}
	}
	return sets.List(names.Insert(pin).Delete(""))
}

// Members lists those where a copy may be running: the targets, and those that it is leaving.
func (p *Propagated) Members() []string {
	members := p.Targets()
	for _, task := range p.Spec.GracefulEvictionTasks {
		if !Directly(task) && !slices.Contains(members, task.FromCluster) {
			members = append(members, task.FromCluster)
		}
	}
	return members
}

// Keeps reports whether a member that is no target keeps the copy that it has.
func (p *Propagated) Keeps(member string) bool {
	return p.Kind() == propagation.VolumeClaim && (p.OnlyNeeded() || p.Annotations[sealiftv1alpha1.PinnedToAnnotation] != "") ||
		slices.ContainsFunc(p.Spec.GracefulEvictionTasks, func(task workv1alpha2.GracefulEvictionTask) bool {
			return task.FromCluster == member && !Directly(task)
		})
}

// Directly reports whether a task's old copy must have gone before any new one is made.
func Directly(task workv1alpha2.GracefulEvictionTask) bool {
	return policy.Purge(task.PurgeMode) == policyv1alpha1.PurgeModeDirectly
}

// Paused reports whether creates and updates on a member are.
func (p *Propagated) Paused(member string) bool {
	s := p.Spec.Suspension
	return s != nil && (ptr.Deref(s.Dispatching, false) || (s.DispatchingOnClusters != nil && slices.Contains(s.DispatchingOnClusters.ClusterNames, member)))
}

// Work returns what a member must have of the binding's template.
func (p *Propagated) Work(template *unstructured.Unstructured, member, hub string, defaults *sealiftv1alpha1.PodDefaults) (*workv1alpha1.Work, error) {
	key := p.WorkKey(member)
	ids := labels.Set{idLabel(p): PermanentID(p), workv1alpha2.WorkPermanentIDLabel: p.WorkID(member)}
	origin := labels.Set{workv1alpha2.ResourceBindingNamespaceAnnotationKey: p.Namespace, workv1alpha2.ResourceBindingNameAnnotationKey: p.Name}
	if p.Namespace == "" {
		origin = labels.Set{workv1alpha2.ClusterResourceBindingAnnotationKey: p.Name}
	}
	origin[workv1alpha2.ResourceConflictResolutionAnnotation] = p.onConflict(template)

	manifest := propagation.Manifest(template, propagation.Marks{
		Labels:      labels.Merge(ids, labels.Set{sealiftv1alpha1.HubLabel: hub}),
		Annotations: labels.Merge(origin, labels.Set{workv1alpha2.WorkNamespaceAnnotation: key.Namespace, workv1alpha2.WorkNameAnnotation: key.Name}),
	})
	if share := Share(p.Spec.Clusters, member); p.Counted() && (share > 0 || p.Spec.Placement != nil) {
		propagation.SetShare(manifest, share, ptr.Deref(p.Schedule, sealiftv1alpha1.Schedule{}).Completions[member])
	}
	if err := workload.AddDefaults(manifest, defaults); err != nil {
		return nil, err
	}
	raw, err := manifest.MarshalJSON()
	work := &workv1alpha1.Work{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: key.Namespace, Name: key.Name, Labels: ids, Finalizers: []string{workv1alpha1.ExecutionFinalizer},
			Annotations: labels.Merge(origin, labels.Set{sealiftv1alpha1.BindingUIDAnnotation: string(p.UID)}),
		},
		Spec: workv1alpha1.WorkSpec{Workload: workv1alpha1.WorkloadTemplate{Manifests: []workv1alpha1.Manifest{{RawExtension: runtime.RawExtension{Raw: bytes.TrimSpace(raw)}}}}},
	}
	if p.Paused(member) {
		work.Spec.SuspendDispatching = new(true)
	}
	// However its Work comes to go, a claim's data stays for as long as the hub's claim does.
	if ptr.Deref(p.Spec.PreserveResourcesOnDeletion, false) || (p.Kind() == propagation.VolumeClaim && p.Keeps("")) {
		work.Spec.PreserveResourcesOnDeletion = new(true)
	}
	return work, err
}

func (p *Propagated) onConflict(template *unstructured.Unstructured) string {
	const overwrite, abort = workv1alpha2.ResourceConflictResolutionOverwrite, workv1alpha2.ResourceConflictResolutionAbort
	switch own := template.GetAnnotations()[workv1alpha2.ResourceConflictResolutionAnnotation]; {
	case own == overwrite || own == abort:
		return own
	case p.Spec.ConflictResolution == policyv1alpha1.ConflictOverwrite:
		return overwrite
	}
	return abort
}
