package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
)

func (a *app) submit() *cobra.Command {
	var files []string
	var watch watchFlags
	var validate, dryRun bool
	output := newOutput()
	command := &cobra.Command{
		Use:   "submit -f FILE",
		Short: "Submit a job",
		Long: "Submit the AppWrappers in a file. A file of bare objects, such as a Job and its ConfigMap,\n" +
			"becomes one job, named as the first of them that makes pods.",
		Example: "  sealift submit -f examples/gang.yaml --watch",
		Args:    takes(0, 0),
		RunE: a.withHub(func(ctx context.Context, h *hub, _ []string) error {
			if err := output.check(); err != nil {
				return err
			}
			jobs, err := a.readJobs(files, h, validate)
			if err != nil {
				return err
			}
			for _, job := range jobs {
				err = errors.Join(err, job.checkBounds())
			}
			if err != nil {
				return err
			}
			if dryRun {
				return a.foresee(ctx, h, jobs, output)
			}
			// Of several jobs, none is submitted unless the hub would take them all.
			if len(jobs) > 1 {
				var errs []error
				for _, job := range jobs {
					errs = append(errs, job.locate(h.create(ctx, job.DeepCopy(), client.DryRunAll)))
				}
				if err := errors.Join(errs...); err != nil {
					return err
				}
			}
			var created []*workloadv1beta2.AppWrapper
			for _, job := range jobs {
				if err := job.locate(h.create(ctx, job.AppWrapper)); err != nil {
					return err
				}
				if created = append(created, job.AppWrapper); output.isTable() {
					say(a.Out, "%s/%s submitted", job.Namespace, job.Name)
				}
			}
			if watch.on {
				err = a.awaitAll(ctx, h, created, watch.timeout, true)
			}
			if !output.isTable() {
				return errors.Join(err, printObjects(output, a.Out, created, len(created) == 1))
			}
			return err
		}),
	}
	addFileFlag(command, &files)
	_ = command.MarkFlagRequired("filename") // The flag exists.
	command.Flags().BoolVar(&validate, "validate", true, "refuse a component with a field that Kubernetes 1.37 lacks; turn off for a newer member")
	command.Flags().BoolVar(&dryRun, "dry-run", false, "say where each job would run now, or why it would wait, and create nothing")
	watch.add(command)
	command.MarkFlagsMutuallyExclusive("dry-run", "watch")
	output.add(command)
	return command
}

// foresee answers for each job by itself, as the fleet is now.
func (a *app) foresee(ctx context.Context, h *hub, jobs []*submission, output *output) error {
	var views []*viewsv1alpha1.Gang
	for _, job := range jobs {
		// Admission refuses or labels the job as it would a real one.
		if err := job.locate(h.create(ctx, job.AppWrapper, client.DryRunAll)); err != nil {
			return err
		}
		view, err := h.foresee(ctx, job.AppWrapper)
		if err != nil {
			return err
		}
		if views = append(views, view); output.isTable() {
			if err := printWhy(a.Out, view); err != nil {
				return err
			}
		}
	}
	if output.isTable() {
		return nil
	}
	return printObjects(output, a.Out, views, len(views) == 1)
}

func addFileFlag(command *cobra.Command, files *[]string) {
	command.Flags().StringArrayVarP(files, "filename", "f", nil, "a YAML or JSON file, or - for stdin; may be repeated")
	_ = command.MarkFlagFilename("filename", "yaml", "yml", "json") // The flag exists.
}
