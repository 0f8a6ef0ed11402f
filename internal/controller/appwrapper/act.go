package appwrapper

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/propagation"
	"sealift.dev/sealift/internal/templates"
	"sealift.dev/sealift/internal/workload"
)

// begin creates a new job's binding and adds it to the observation, so that a job which has room at once is sent in the same turn.
func (r *reconciler) begin(ctx context.Context, j *job, decision lifecycle.Decision) error {
	if err := r.keepResources(ctx, j, decision); err != nil {
		return err
	}
	b, err := r.createBinding(ctx, j, decision)
	if b == nil {
		return err
	}
	j.binding, j.Binding, j.begun = b, b.Describe(j.Gang), true
	r.observeMember(ctx, j, b.Member())
	return nil
}

// createBinding returns neither a binding nor an error if one is there already, or if its namespace is being deleted, which takes the wrapper next.
func (r *reconciler) createBinding(ctx context.Context, j *job, decision lifecycle.Decision) (*binding.Gang, error) {
	needed, err := r.dependencies(ctx, j, decision.Claim.Room)
	if err != nil {
		return nil, err
	}
	defer r.Rush.Starting(j.Gang.Wrapper.Namespace)()
	b := binding.New(j.Gang.Wrapper)
	if b.Apply(decision, j.Gang, needed, j.Now); decision.Claim.First {
		err = r.placer.Create(ctx, b)
	} else {
		err = r.Client.Create(ctx, b.Encode())
	}
	switch {
	case err == nil:
		return b, nil
	case apierrors.IsAlreadyExists(err) || apierrors.HasStatusCause(err, "NamespaceTerminating"):
		return nil, nil //nolint:nilnil // See above.
	}
	return nil, fmt.Errorf("creating its binding: %w", err)
}

// dependencies resolves those of a job that seeks room, and lets go of those of one that gives it up.
func (r *reconciler) dependencies(ctx context.Context, j *job, room lifecycle.Room) (needed propagation.Resolved, err error) {
	if user := userOf(client.ObjectKeyFromObject(j.Gang.Wrapper)); room == lifecycle.RoomSeek {
		needed, err = r.Templates.Resolve(ctx, user, func(lookup propagation.Lookup) (propagation.Resolved, error) {
			return propagation.ResolveGang(j.Gang, lookup)
		})
		if err == nil {
			needed.Await(j.Gang, r.Resources(ctx, j.Gang.Wrapper.Namespace))
		}
	} else if room != lifecycle.RoomKeep {
		r.Templates.Use(user)
	}
	return needed, err
}

// storeBinding writes the record of an ended attempt and the claim on room, in one write.
func (r *reconciler) storeBinding(ctx context.Context, j *job, decision lifecycle.Decision) error {
	claim := decision.Claim
	if j.begun {
		return nil
	} else if j.binding == nil && claim.Room == lifecycle.RoomSeek {
		_, err := r.createBinding(ctx, j, decision)
		return err
	}
	// A job that is created suspended needs no binding until it is resumed.
	needed, err := r.dependencies(ctx, j, claim.Room)
	if err != nil || j.binding == nil {
		return err
	}
	if claim.Room == lifecycle.RoomDelete {
		if j.binding.DeletionTimestamp != nil {
			return nil
		}
		if err := r.meter.Settle(ctx, j.binding); err != nil {
			return err
		}
		return r.Delete(ctx, j.binding.ResourceBinding)
	}

	next := j.binding.Copy()
	next.Apply(decision, j.Gang, needed, j.Now)
	if equality.Semantic.DeepEqual(next.Encode(), j.binding.ResourceBinding) {
		return nil
	}
	controller.ForgetManagers(next.ResourceBinding)
	if err := r.unanswered.note(updateOf(j.binding), r.Client.Update(ctx, next.ResourceBinding)); err != nil {
		return fmt.Errorf("updating its binding: %w", err)
	}
	return nil
}

// userOf is a job as a user of its dependencies.
func userOf(wrapper client.ObjectKey) templates.User {
	return templates.User{Role: templates.Job, Ref: propagation.Ref{NamespacedName: wrapper}}
}

func (r *reconciler) actOnWork(ctx context.Context, j *job, decision lifecycle.Decision) error {
	switch decision.Work {
	case lifecycle.WorkDeliver:
		if err := r.deliver(ctx, j); err != nil {
			return fmt.Errorf("sending attempt %d to %s: %w", j.binding.Attempt, j.binding.Member(), err)
		}
	case lifecycle.WorkStop:
		return r.Annotate(ctx, j.work, sealiftv1alpha1.StopAnnotation, "true")
	case lifecycle.WorkRemove, lifecycle.WorkAbandon:
		// The user may shorten the grace while the teardown waits.
		err := r.Annotate(ctx, j.work, sealiftv1alpha1.ForceAfterAnnotation, forceAfter(j))
		if err == nil && decision.Work == lifecycle.WorkAbandon {
			err = r.Annotate(ctx, j.work, sealiftv1alpha1.StaleAnnotation, "true")
		}
		if err != nil {
			return err
		}
		return r.Delete(ctx, j.work)
	case lifecycle.WorkKeep:
		// The Work is all that says how to treat the pods if the wrapper goes without its finalizer.
		if j.work != nil {
			return r.Annotate(ctx, j.work, sealiftv1alpha1.ForceAfterAnnotation, forceAfter(j))
		}
	}
	return nil
}

func forceAfter(j *job) string {
	settings := lifecycle.ReadSettings(j.Gang.Wrapper.Annotations)
	if settings.Failover == sealiftv1alpha1.FailoverExclusive {
		return sealiftv1alpha1.ForceNever
	}
	return settings.ForceAfter.String()
}

// deliver creates the attempt's Work, after which its pods may run.
func (r *reconciler) deliver(ctx context.Context, j *job) error {
	defer r.Rush.Starting(j.binding.Namespace)()
	if err := r.confirmPlacement(ctx, j); err != nil {
		return err
	}
	version, err := r.podGroupVersion(ctx, j.binding.Member())
	if err != nil {
		return err
	}
	manifests, err := j.Gang.Render(workload.Delivery{
		Attempt: j.binding.Attempt, Member: j.binding.Member(), Plan: j.binding.Plan, Domain: j.binding.Terms().Domain, PodGroupVersion: version,
		Defaults: r.PodDefaults(ctx, j.binding.Member()), AtHome: r.AtHome(j.binding.Member()),
	})
	if err != nil {
		return err
	}
	work, err := j.binding.Work(manifests)
	if err != nil {
		return err
	}
	metav1.SetMetaDataAnnotation(&work.ObjectMeta, sealiftv1alpha1.ForceAfterAnnotation, forceAfter(j))

	for _, secret := range j.Gang.HubSecrets() {
		secret.OwnerReferences = j.binding.OwnerReferences
		if err := r.Live.Create(ctx, secret); client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("storing Secret %s: %w", secret.Name, err)
		}
	}
	if err := client.IgnoreAlreadyExists(r.Client.Create(ctx, work)); err != nil {
		return r.unanswered.note(creationOfWork(j.binding), err)
	}
	r.unanswered.settle(creationOfWork(j.binding))
	return nil
}

// podGroupVersion asks the link, since the MemberCluster's status follows it only after a moment.
func (r *reconciler) podGroupVersion(ctx context.Context, member string) (string, error) {
	if link := r.Members.State(member).Link; link != nil {
		return link.Catalog().PodGroupVersion, nil
	}
	var cluster sealiftv1alpha1.MemberCluster
	err := r.Client.Get(ctx, client.ObjectKey{Name: member}, &cluster)
	return cluster.Status.PodGroupVersion, err
}
