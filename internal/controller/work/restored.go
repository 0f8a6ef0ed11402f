package work

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/delivery"
	"sealift.dev/sealift/internal/member"
)

// This file keeps records that may be old, from a backup or from a new leader's cache, from deleting or doubling work.

// genuine reports whether a Work may act on its member. A binding outlasts its Works, but for stale ones.
// So a Work that has never been seen beside its binding was restored under a new UID, and speaks for nothing.
func (l *lane) genuine(ctx context.Context, work *workv1alpha1.Work) (bool, error) {
	memo := l.memo(client.ObjectKeyFromObject(work))
	if memo.genuine == work.UID || binding.Stale(work) {
		return true, nil
	}
	owner, err := l.owner(ctx, work)
	if owner != nil {
		memo.genuine = work.UID
	}
	return owner != nil, err
}

// owner is the binding that a Work was made for; nil if the API server has none.
func (l *lane) owner(ctx context.Context, work *workv1alpha1.Work) (*workv1alpha2.ResourceBinding, error) {
	for _, from := range []client.Reader{l.Cache, l.Live} {
		switch b, err := controller.GetBinding(ctx, from, binding.Of(work)); {
		case binding.MadeFor(work, b):
			return b, nil
		case client.IgnoreNotFound(err) != nil:
			return nil, err
		}
	}
	return nil, nil //nolint:nilnil // None is an answer.
}

// drop deletes such a Work from the hub alone.
func (l *lane) drop(ctx context.Context, work *workv1alpha1.Work) error {
	if err := l.release(ctx, work); err != nil {
		return err
	}
	return l.Delete(ctx, work)
}

// current reports whether the API server has this very version of a Work. An earlier leader may have run it to its end since.
// Nor is a Work current whose binding is being deleted: that may have looked for it a moment too soon, and given its room back.
// Nor is one whose attempt has ended, unless it is to be stopped: the next may start without waiting for it.
func (l *lane) current(ctx context.Context, work *workv1alpha1.Work) (bool, error) {
	owner, err := l.owner(ctx, work)
	if owner == nil || owner.GetDeletionTimestamp() != nil {
		return false, err
	}
	if binding.ForGang(work) && work.Annotations[sealiftv1alpha1.StopAnnotation] != "true" {
		if gang, err := binding.Read(owner); err != nil || gang.HasEnded(binding.AttemptOf(work)) {
			return false, err
		}
	}
	// A version from after the takeover shows all that earlier leaders did, and before its first delivery this one has done nothing.
	memo := l.memo(client.ObjectKeyFromObject(work))
	order, err := resourceversion.CompareResourceVersion(work.ResourceVersion, l.takeover)
	first := !memo.asked
	if memo.asked = true; first && err == nil && order > 0 {
		return true, nil
	}
	live := &metav1.PartialObjectMetadata{}
	live.SetGroupVersionKind(workv1alpha1.GroupVersion.WithKind("Work"))
	err = l.Live.Get(ctx, client.ObjectKeyFromObject(work), live)
	return err == nil && live.ResourceVersion == work.ResourceVersion, client.IgnoreNotFound(err)
}

// versionOfWorks is the API server's, now; empty if it does not say, which costs only live reads.
func versionOfWorks(ctx context.Context, live client.Reader) string {
	works := &metav1.PartialObjectMetadataList{}
	works.SetGroupVersionKind(workv1alpha1.GroupVersion.WithKind("WorkList"))
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if live.List(ctx, works, client.Limit(1)) != nil {
		return ""
	}
	return works.ResourceVersion
}

// twins lists the strays that were made for a binding with the name of a Work's, and says whether more may yet be found.
// Unless there can be none, the Work is looked at again when that changes.
func (l *lane) twins(work *workv1alpha1.Work) (twins []member.Stray, known bool) {
	look := func() bool {
		known = l.Members.Strays.Known()
		twins = slices.DeleteFunc(l.Members.Strays.Of(binding.Of(work)), func(stray member.Stray) bool { return stray.Member == l.member && stray.Work == work.Name })
		return !known || len(twins) > 0
	}
	if look() {
		l.wait(work)
		look()
	}
	return twins, known
}

// doubling says why creating a Work's objects could run something twice; nil if it could not.
func doubling(twins []member.Stray, known bool) *delivery.Awaited {
	switch {
	case len(twins) > 0:
		return &delivery.Awaited{Message: fmt.Sprintf("member %s has %s, which the hub has no record of", twins[0].Member, twins[0]), Refused: true}
	case !known:
		return &delivery.Awaited{Message: "the hub is still reading what its members have"}
	}
	return nil
}

// supersede ends an attempt, at no cost to its job, if a member has a later one. It reports whether
// the result may be stored: an object that has gone fails the job, so that waits until all members have been read.
func supersede(work *workv1alpha1.Work, objects []sealiftv1alpha1.ObjectReport, twins []member.Stray, known bool) bool {
	if slices.ContainsFunc(objects, func(o sealiftv1alpha1.ObjectReport) bool { return o.Disruption != nil }) {
		return true
	}
	for _, twin := range twins {
		if string(twin.JobID) == work.Labels[sealiftv1alpha1.JobIDLabel] && twin.Attempt > binding.AttemptOf(work) {
			objects[0].Disruption = &sealiftv1alpha1.Fault{
				Reason: sealiftv1alpha1.ReasonSuperseded, Seen: metav1.NewTime(time.Now().Truncate(time.Second)),
				Message: fmt.Sprintf("member %s has attempt %d, which began after the hub's backup", twin.Member, twin.Attempt),
			}
			return true
		}
	}
	return known || !slices.ContainsFunc(objects, func(o sealiftv1alpha1.ObjectReport) bool { return o.State == sealiftv1alpha1.ObjectMissing })
}
