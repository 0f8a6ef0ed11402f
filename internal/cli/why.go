package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	"sealift.dev/sealift/internal/workload"
)

func (a *app) why() *cobra.Command {
	output := newOutput()
	command := &cobra.Command{
		Use:   "why NAME | KIND/NAME",
		Short: "Say why a job, a cloud resource or a propagated object waits, or what it is doing",
		Args:  takes(1, 1),
		RunE: a.withHub(func(ctx context.Context, h *hub, args []string) error {
			view, err := h.gang(ctx, args[0])
			if err != nil {
				return a.showOther(ctx, h, args[0], err, output, false)
			}
			if !output.isTable() {
				return printObjects(output, a.Out, []*viewsv1alpha1.Gang{view}, true)
			}
			return printWhy(a.Out, view)
		}),
		ValidArgsFunction: a.completeJobs,
	}
	output.add(command)
	return command
}

func printWhy(to io.Writer, view *viewsv1alpha1.Gang) error {
	lines := append([]string{view.Summary}, view.Troubles...)
	for _, note := range view.Notes {
		lines = append(lines, "Note: "+note+".")
	}
	if len(view.Members) > 0 && len(view.Attempts) > 0 && view.Attempts[len(view.Attempts)-1].Ending != "" {
		last := view.Attempts[len(view.Attempts)-1]
		lines = append(lines, fmt.Sprintf("Attempt %d on %s ended: %s", last.Number, last.Member, last.Message))
	}
	if group := view.PodGroup; group != nil && len(view.Members) == 0 {
		if c := meta.FindStatusCondition(group.Conditions, workload.GroupScheduled); c != nil && c.Status == metav1.ConditionFalse {
			lines = append(lines, "Its PodGroup has "+c.Type+"=False.")
		}
		for _, claim := range group.ResourceClaimStatuses {
			lines = append(lines, "Its pods share claim "+claim.Name+": ResourceClaim "+claim.ResourceClaimName+".")
		}
	}
	for _, line := range lines {
		say(to, "%s", line)
	}
	if len(view.Members)+len(view.Clusters) == 0 {
		return nil
	}
	t := table{{"MEMBER", "FITS", "REASON"}}
	for _, m := range view.Members {
		fits := ""
		if m.Fits != nil {
			fits = fmt.Sprintf("%d of %d", *m.Fits, m.Pods)
		}
		t.add(m.Name, fits, m.Reason)
	}
	var sources []string
	for _, c := range view.Clusters {
		name := "(new)"
		if sources = append(sources, c.Prices); c.Cluster != "" {
			name = "(more on " + c.Cluster + ")"
		}
		t.add(name, "", c.Reason)
	}
	defer printSources(to, sources)
	return t.print(to, "", 0, len(t[0]))
}

// showOther is for a target that is no job: an array, a cloud resource, or else a propagated object.
func (a *app) showOther(ctx context.Context, h *hub, target string, cause error, output *output, whole bool) error {
	if sweep := h.array(ctx, h.key(target)); sweep != nil && output.isTable() {
		return a.showArray(ctx, h, sweep, whole)
	} else if sweep != nil {
		return printObjects(output, a.Out, []client.Object{sweep}, true)
	}
	showResource, showCopies := printResourceWhy, printCopies
	if whole {
		showResource, showCopies = printResource, printPropagation
	}
	switch resource, err := h.findResource(ctx, target, cause); {
	case err != nil:
		return err
	case resource == nil:
		return a.showPropagated(ctx, h, target, cause, output, showCopies)
	case output.isTable():
		return showResource(a.Out, resource)
	default:
		return printObjects(output, a.Out, []client.Object{resource}, true)
	}
}
