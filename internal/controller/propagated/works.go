package propagated

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/podsecurity"
	"sealift.dev/sealift/internal/propagation"
)

// hold says why no member may be sent the template as it is now; empty if they may. What they have stays.
func (r *reconciler) hold(ctx context.Context, s *state) (string, error) {
	if s.template == nil {
		return "the hub has no " + binding.Template(s.ResourceBinding).String(), nil
	}
	if why := propagation.Stays(s.template); why != "" {
		return why, nil
	}
	if s.Namespace != "" {
		var namespace corev1.Namespace
		if err := r.Cache.Get(ctx, client.ObjectKey{Name: s.Namespace}, &namespace); err != nil {
			return "", err
		}
		if why := podsecurity.Refusal(&namespace, s.template); why != "" {
			return why, nil
		}
	}
	if s.OursToPlace() && s.Schedule != nil && !equality.Semantic.DeepEqual(s.Schedule.Request, s.Request()) {
		return "its pods' new requests have not been granted", nil
	}
	for _, task := range s.Spec.GracefulEvictionTasks {
		if binding.Directly(task) && r.remains(ctx, s, task.FromCluster) {
			return "its purgeMode is Directly, and its old copy on " + task.FromCluster + " has not gone", nil
		}
	}
	return "", nil
}

// remains reports whether a member may still be running a copy.
func (r *reconciler) remains(ctx context.Context, s *state, member string) bool {
	return s.works[member] != nil && !r.Health(ctx, member).Fenced
}

// leavesDirectly reports whether a member's copy must go before any new one is made.
func (s *state) leavesDirectly(member string) bool {
	return slices.ContainsFunc(s.Spec.GracefulEvictionTasks, func(task workv1alpha2.GracefulEvictionTask) bool {
		return task.FromCluster == member && binding.Directly(task)
	})
}

func (r *reconciler) syncWorks(ctx context.Context, s *state) error {
	if !s.Enrolled() {
		return nil
	}
	var errs []error
	targets := s.Targets()
	for member, work := range s.works {
		if s.current(member) == nil || s.leavesDirectly(member) || (!slices.Contains(targets, member) && !s.Keeps(member)) {
			errs = append(errs, r.retire(ctx, s, work))
		}
	}
	for _, member := range targets {
		switch {
		case s.works[member] == nil && s.Ending(member) != sealiftv1alpha1.ObjectActive:
		case r.Health(ctx, member).Removed:
			s.refusals[member] = "there is no member " + member
		case s.held == "" && (s.works[member] == nil || s.current(member) != nil):
			errs = append(errs, r.send(ctx, s, member))
		}
	}
	return errors.Join(errs...)
}

// send creates or updates one member's Work.
func (r *reconciler) send(ctx context.Context, s *state, member string) error {
	wanted, err := s.Work(s.template, member, r.ID, r.PodDefaults(ctx, member))
	switch work := s.works[member]; {
	case err != nil:
	case work == nil:
		if err = r.Client.Create(ctx, wanted); err == nil {
			s.works[member] = wanted
		}
	case binding.Ended(work) || same(work, wanted):
		return nil
	default:
		work.Spec, work.Labels, work.Annotations = wanted.Spec, labels.Merge(work.Labels, wanted.Labels), labels.Merge(work.Annotations, wanted.Annotations)
		err = r.Client.Update(ctx, work)
	}
	switch {
	case err == nil:
		r.sent.Store(client.ObjectKeyFromObject(s), time.Now())
	case apierrors.IsConflict(err):
	case apierrors.IsAlreadyExists(err):
		s.refusals[member], s.blocked, err = "another binding of the same object has its Work, "+wanted.Name, true, nil
	case apierrors.IsRequestEntityTooLargeError(err):
		s.refusals[member], err = "it is too large for a Work", nil
	default:
		// NotFound must be tried again too: a new member's namespace is made a moment after it joins.
		err = fmt.Errorf("writing its Work for %s: %v", member, err) //nolint:errorlint // See above.
	}
	return err
}

func same(work, wanted *workv1alpha1.Work) bool {
	a, b := work.Spec, wanted.Spec
	return ptr.Equal(a.SuspendDispatching, b.SuspendDispatching) && ptr.Equal(a.PreserveResourcesOnDeletion, b.PreserveResourcesOnDeletion) &&
		slices.EqualFunc(a.Workload.Manifests, b.Workload.Manifests, func(a, b workv1alpha1.Manifest) bool {
			var first, second unstructured.Unstructured
			return bytes.Equal(a.Raw, b.Raw) || (first.UnmarshalJSON(a.Raw) == nil && second.UnmarshalJSON(b.Raw) == nil && equality.Semantic.DeepEqual(first, second))
		})
}

// retire deletes a Work, after it has been told how its copy must go.
func (r *reconciler) retire(ctx context.Context, s *state, work *workv1alpha1.Work) error {
	name := binding.MemberOf(work)
	if s.Propagated == nil || s.current(name) == nil {
		return r.Delete(ctx, work)
	}
	before := work.DeepCopy()
	if s.leavesDirectly(name) {
		metav1.SetMetaDataAnnotation(&work.ObjectMeta, sealiftv1alpha1.StopAnnotation, "true")
	}
	// A Work that was held, or had ended, may be behind its binding. A claim's data goes only with the hub's own claim.
	preserve := ptr.Deref(s.Spec.PreserveResourcesOnDeletion, false)
	if !preserve && s.Kind() == propagation.VolumeClaim && s.Keeps("") {
		claim, err := r.Templates.Live(ctx)(binding.Template(s.ResourceBinding))
		if err != nil {
			return err
		}
		preserve = claim != nil && claim.GetDeletionTimestamp() == nil && claim.GetUID() == s.Spec.Resource.UID
	}
	if preserve != ptr.Deref(work.Spec.PreserveResourcesOnDeletion, false) {
		work.Spec.PreserveResourcesOnDeletion = &preserve
	}
	if !equality.Semantic.DeepEqual(before, work) {
		if err := r.Client.Patch(ctx, work, client.MergeFrom(before)); err != nil {
			return err
		}
	}
	return r.Delete(ctx, work)
}
