package cloudresource

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cloudv2beta1 "sealift.dev/sealift/api/cloudresources/v2beta1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/propagation"
	"sealift.dev/sealift/internal/workload"
)

// users are all that may be using a resource, each in words.
type users struct {
	// jobs end in time. lasting are the propagated workloads and the other resources, which need not.
	jobs, lasting []string
}

// usersOf is worked out from live objects, so that nothing goes stale and nothing new is missed. Jobs that hold no room count only if asked for.
func (r *reconciler) usersOf(ctx context.Context, resource *sealiftv1alpha1.CloudResource, waitersToo bool) (users, error) {
	var wrappers workloadv1beta2.AppWrapperList
	var bindings workv1alpha2.ResourceBindingList
	var others sealiftv1alpha1.CloudResourceList
	here := client.InNamespace(resource.Namespace)
	if err := errors.Join(r.Live.List(ctx, &wrappers, here), r.Live.List(ctx, &bindings, here), r.Live.List(ctx, &others)); err != nil {
		return users{}, err
	}
	return usersAmong(wrappers.Items, bindings.Items, others.Items, resource, waitersToo), nil
}

func usersAmong(wrappers []workloadv1beta2.AppWrapper, bindings []workv1alpha2.ResourceBinding, others []sealiftv1alpha1.CloudResource, resource *sealiftv1alpha1.CloudResource, waitersToo bool) (found users) {
	for i := range wrappers {
		if gang, _ := workload.Parse(&wrappers[i]); (waitersToo || meta.IsStatusConditionTrue(gang.Wrapper.Status.Conditions, string(workloadv1beta2.QuotaReserved))) &&
			!gang.Wrapper.Status.Phase.Final() && gang.Wrapper.DeletionTimestamp == nil && propagation.Uses(gang, resource) {
			found.jobs = append(found.jobs, "job "+gang.Wrapper.Name)
		}
	}
	secret := propagation.SecretRef(resource.Namespace, resource.SecretName())
	for i := range bindings {
		// A job that has ended keeps its room for as long as its pods may run.
		switch b := &bindings[i]; {
		case !slices.Contains(binding.DependenciesOf(b), secret):
		case !binding.IsGang(b):
			found.lasting = append(found.lasting, b.Spec.Resource.Kind+" "+b.Spec.Resource.Name)
		case b.Annotations[sealiftv1alpha1.PlanAnnotation] != "":
			found.jobs = append(found.jobs, "job "+b.Spec.Resource.Name)
		}
	}
	for _, other := range others {
		if other.UID != resource.UID && other.Status.CloudResourcesCreated && slices.ContainsFunc(other.Status.Inputs, func(from cloudv2beta1.Ownership) bool {
			return from.Namespace == resource.Namespace && ((from.Kind == kind && from.Name == resource.Name) || (from.Kind == secret.Kind && from.Name == secret.Name))
		}) {
			found.lasting = append(found.lasting, kind+" "+other.Namespace+"/"+other.Name)
		}
	}
	return found
}

// inBrief names the first few users, each once, and counts the rest. It is for a status: nothing is decided from it.
func inBrief(names []string) string {
	const named = 5
	if names = sets.List(sets.New(names...)); len(names) > named {
		names = append(names[:named], fmt.Sprintf("and %d more", len(names)-named))
	}
	return strings.Join(names, ", ")
}
