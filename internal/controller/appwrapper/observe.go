package appwrapper

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/workload"
)

// job is an observation and the objects that it was made from.
type job struct {
	lifecycle.Observation

	binding *binding.Gang
	work    *workv1alpha1.Work
	// begun says that the binding is the reply to its creation, and so as good as a live read.
	begun bool
	// orphan is the binding of an earlier wrapper of this name. If it is set, nothing else is.
	orphan *workv1alpha2.ResourceBinding
}

// observe returns nil where there is nothing to decide.
func (r *reconciler) observe(ctx context.Context, key client.ObjectKey) (*job, error) {
	wrapper := &workloadv1beta2.AppWrapper{}
	if err := r.Client.Get(ctx, key, wrapper); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	if wrapper.UID == "" {
		r.Templates.Use(userOf(key))
		r.Rush.Forget(key)
	}
	// The absence of a running job's binding or Work ends its attempt, so the cache's word is not enough.
	running := wrapper.Status.Phase == workloadv1beta2.AppWrapperResuming || wrapper.Status.Phase == workloadv1beta2.AppWrapperRunning
	stored := &workv1alpha2.ResourceBinding{}
	found, err := r.get(ctx, binding.Key(key), stored, running)
	switch {
	case err != nil:
		return nil, err
	case found && stored.Spec.Resource.UID != wrapper.UID:
		return &job{orphan: stored}, nil
	case wrapper.UID == "" || !r.Manages(wrapper):
		return nil, nil //nolint:nilnil // See above.
	}

	gang, invalid := workload.Parse(wrapper)
	j := &job{Observation: lifecycle.Observation{
		Now: time.Now(), Gang: gang, Invalid: invalid.ToAggregate(), LeadingSince: *r.leading.Load(), KeepFinished: r.keepFinished,
	}}
	if found {
		if j.binding, err = binding.Read(stored); err != nil {
			return nil, err
		}
		j.Binding = j.binding.Describe(gang)
	} else if !running && !wrapper.Status.Phase.Final() {
		if j.After, err = r.After(ctx, wrapper); err != nil {
			return nil, err
		}
	}
	member := ""
	if j.binding != nil {
		member = j.binding.Member()
	}
	if j.work, err = r.findWork(ctx, wrapper, j.binding, running); j.work != nil {
		member = binding.MemberOf(j.work)
		j.Work = &lifecycle.Work{Attempt: binding.AttemptOf(j.work), Created: j.work.CreationTimestamp.Time, Deleting: j.work.DeletionTimestamp != nil}
	}
	r.observeMember(ctx, j, member)
	return j, err
}

func (r *reconciler) observeMember(ctx context.Context, j *job, member string) {
	if member != "" {
		j.Member = r.Health(ctx, member)
	}
	if link := r.Members.State(member).Link; link != nil {
		if j.InTouchSince = j.LeadingSince; link.Since.After(j.InTouchSince) {
			j.InTouchSince = link.Since
		}
	}
}

// get reads from the cache and, if it must be sure, asks the API server before it reports that an object is absent.
func (r *reconciler) get(ctx context.Context, key client.ObjectKey, into client.Object, sure bool) (bool, error) {
	err := r.Client.Get(ctx, key, into)
	if apierrors.IsNotFound(err) && sure {
		err = r.Live.Get(ctx, key, into)
	}
	return err == nil, client.IgnoreNotFound(err)
}

func (r *reconciler) findWork(ctx context.Context, wrapper *workloadv1beta2.AppWrapper, b *binding.Gang, sure bool) (*workv1alpha1.Work, error) {
	if b != nil && b.Member() != "" {
		work := &workv1alpha1.Work{}
		if found, err := r.get(ctx, b.WorkKey(), work, sure); err != nil {
			return nil, err
		} else if found && !binding.Stale(work) {
			return work, nil
		}
	}
	works, err := r.WorksOf(ctx, binding.Key(client.ObjectKeyFromObject(wrapper)))
	for i := range works {
		if works[i].Labels[sealiftv1alpha1.JobIDLabel] == string(wrapper.UID) {
			return &works[i], nil
		}
	}
	return nil, err
}
