package array

import (
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
)

// Placeholder stands for the index in an array's components.
const Placeholder = "$(" + sealiftv1alpha1.EnvArrayIndex + ")"

// Annotations on an index's wrapper: the round that it belongs to, and that its array, and no person, has suspended it.
const (
	RoundAnnotation = "array.sealift.dev/round"
	HeldAnnotation  = "array.sealift.dev/held"
)

// placeholders also matches $$, after which a kubelet would expand nothing either.
var placeholders = regexp.MustCompile(`\$\$|` + regexp.QuoteMeta(Placeholder))

// Template gives the job that an array repeats, with its placeholders still in it.
func Template(a *sealiftv1alpha1.JobArray) *workloadv1beta2.AppWrapper {
	own := a.DeepCopy()
	wrapper := &workloadv1beta2.AppWrapper{
		ObjectMeta: metav1.ObjectMeta{Namespace: a.Namespace, Name: a.Name, Labels: own.Labels, Annotations: own.Annotations},
		Spec:       workloadv1beta2.AppWrapperSpec{Components: own.Spec.Components, ManagedBy: new(sealiftv1alpha1.ManagedBy)},
	}
	wrapper.SetGroupVersionKind(workloadv1beta2.GroupVersion.WithKind(workloadv1beta2.AppWrapperKind))
	delete(wrapper.Annotations, corev1.LastAppliedConfigAnnotation)
	return wrapper
}

// Job gives the wrapper of one index.
func Job(a *sealiftv1alpha1.JobArray, index int) *workloadv1beta2.AppWrapper {
	wrapper, number := Template(a), strconv.Itoa(index)
	wrapper.Name, wrapper.Finalizers = a.Name+"-"+number, []string{sealiftv1alpha1.OutcomeFinalizer}
	wrapper.Labels = labels.Merge(wrapper.Labels, labels.Set{sealiftv1alpha1.ArrayLabel: a.Name, sealiftv1alpha1.ArrayIndexLabel: number})
	wrapper.Annotations = labels.Merge(wrapper.Annotations, labels.Set{RoundAnnotation: strconv.Itoa(int(a.Spec.Rerun.Round))})
	wrapper.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(a, sealiftv1alpha1.GroupVersion.WithKind("JobArray"))}
	delete(wrapper.Annotations, sealiftv1alpha1.AfterAnnotation)
	for i, component := range wrapper.Spec.Components {
		wrapper.Spec.Components[i].Template.Raw = placeholders.ReplaceAllFunc(component.Template.Raw, func(match []byte) []byte {
			if string(match) == Placeholder {
				return []byte(number)
			}
			return match
		})
	}
	return wrapper
}

// Check reports what is wrong with an array, but for its job. It also gives the last index.
func Check(a *sealiftv1alpha1.JobArray) (last int, errs field.ErrorList) {
	indexes, err := Parse(a.Spec.Indexes)
	if err == nil && len(indexes) == 0 {
		err = errors.New("must have an index, as 0-99 has")
	}
	if err != nil {
		return 0, field.ErrorList{field.Invalid(field.NewPath("spec", "indexes"), field.OmitValueType{}, err.Error())}
	}
	for i, component := range a.Spec.Components {
		var head metav1.PartialObjectMetadata
		if json.Unmarshal(component.Template.Raw, &head) == nil && head.Name != "" && !strings.Contains(head.Name, Placeholder) {
			errs = append(errs, field.Invalid(field.NewPath("spec", "components").Index(i).Child("template", "metadata", "name"), head.Name, "must hold "+Placeholder+", so that each index has its own"))
		}
	}
	return indexes[len(indexes)-1], errs
}
