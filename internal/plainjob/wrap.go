// Package plainjob turns a Job or a JobSet that was created on the hub into a wrapper, and that wrapper's runs
// into the status that the object's own controller would have written. It has no client, goroutine or clock.
package plainjob

import (
	"maps"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/workload"
)

// The kinds.
var (
	Job    = batchv1.SchemeGroupVersion.WithKind("Job")
	JobSet = schema.GroupVersionKind{Group: "jobset.x-k8s.io", Version: "v1alpha2", Kind: "JobSet"}
)

// Ours reports whether an object is for Sealift to run.
func Ours(object *unstructured.Unstructured) bool {
	manager, _, _ := unstructured.NestedString(object.Object, "spec", "managedBy")
	_, queued := object.GetLabels()[sealiftv1alpha1.QueueLabel]
	return queued && manager == sealiftv1alpha1.ManagedBy
}

// Owner gives the Job or JobSet that a wrapper runs for; nil for none.
func Owner(wrapper metav1.Object) *metav1.OwnerReference {
	if owner := metav1.GetControllerOf(wrapper); owner != nil && slices.Contains([]schema.GroupVersionKind{Job, JobSet}, schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind)) {
		return owner
	}
	return nil
}

// Wrap gives the wrapper of the same name. The object's own policy for failures is the only one, unless it asks for retries too.
func Wrap(object *unstructured.Unstructured) (*workloadv1beta2.AppWrapper, error) {
	component := &unstructured.Unstructured{Object: map[string]any{"spec": runtime.DeepCopyJSONValue(object.Object["spec"])}}
	component.SetGroupVersionKind(object.GroupVersionKind())
	component.SetName(object.GetName())
	own := object.GetAnnotations()
	delete(own, corev1.LastAppliedConfigAnnotation)
	component.SetAnnotations(own)
	component.SetLabels(labels.Merge(withoutIdentity(object.GetLabels()), labels.Set{sealiftv1alpha1.PlainLabel: "true"}))
	// The hub's API server has tied it to its own UID. The member's does so again.
	if manual, _, _ := unstructured.NestedBool(object.Object, "spec", "manualSelector"); !manual && object.GroupVersionKind() == Job {
		unstructured.RemoveNestedField(component.Object, "spec", "selector")
		podLabels, _, _ := unstructured.NestedStringMap(object.Object, "spec", "template", "metadata", "labels")
		if err := unstructured.SetNestedStringMap(component.Object, withoutIdentity(podLabels), "spec", "template", "metadata", "labels"); err != nil {
			return nil, err
		}
	}
	raw, err := component.MarshalJSON()
	wrapper := &workloadv1beta2.AppWrapper{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: object.GetNamespace(), Name: object.GetName(), Labels: withoutIdentity(object.GetLabels()), Annotations: map[string]string{workloadv1beta2.RetryLimitAnnotation: "0"},
			Finalizers: []string{sealiftv1alpha1.OutcomeFinalizer}, OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(object, object.GroupVersionKind())},
		},
		Spec: workloadv1beta2.AppWrapperSpec{ManagedBy: new(sealiftv1alpha1.ManagedBy), Components: []workloadv1beta2.AppWrapperComponent{{Template: runtime.RawExtension{Raw: raw}}}},
	}
	wrapper.SetGroupVersionKind(workloadv1beta2.GroupVersion.WithKind(workloadv1beta2.AppWrapperKind))
	wrapper.Spec.Suspend, _, _ = unstructured.NestedBool(object.Object, "spec", "suspend")
	for key, value := range own {
		if isSetting(key) {
			wrapper.Annotations[key] = value
		}
	}
	return wrapper, err
}

// isSetting reports whether an annotation is one that a wrapper takes from its object.
func isSetting(key string) bool {
	return strings.HasPrefix(key, workloadv1beta2.AnnotationPrefix) || strings.HasPrefix(key, sealiftv1alpha1.GroupName+"/")
}

// Follow returns a stored wrapper with the suspension, priority and settings of the one that Wrap gives now. What others
// have added besides stays. So do the marks of its user, which admission lets nobody change and upstream's webhook may have rewritten.
func Follow(stored, wanted *workloadv1beta2.AppWrapper) *workloadv1beta2.AppWrapper {
	next := stored.DeepCopy()
	delete(next.Labels, sealiftv1alpha1.PriorityClassLabel)
	delete(next.Labels, sealiftv1alpha1.KueuePriorityClassLabel)
	maps.DeleteFunc(next.Annotations, func(key, _ string) bool { return isSetting(key) })
	next.Spec.Suspend, next.Labels, next.Annotations = wanted.Spec.Suspend, labels.Merge(next.Labels, wanted.Labels), labels.Merge(next.Annotations, wanted.Annotations)
	restore(next.Labels, stored.Labels, workloadv1beta2.UserLabel, workloadv1beta2.UserIDLabel)
	restore(next.Annotations, stored.Annotations, sealiftv1alpha1.UserAnnotation)
	return next
}

func restore(into, from map[string]string, keys ...string) {
	for _, key := range keys {
		delete(into, key)
		if value, had := from[key]; had {
			into[key] = value
		}
	}
}

func withoutIdentity(own map[string]string) map[string]string {
	kept := labels.Merge(own, nil)
	for _, key := range workload.JobIdentityLabels {
		delete(kept, key)
	}
	delete(kept, sealiftv1alpha1.ArrayLabel)
	return kept
}

// Changed names a field of the spec that differs, and that would not reach a member; empty if there is none.
func Changed(old, object *unstructured.Unstructured) string {
	before, _, _ := unstructured.NestedMap(old.Object, "spec")
	after, _, _ := unstructured.NestedMap(object.Object, "spec")
	for _, name := range sets.List(sets.KeySet(before).Union(sets.KeySet(after)).Delete("suspend", "ttlSecondsAfterFinished")) {
		if !equality.Semantic.DeepEqual(before[name], after[name]) {
			return name
		}
	}
	return ""
}
