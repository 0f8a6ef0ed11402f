package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	"sealift.dev/sealift/internal/failover"
	"sealift.dev/sealift/internal/workload"
)

const standInNote = "Local fleet: nodes and GPUs are stand-ins. Only the image sealift.dev/host really runs; all others are simulated."

func (a *app) member() *cobra.Command {
	var selector string
	output := newOutput()
	list := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the members, and how full they are",
		Args:    takes(0, 0),
		RunE: a.withHub(func(ctx context.Context, h *hub, _ []string) error {
			option, err := matching(selector)
			if err != nil {
				return err
			}
			var clusters sealiftv1alpha1.MemberClusterList
			if err := h.List(ctx, &clusters, option); err != nil {
				return err
			}
			if !output.isTable() {
				return printObjects(output, a.Out, pointers(clusters.Items), false)
			}
			var usages viewsv1alpha1.MemberUsageList
			if err := h.List(ctx, &usages); err != nil {
				return err
			}
			if slices.ContainsFunc(clusters.Items, isLocal) {
				defer a.tell(standInNote)
			}
			return output.printTable(a.Out, memberTable(clusters.Items, usages.Items), 0, 8)
		}),
	}
	addSelectorFlag(list, &selector)
	output.add(list)
	return parent("member", "Look after the clusters that jobs run on", list, a.join(), a.cordon(), a.uncordon(), a.drain(), a.fence(), a.remove())
}

func isLocal(cluster sealiftv1alpha1.MemberCluster) bool {
	return cluster.Spec.Provider == sealiftv1alpha1.LocalProvider
}

func memberTable(clusters []sealiftv1alpha1.MemberCluster, usages []viewsv1alpha1.MemberUsage) table {
	t := table{{"NAME", "STATUS", "REGION", "NODES", "FREE GPUS", "FREE CPUS", "PODGROUPS", "VERSION", "PROVIDER", "ENDPOINT", "MESSAGE"}}
	for _, cluster := range clusters {
		var usage viewsv1alpha1.MemberUsage
		if at := slices.IndexFunc(usages, func(u viewsv1alpha1.MemberUsage) bool { return u.Name == cluster.Name }); at >= 0 {
			usage = usages[at]
		}
		states, message := failover.Describe(&cluster)
		nodes := fmt.Sprintf("%d/%d", cluster.Status.NodeSummary.ReadyNum, cluster.Status.NodeSummary.TotalNum)
		if suspects := cluster.Status.SuspectNodes; len(suspects) > 0 {
			nodes += " (suspect: " + strings.Join(suspects, ", ") + ")"
		}
		t.add(cluster.Name, strings.Join(states, ","), cluster.Spec.Region, nodes, free(usage, workload.GPU), free(usage, corev1.ResourceCPU),
			cluster.Status.PodGroupVersion, cluster.Status.KubernetesVersion, cluster.Spec.Provider, cluster.Spec.APIEndpoint, message)
	}
	return t
}

func (h *hub) member(ctx context.Context, name string) (*sealiftv1alpha1.MemberCluster, error) {
	cluster := &sealiftv1alpha1.MemberCluster{}
	err := h.Get(ctx, client.ObjectKey{Name: name}, cluster)
	if absent(err) {
		err = fmt.Errorf(`there is no member %s; "sealift member list" shows them all`, name)
	}
	return cluster, err
}

func (a *app) completeMembers(command *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(command.Context(), 2*time.Second)
	defer cancel()
	var clusters sealiftv1alpha1.MemberClusterList
	if h, err := a.connect(); err == nil && h.List(ctx, &clusters) == nil {
		for _, cluster := range clusters.Items {
			names = append(names, cluster.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func free(usage viewsv1alpha1.MemberUsage, name corev1.ResourceName) string {
	if !usage.Connected {
		return ""
	}
	total, taken := usage.Allocatable[name], usage.Requested[name]
	return fmt.Sprintf("%d/%d", max(total.MilliValue()-taken.MilliValue(), 0)/1000, total.MilliValue()/1000)
}

// onMember is a command about one member that exists.
func (a *app) onMember(verb, short, long string, run func(ctx context.Context, h *hub, cluster *sealiftv1alpha1.MemberCluster) error) *cobra.Command {
	return &cobra.Command{
		Use: verb + " NAME", Short: short, Long: strings.TrimSpace(short + ".\n\n" + long), Args: takes(1, 1), ValidArgsFunction: a.completeMembers,
		RunE: a.withHub(func(ctx context.Context, h *hub, args []string) error {
			cluster, err := h.member(ctx, args[0])
			if err != nil {
				return err
			}
			return run(ctx, h, cluster)
		}),
	}
}

// changeMember tries again if the hub has changed the member's taints meanwhile.
func (a *app) changeMember(ctx context.Context, h *hub, cluster *sealiftv1alpha1.MemberCluster, done string, change func(*sealiftv1alpha1.MemberClusterSpec)) error {
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		before, err := h.member(ctx, cluster.Name)
		if err != nil {
			return err
		}
		*cluster = *before.DeepCopy()
		change(&cluster.Spec)
		return h.Patch(ctx, cluster, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	})
	if err == nil {
		say(a.Out, "%s %s", cluster.Name, done)
	}
	return err
}
