package binding

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	policyv1alpha1 "sealift.dev/sealift/api/policy/v1alpha1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/propagation"
)

// Parent is a binding that depends on an object, and the members where it does.
type Parent struct {
	*workv1alpha2.ResourceBinding

	Members []workv1alpha2.TargetCluster
}

// Require makes a dependency's binding follow its parents, which must be in a steady order.
func (p *Propagated) Require(parents []Parent) {
	maps.DeleteFunc(p.Labels, func(key, _ string) bool { return strings.HasPrefix(key, workv1alpha2.DependedByLabelPrefix) })
	// With no parent left, the terms stay for the teardown.
	inherits := p.OnlyNeeded() && len(parents) > 0
	if p.Spec.RequiredBy = nil; inherits {
		p.Spec.ConflictResolution, p.Spec.PreserveResourcesOnDeletion = policyv1alpha1.ConflictAbort, nil
	}
	for _, parent := range parents {
		p.Spec.RequiredBy = append(p.Spec.RequiredBy, workv1alpha2.BindingSnapshot{Namespace: parent.Namespace, Name: parent.Name, Clusters: parent.Members})
		metav1.SetMetaDataLabel(&p.ObjectMeta, DependedByLabel(types.NamespacedName{Namespace: parent.Namespace, Name: parent.Name}), PermanentID(parent))
		if inherits && parent.Spec.ConflictResolution == policyv1alpha1.ConflictOverwrite {
			p.Spec.ConflictResolution = policyv1alpha1.ConflictOverwrite
		}
		if inherits && ptr.Deref(parent.Spec.PreserveResourcesOnDeletion, false) {
			p.Spec.PreserveResourcesOnDeletion = new(true)
		}
	}
}

// HasParents reports whether Require has given the binding any.
func (p *Propagated) HasParents() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(p.Labels)), func(key string) bool { return strings.HasPrefix(key, workv1alpha2.DependedByLabelPrefix) })
}

// RequiredOn reports whether the binding knows that another needs its object on a member.
func (p *Propagated) RequiredOn(parent types.NamespacedName, member string) bool {
	return slices.ContainsFunc(p.Spec.RequiredBy, func(snapshot workv1alpha2.BindingSnapshot) bool {
		return snapshot.Namespace == parent.Namespace && snapshot.Name == parent.Name &&
			slices.ContainsFunc(snapshot.Clusters, func(target workv1alpha2.TargetCluster) bool { return target.Name == member })
	})
}

// DependenciesOf names what a binding of any sort depends on.
func DependenciesOf(b *workv1alpha2.ResourceBinding) []propagation.Ref {
	var all []sealiftv1alpha1.Dependency
	_ = annotated{sealiftv1alpha1.DependenciesAnnotation: &all}.read(b) // Whoever reads the whole binding reports that.
	var refs []propagation.Ref
	for _, d := range all {
		refs = append(refs, propagation.DependencyRef(b.Namespace, d))
	}
	return refs
}
