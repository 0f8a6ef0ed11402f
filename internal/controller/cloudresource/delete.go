package cloudresource

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	cloudv2beta1 "sealift.dev/sealift/api/cloudresources/v2beta1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/task"
)

// wind has a deleted resource destroyed once nothing uses it, and reports whether nothing more is to be done in the cloud.
func (r *reconciler) wind(ctx context.Context, s *state) (done bool, err error) {
	if !controllerutil.ContainsFinalizer(s.CloudResource, sealiftv1alpha1.CloudResourceFinalizer) || s.Secret.UID == "" {
		return true, nil
	}
	if s.Report.Outputs != nil && !s.Order.Destroy {
		found, err := r.usersOf(ctx, s.CloudResource, s.Applied())
		if err != nil {
			return false, err
		}
		s.users = slices.Concat(found.jobs, found.lasting)
	}
	done = len(s.users) == 0 && (s.Report.Attempt == nil || s.Report.Destroyed || s.Spec.DeletionPolicy == sealiftv1alpha1.DeletionOrphan)
	s.Order.Hold, s.Order.Refresh = done || len(s.users) > 0, s.Annotations[cloudv2beta1.RefreshAnnotation]
	s.Order.Destroy = s.Order.Destroy || !s.Order.Hold
	if s.Order.Destroy && s.Report.Failure != "" {
		if err := r.amend(ctx, s); err != nil {
			return false, err
		}
	}
	// A token that has been replaced since may be what the destroy needs.
	if git, problem, err := r.GitCredential(ctx, s.Order.Plan); problem == nil && err == nil {
		s.Order.Git = git
	}
	if err := r.StoreOrder(ctx, s.Task, kind, s.CloudResource); err != nil {
		return false, err
	}
	// From that write on no apply can begin, but one may have begun just before it.
	latest, err := task.Read(s.Secret)
	if err == nil && done && s.Report.Attempt == nil && latest.Report.Attempt != nil {
		s.Task = latest
		return r.wind(ctx, s)
	}
	return done, err
}

// amend gives a destroy that has failed the values as they are now, such as a new password, or a protection that has been lifted.
func (r *reconciler) amend(ctx context.Context, s *state) error {
	request, _, err := r.Request(ctx, r.Cache, s.CloudResource, s.Task)
	if err != nil {
		return nil //nolint:nilerr // It goes on with those that it has.
	}
	now := &state{CloudResource: s.CloudResource, Task: new(*s.Task)}
	if err = r.resolve(ctx, now, request); err == nil && now.problem == nil && now.Order.Module == s.Order.Module && now.Order.Digest() != s.Order.Digest() {
		s.Order.Inputs, s.Order.Amended = now.Order.Inputs, true
	}
	return err
}

// unlockedSoon is how soon to look again for the end of a run. Leases are not watched.
const unlockedSoon = time.Second

// finalize removes the outputs, then the state, then the task, and last the finalizer. An orphan's state stays, for whoever takes it over.
func (r *reconciler) finalize(ctx context.Context, s *state) (again time.Duration, err error) {
	uid := s.CloudResource.UID
	lock, output := task.Lock(uid), &corev1.Secret{}
	if err := r.Live.Get(ctx, client.ObjectKeyFromObject(lock), lock); client.IgnoreNotFound(err) != nil {
		return 0, err
	}
	if lock.Spec.HolderIdentity != nil && !s.Report.Destroyed {
		s.users = []string{"the runner that holds Lease " + lock.Namespace + "/" + lock.Name}
		return unlockedSoon, r.report(ctx, s)
	}
	if err = r.Live.Get(ctx, client.ObjectKey{Namespace: s.Namespace, Name: s.SecretName()}, output); err == nil && metav1.IsControlledBy(output, s.CloudResource) {
		err = r.Delete(ctx, output)
	}
	roles := []string{task.PlanRole, task.ModuleRole, task.TaskRole}
	if s.Report.Destroyed {
		roles = slices.Insert(roles, 0, task.StateRole)
	}
	for err = client.IgnoreNotFound(err); err == nil && len(roles) > 0; roles = roles[1:] {
		err = client.IgnoreNotFound(r.Live.Delete(ctx, task.Secret(roles[0], uid)))
	}
	if err == nil && lock.UID != "" {
		err = r.Delete(ctx, lock)
	}
	if err != nil {
		return 0, err
	}
	return 0, client.IgnoreNotFound(r.ChangeFinalizer(ctx, s.CloudResource, sealiftv1alpha1.CloudResourceFinalizer, controllerutil.RemoveFinalizer))
}
