package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/launch"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/workload"
)

func (a *app) run() *cobra.Command {
	var flags runFlags
	var detach, dryRun bool
	output := newOutput()
	command := &cobra.Command{
		Use:   "run --image IMAGE [flags] -- COMMAND [ARG...]",
		Short: "Run a command on some GPUs, show its output, and exit with its code",
		Long: "Run a command on some GPUs, show its output, and exit with its code. Ctrl-C leaves the job running.\n\n" +
			"Each rank gets NODE_RANK, NNODES, MASTER_ADDR and MASTER_PORT, and what torchrun needs to run with no flags.\n" +
			"The command and the variables arrive as typed: for $NODE_RANK in an argument, use sh -c.",
		Example: "  sealift run --nodes 2 --gpus h100:8 --image trainer --file train.py -- torchrun train.py\n" +
			"  sealift run --name sweep --array 0-99%8 --gpus 1 --image trainer --detach -- sh -c 'train --seed $SEALIFT_ARRAY_INDEX'",
		RunE: func(command *cobra.Command, args []string) error {
			model, err := flags.parse(args)
			if err := errors.Join(err, output.check()); err != nil {
				return err
			}
			// A manifest that names no model needs no hub.
			if dryRun && !output.isTable() && model == "" {
				object, _, err := flags.object(*a.flags.Namespace)
				return cmp.Or(err, printObjects(output, a.Out, []client.Object{object}, true))
			}
			return a.withHub(func(ctx context.Context, h *hub, _ []string) error {
				object, first, err := h.prepare(ctx, &flags, model)
				switch {
				case err != nil:
					return err
				case dryRun && !output.isTable():
					return printObjects(output, a.Out, []client.Object{object}, true)
				}
				return a.start(ctx, h, object, first, output, dryRun, detach)
			})(command, args)
		},
	}
	command.Flags().SetInterspersed(false)
	flags.add(command.Flags())
	command.Flags().BoolVarP(&detach, "detach", "d", false, "return once it is submitted")
	command.Flags().BoolVar(&dryRun, "dry-run", false, "say where it would run, or with -o yaml print its manifest, and create nothing")
	output.add(command)
	return command
}

// prepare checks what only the hub knows.
func (h *hub) prepare(ctx context.Context, flags *runFlags, model string) (_ client.Object, _ *workloadv1beta2.AppWrapper, err error) {
	if model != "" {
		var fleet viewsv1alpha1.GPUModelList
		if err := askView(ctx, h.raw.Get().Namespace(h.namespace).Resource(viewsv1alpha1.GPUModelResource), &fleet); err != nil {
			return nil, nil, err
		}
		if flags.GPUs, err = launch.Match(model, fleet.Items); err != nil {
			return nil, nil, badFlag("gpus", flags.gpus, err.Error())
		}
		if !slices.ContainsFunc(flags.GPUs, func(m viewsv1alpha1.GPUModel) bool { return !strings.HasPrefix(m.Label, "amd.com/") }) {
			flags.Resources["amd.com/gpu"] = flags.Resources[workload.GPU]
			delete(flags.Resources, workload.GPU)
		}
	}
	for _, name := range flags.after {
		if _, err := new(selection).get(ctx, h, []client.ObjectKey{h.key(name)}); err != nil {
			return nil, nil, badFlag("after", name, err.Error())
		}
	}
	return flags.object(h.namespace)
}

// start leaves a job that can never fit unsubmitted, unless nobody is waiting for it.
func (a *app) start(ctx context.Context, h *hub, object client.Object, first *workloadv1beta2.AppWrapper, output *output, dryRun, detach bool) error {
	view, err := h.foresee(ctx, first)
	never := err == nil && len(view.Members) > 0 && !slices.ContainsFunc(view.Members, func(m viewsv1alpha1.MemberFit) bool { return !m.Never }) &&
		!slices.ContainsFunc(view.Clusters, func(c viewsv1alpha1.ClusterOption) bool { return c.Taken || c.Nodes > 0 })
	if absent := absentMembers(first, view); absent != "" {
		a.tell("Warning: %s.", absent)
	}
	switch {
	case dryRun:
		if err = cmp.Or(h.create(ctx, object, client.DryRunAll), err); err != nil {
			return err
		}
		if after := lifecycle.Predecessors(object.GetAnnotations()); len(after) > 0 {
			view.Notes = append(view.Notes, "it starts only after the success of "+strings.Join(after, " and ")+", and the fleet may have changed by then")
		}
		return printWhy(a.Out, view)
	case never && !detach:
		return cmp.Or(printWhy(a.ErrOut, view), errors.New("it was not submitted, since it cannot run as things are; with --detach it waits for them to change"))
	}
	if err := h.create(ctx, object); err != nil {
		return err
	}
	if never {
		_ = printWhy(a.ErrOut, view)
	}
	switch {
	case detach && output.isTable():
		say(a.Out, "%s submitted", client.ObjectKeyFromObject(object))
		return nil
	case detach:
		return printObjects(output, a.Out, []client.Object{object}, true)
	}
	a.tell("%s submitted", client.ObjectKeyFromObject(object))
	if sweep, isArray := object.(*sealiftv1alpha1.JobArray); isArray {
		err = a.attachArray(ctx, h, sweep)
	} else {
		err = a.attach(ctx, h, first)
	}
	if name := object.GetName(); ctx.Err() != nil {
		if h.chosen {
			name += " -n " + h.namespace
		}
		a.tell("\nDetached; the job goes on. \"sealift logs -f %s\" attaches again, and \"sealift delete %[1]s\" stops it.", name)
		return ctx.Err()
	}
	return err
}

// absentMembers is empty unless a job is kept to a member that the fleet lacks. That is no error, since one may yet join.
func absentMembers(job *workloadv1beta2.AppWrapper, view *viewsv1alpha1.Gang) string {
	fleet := sets.New[string]()
	for _, m := range view.Members {
		fleet.Insert(m.Name)
	}
	absent := sets.New(strings.Split(job.Annotations[sealiftv1alpha1.MembersAnnotation], ",")...).Delete("").Difference(fleet)
	if len(absent) == 0 || len(fleet) == 0 {
		return ""
	}
	return fmt.Sprintf("the fleet has no member %s; it has %s", strings.Join(sets.List(absent), " or "), strings.Join(sets.List(fleet), ", "))
}
