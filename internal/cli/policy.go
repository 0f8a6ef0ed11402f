package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	"sealift.dev/sealift/internal/limits"
)

func (a *app) policy() *cobra.Command {
	var workspace, stage, cloud string
	output := newOutput()
	explain := &cobra.Command{
		Use:   "explain [WORKSPACE]",
		Short: "Show a workspace's limits, the policy that each comes from, and how much is used",
		Long:  "Show a workspace's limits, the policy that each comes from, and how much is used.\n\nWith no name, it is the workspace and the stage of the namespace.",
		Args:  takes(0, 1),
		RunE: a.withHub(func(ctx context.Context, h *hub, args []string) error {
			key, view := h.key(cmp.Or(strings.Join(args, ""), workspace, viewsv1alpha1.OwnWorkspace)), &viewsv1alpha1.WorkspaceLimits{}
			request := h.raw.Get().Namespace(key.Namespace).Resource(viewsv1alpha1.WorkspaceLimitsResource).Name(key.Name).Param(viewsv1alpha1.LimitsStage, stage)
			if err := askView(ctx, request, view); err != nil {
				return err
			}
			view.Limits = slices.DeleteFunc(view.Limits, func(l viewsv1alpha1.Limit) bool { return cloud != "" && !strings.EqualFold(l.Cloud, cloud) })
			view.Clusters = slices.DeleteFunc(view.Clusters, func(c viewsv1alpha1.ClusterCost) bool { return cloud != "" && !strings.EqualFold(c.Cloud, cloud) })
			if !output.isTable() {
				return printObjects(output, a.Out, []client.Object{view}, true)
			}
			return printLimits(a.Out, view)
		}),
	}
	explain.Flags().StringVar(&workspace, "workspace", "", "the workspace, in place of the argument")
	explain.Flags().StringVar(&stage, "stage", "", "the stage, if not the namespace's")
	explain.Flags().StringVar(&cloud, "cloud", "", "show only this cloud")
	output.add(explain)
	return parent("policy", "Look at what a workspace may create", explain)
}

func printLimits(to io.Writer, view *viewsv1alpha1.WorkspaceLimits) error {
	who := "Workspace " + view.Name
	if view.Stage != "" {
		who += ", in stage " + view.Stage + ","
	}
	if len(view.Limits)+len(view.Clusters) == 0 {
		say(to, "%s has no clusters, and no policy limits it.", who)
		return nil
	}
	say(to, "%s has these limits. Cost and totalNodes are for each cluster, and the largest is shown as used.", who)
	t := table{{"CLOUD", "LIMIT", "ALLOWED", "USED", "FROM POLICY"}}
	for _, l := range view.Limits {
		t.add(l.Cloud, l.Name, cmp.Or(l.Allowed, "no limit"), l.Used, strings.Join(l.Policies, ", "))
	}
	if err := t.print(to, "", 0, len(t[0])); err != nil || len(view.Clusters) == 0 {
		return err
	}
	t, sources := table{{"CLUSTER", "REGION", "NODES", "A MONTH", "PROBLEMS"}}, []string{}
	for _, c := range view.Clusters {
		var nodes []string
		for _, name := range slices.Sorted(maps.Keys(c.Nodes)) {
			nodes = append(nodes, fmt.Sprintf("%d x %s", c.Nodes[name], cmp.Or(name, "unknown")))
		}
		cost := "unknown"
		if monthly, known := limits.ParseMoney(c.MonthlyUSD); known {
			cost = monthly.String()
		}
		t.add(c.Name, c.Region, strings.Join(nodes, ", "), cost, strings.Join(c.Problems, "; "))
		sources = append(sources, c.Prices)
	}
	say(to, "")
	defer printSources(to, sources)
	return t.print(to, "", 0, len(t[0]))
}

// printSources says nothing where no cost was shown.
func printSources(to io.Writer, sources []string) {
	if known := sets.List(sets.New(sources...).Delete("")); len(known) > 0 {
		say(to, "Costs are estimates for %d hours at list prices (%s).", limits.HoursPerMonth, strings.Join(known, "; "))
	}
}
