package cloudresource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	cloudv2beta1 "sealift.dev/sealift/api/cloudresources/v2beta1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/module"
	"sealift.dev/sealift/internal/plans"
	"sealift.dev/sealift/internal/propagation"
	"sealift.dev/sealift/internal/task"
)

// order writes what the resource asks for. With a problem, it holds the last order instead, which voids any approval.
func (r *reconciler) order(ctx context.Context, s *state) error {
	if err := r.ChangeFinalizer(ctx, s.CloudResource, sealiftv1alpha1.CloudResourceFinalizer, controllerutil.AddFinalizer); err != nil {
		return err
	}
	request, current, err := r.Request(ctx, r.Cache, s.CloudResource, s.Task)
	_, waits := errors.AsType[plans.WaitError](err)
	if _, refused := errors.AsType[*field.Error](err); err != nil && !waits && !refused {
		return err
	}
	s.current, s.problem, s.Order.Pinned = current, err, s.Pinned()
	watched := []propagation.Ref{propagation.SecretRef(s.Namespace, s.SecretName())}
	if s.problem == nil {
		for _, input := range request.Plan.InputsFrom {
			if ref, err := plans.SourceOf(input, s.Namespace); err == nil {
				s.inputs = append(s.inputs, ref)
			}
		}
		watched = slices.Concat(watched, s.inputs, controller.GitSecret(request.Plan))
	}
	// The watches start before the reads, so that no change falls between them.
	if r.Templates.Use(userOf(client.ObjectKeyFromObject(s.CloudResource)), watched...); s.problem == nil {
		if err := r.resolve(ctx, s, request); err != nil {
			return err
		}
	}
	if s.Order.Hold = s.problem != nil; s.Order.Plan == nil {
		return nil
	}
	if err := r.guard(ctx, s); err != nil {
		return err
	}
	return r.StoreOrder(ctx, s.Task, kind, s.CloudResource)
}

// resolve leaves the order as it is if it finds a problem.
func (r *reconciler) resolve(ctx context.Context, s *state, request plans.Request) (err error) {
	template := request.Plan.Template
	if err := r.sources.Check(template.Source); err != nil {
		s.problem = fmt.Errorf("the source of plan %s %w", s.Spec.Plan, err)
		return nil
	}
	resolved, problem := request.Resolve(func(ref propagation.Ref) (object *unstructured.Unstructured, _ error) {
		object = &unstructured.Unstructured{}
		object.SetGroupVersionKind(ref.GroupVersionKind)
		if readErr := r.Live.Get(ctx, ref.NamespacedName, object); readErr != nil {
			object, err = nil, client.IgnoreNotFound(readErr)
		}
		return object, err
	})
	git, gitProblem, gitErr := r.GitCredential(ctx, request.Plan)
	if s.problem, err = cmp.Or(problem, gitProblem), errors.Join(err, gitErr); s.problem != nil || err != nil {
		return err
	}
	s.Order = task.Order{
		Generation: s.Generation, Plan: request.Plan, Pinned: s.Order.Pinned, Git: git, Workspace: request.Workspace(),
		Inputs: task.Inputs{Module: module.Ref{Source: template.Source, Revision: template.Revision}, Values: resolved.Values, Secrets: resolved.Secrets},
		Manual: s.Spec.Approval == sealiftv1alpha1.ApprovalManual, Repair: s.Spec.DriftPolicy == sealiftv1alpha1.DriftRepair,
		Approved: s.Annotations[sealiftv1alpha1.ApprovedAnnotation], Refresh: s.Annotations[cloudv2beta1.RefreshAnnotation],
	}
	s.Order.Pinned = s.Pinned()
	return nil
}

// guard keeps anything from being made whose outputs could not be stored, and from being destroyed under a job.
func (r *reconciler) guard(ctx context.Context, s *state) error {
	if s.Report.Attempt == nil {
		var taken corev1.Secret
		err := r.Live.Get(ctx, client.ObjectKey{Namespace: s.Namespace, Name: s.SecretName()}, &taken)
		if s.inTheWay = err == nil && !metav1.IsControlledBy(&taken, s.CloudResource); s.inTheWay {
			s.Order.Hold = true
		}
		return client.IgnoreNotFound(err)
	}
	if proposal := s.Proposal(); proposal == nil || !approvedToDestroy(s.CloudResource, &proposal.Proposal) {
		return nil
	}
	found, err := r.usersOf(ctx, s.CloudResource, false)
	// A service never ends, and takes up the new outputs.
	if s.users = found.jobs; len(s.users) > 0 {
		s.Order.Approved = ""
	}
	return err
}

func approvedToDestroy(resource *sealiftv1alpha1.CloudResource, proposal *sealiftv1alpha1.Proposal) bool {
	return proposal != nil && proposal.Digest == resource.Annotations[sealiftv1alpha1.ApprovedAnnotation] &&
		slices.ContainsFunc(proposal.Changes, func(change sealiftv1alpha1.ResourceChange) bool {
			return change.Action == "delete" || change.Action == "replace"
		})
}
