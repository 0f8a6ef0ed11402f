package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/plainjob"
)

func (a *app) rerun() *cobra.Command {
	var watch watchFlags
	var failedOnly bool
	command := &cobra.Command{
		Use:   "rerun NAME",
		Short: "Replace a job that has ended with a new one of the same name and spec",
		Long: "Replace a job that has ended with a new one of the same name and spec.\n\n" +
			"The new job has its own SEALIFT_JOB_ID and all its retries. The old one's logs and attempts go.\nOf an array, it runs the indexes again.",
		Args: takes(1, 1),
		RunE: a.withHub(func(ctx context.Context, h *hub, args []string) error {
			if sweep := h.array(ctx, h.key(args[0])); sweep != nil {
				if err := h.rerunArray(ctx, sweep, failedOnly); err != nil {
					return err
				}
				if say(a.Out, "%s submitted", h.key(args[0])); !watch.on {
					return nil
				}
				ctx, cancel := within(ctx, watch.timeout)
				defer cancel()
				return a.awaitArray(ctx, h, sweep, a.ErrOut)
			}
			job, err := a.replace(ctx, h, h.key(args[0]), failedOnly)
			if err != nil {
				return err
			}
			if say(a.Out, "%s/%s submitted", job.Namespace, job.Name); watch.on {
				return a.awaitAll(ctx, h, []*workloadv1beta2.AppWrapper{job}, watch.timeout, true)
			}
			return nil
		}),
		ValidArgsFunction: a.completeJobs,
	}
	watch.add(command)
	command.Flags().BoolVar(&failedOnly, "failed", false, "of an array, run only the indexes that have failed")
	return command
}

// replace deletes the old job only once the hub would take the new one, and its spec is safe in a file.
func (a *app) replace(ctx context.Context, h *hub, key client.ObjectKey, failedOnly bool) (*workloadv1beta2.AppWrapper, error) {
	old := &workloadv1beta2.AppWrapper{}
	if err := h.Get(ctx, key, old); err != nil {
		return nil, missing(key, err)
	}
	if !old.Status.Phase.Final() {
		return nil, fmt.Errorf(`%s has not ended; "sealift suspend %s" and "sealift resume %[2]s" restart it`, key, key.Name)
	}
	switch owner := plainjob.Owner(old); {
	case owner != nil:
		return nil, fmt.Errorf("%s is a plain %s, whose status is final; delete it, and create it again", key, owner.Kind)
	case old.Labels[sealiftv1alpha1.ArrayLabel] != "":
		return nil, fmt.Errorf(`%s is an index of an array; "sealift rerun --failed %s" runs again all that have failed`, key, old.Labels[sealiftv1alpha1.ArrayLabel])
	case failedOnly && old.Status.Phase != workloadv1beta2.AppWrapperFailed:
		return nil, fmt.Errorf("%s has not failed", key)
	}
	job := fresh(old.DeepCopy())
	job.Spec.Suspend = false
	job.SetGroupVersionKind(wrapperKind)
	// Admission comes before the check that the name is free.
	if err := h.Create(ctx, job.DeepCopy(), client.DryRunAll); client.IgnoreAlreadyExists(err) != nil {
		return nil, err
	}
	manifest, err := yaml.Marshal(job)
	if err != nil {
		return nil, err
	}
	backup, err := os.CreateTemp("", "sealift-"+key.Name+"-*.yaml")
	if err != nil {
		return nil, err
	}
	_, err = backup.Write(manifest)
	if err = errors.Join(err, backup.Close()); err != nil {
		return nil, err
	}
	if err = a.deleteAll(ctx, h, selected{jobs: []*workloadv1beta2.AppWrapper{old}}, true); err == nil {
		err = h.create(ctx, job)
	}
	if err != nil {
		return nil, fmt.Errorf("%s; the job's manifest is in %s", explain(err), backup.Name())
	}
	return job, os.Remove(backup.Name())
}

// rerunArray keeps the array, and so the record of the indexes that are not to run again.
func (h *hub) rerunArray(ctx context.Context, sweep *sealiftv1alpha1.JobArray, failedOnly bool) error {
	switch key := client.ObjectKeyFromObject(sweep); {
	case failedOnly && sweep.Status.Failed == 0:
		return fmt.Errorf("no index of %s has failed", key)
	case !failedOnly && !sweep.Phase().Final():
		return fmt.Errorf(`%s has not ended; "sealift rerun --failed %s" runs again those that have failed so far`, key, key.Name)
	}
	before := sweep.DeepCopy()
	sweep.Spec.Rerun, sweep.Spec.Suspend = sealiftv1alpha1.Rerun{Round: sweep.Spec.Rerun.Round + 1, FailedOnly: failedOnly}, false
	return h.Patch(ctx, sweep, client.MergeFrom(before))
}
