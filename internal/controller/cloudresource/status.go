package cloudresource

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cloudv2beta1 "sealift.dev/sealift/api/cloudresources/v2beta1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/propagation"
	"sealift.dev/sealift/internal/task"
)

func (s *state) standing() task.Standing {
	standing := s.Standing(s.CloudResource, s.problem)
	switch names := inBrief(s.users); {
	case s.inTheWay:
		return task.Standing{Status: cloudv2beta1.StatusError, Message: "Secret " + s.SecretName() + " is someone else's, so its outputs cannot go there"}
	case s.refusal != nil:
		return task.Standing{Status: cloudv2beta1.StatusError, Message: "its outputs cannot be stored: " + s.refusal.Error()}
	case names == "":
	case s.DeletionTimestamp == nil:
		standing.Message = "its changes are approved, and wait, since they destroy what " + names + " may be using"
	default:
		standing = task.Standing{Status: cloudv2beta1.StatusDeleting, Message: "it is to be deleted once nothing uses it; " + names + " still may"}
		// The jobs that have waited for it may still start, if it works.
		if s.Applied() {
			standing.Status = cloudv2beta1.StatusWarning
		}
	}
	return standing
}

func (r *reconciler) report(ctx context.Context, s *state) error {
	before, status, standing := s.Status.DeepCopy(), &s.Status, s.standing()
	news := status.Set(s.CloudResource, standing.Status, standing.Message, standing.Detail, time.Now())
	outputs := s.Outputs()
	status.Outputs, status.OutputNames, status.Proposal, status.OwnedResources = outputs.Shown, outputs.Names, nil, nil
	status.Revision, status.Commit, status.CloudResourcesCreated = s.Order.Module.Revision, s.Report.Module.Commit, s.Report.Attempt != nil
	if proposal := s.Proposal(); proposal != nil {
		status.Proposal = &proposal.Proposal
	}
	if status.Flag(sealiftv1alpha1.Drifted, status.Proposal != nil && s.Applied(), standing.Message); s.Report.Outputs != nil && !s.inTheWay {
		status.OwnedResources = []cloudv2beta1.Ownership{{Version: "v1", Kind: propagation.Secret.Kind, Namespace: s.Namespace, Name: s.SecretName()}}
	}
	if s.DeletionTimestamp == nil {
		if status.AvailableRevision, status.Inputs = "", nil; s.current != nil && status.Revision != "" && s.current.Template.Revision != status.Revision {
			status.AvailableRevision = s.current.Template.Revision
		}
		for _, ref := range s.inputs {
			status.Inputs = append(status.Inputs, cloudv2beta1.Ownership{Group: ref.Group, Version: ref.Version, Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name})
		}
	}
	if equality.Semantic.DeepEqual(before, status) {
		return nil
	}
	if err := r.Live.Status().Update(ctx, s.CloudResource); err != nil {
		return client.IgnoreNotFound(err)
	}
	if sort := corev1.EventTypeWarning; news && before.Status != status.Status && !status.Status.Passing() {
		if status.Status == cloudv2beta1.StatusSuccess {
			sort = corev1.EventTypeNormal
		}
		r.events.Eventf(s.CloudResource, nil, sort, string(status.Status), "Reconcile", "%s", controller.Note(status.Message))
	}
	return nil
}
