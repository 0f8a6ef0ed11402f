package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/plainjob"
)

func (a *app) delete() *cobra.Command {
	var which selection
	var files []string
	var wait bool
	var timeout time.Duration
	command := &cobra.Command{
		Use:   "delete NAME... | -f FILE | -l SELECTOR | --all",
		Short: "Delete jobs, and all that they made on members",
		RunE: a.withHub(func(ctx context.Context, h *hub, names []string) error {
			jobs, err := a.toDelete(ctx, h, &which, names, files)
			if err != nil {
				return err
			}
			ctx, cancel := within(ctx, timeout)
			defer cancel()
			if err := a.deleteAll(ctx, h, jobs, wait); err != nil {
				return err
			}
			for _, job := range jobs.objects() {
				say(a.Out, "%s deleted", client.ObjectKeyFromObject(job))
			}
			return nil
		}),
		ValidArgsFunction: a.completeJobs,
	}
	which.add(command, true)
	addFileFlag(command, &files)
	addTimeoutFlag(command, &timeout)
	command.Flags().BoolVar(&which.optional, "ignore-not-found", false, "take a job that does not exist as deleted")
	command.Flags().BoolVar(&wait, "wait", true, "wait until the jobs' pods have gone")
	return command
}

func (a *app) toDelete(ctx context.Context, h *hub, which *selection, names, files []string) (selected, error) {
	if len(files) == 0 {
		return which.some(ctx, h, names)
	}
	if len(names) > 0 || which.labels != "" || which.all {
		return selected{}, errors.New("give -f, or names, -l or --all, but not both")
	}
	named, err := a.readJobs(files, h, false)
	if err != nil {
		return selected{}, err
	}
	var keys []client.ObjectKey
	for _, job := range named {
		if job.Name == "" {
			return selected{}, job.source.Errorf("metadata.name", "is missing, so this file names no one job; delete it by the name that \"sealift list\" shows")
		}
		keys = append(keys, client.ObjectKeyFromObject(job))
	}
	return which.get(ctx, h, keys)
}

func (a *app) deleteAll(ctx context.Context, h *hub, found selected, wait bool) error {
	for _, object := range found.objects() {
		if err := h.remove(ctx, object); err != nil {
			return err
		}
	}
	jobs := found.jobs
	for _, sweep := range found.arrays {
		indexes, err := h.indexes(ctx, sweep)
		if jobs = append(jobs, indexes...); err != nil {
			return err
		}
	}
	if !wait {
		return nil
	}
	defer time.AfterFunc(2*time.Second, func() { a.tell("Waiting for the pods to stop...") }).Stop()
	err := h.follow(ctx, jobs, func(_ *workloadv1beta2.AppWrapper, gone bool) bool { return gone })
	if errors.Is(err, errTimeout) {
		return errors.New(`timed out; the deletion goes on, and "sealift why" says what it waits for`)
	}
	return err
}

// remove deletes a job or an array, and first the plain Job that would make it again.
func (h *hub) remove(ctx context.Context, object client.Object) error {
	for _, target := range slices.Compact([]client.Object{ownerOrSelf(object), object}) {
		err := h.Delete(ctx, target, client.Preconditions{UID: new(target.GetUID())}, client.PropagationPolicy(metav1.DeletePropagationBackground))
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// ownerOrSelf gives the plain Job or JobSet that a wrapper runs for, if there is one.
func ownerOrSelf(object client.Object) client.Object {
	owner := plainjob.Owner(object)
	if owner == nil {
		return object
	}
	return &metav1.PartialObjectMetadata{
		TypeMeta: metav1.TypeMeta{APIVersion: owner.APIVersion, Kind: owner.Kind}, ObjectMeta: metav1.ObjectMeta{Namespace: object.GetNamespace(), Name: owner.Name, UID: owner.UID},
	}
}
