package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/failover"
	"sealift.dev/sealift/internal/propagation"
)

func (a *app) cordon() *cobra.Command {
	return a.onMember("cordon", "Give a member no new work", "What runs there goes on.", func(ctx context.Context, h *hub, cluster *sealiftv1alpha1.MemberCluster) error {
		return a.changeMember(ctx, h, cluster, "cordoned", func(spec *sealiftv1alpha1.MemberClusterSpec) { spec.Unschedulable = true })
	})
}

func (a *app) uncordon() *cobra.Command {
	return a.onMember("uncordon", "Let a member take work again", "This ends a drain too.", func(ctx context.Context, h *hub, cluster *sealiftv1alpha1.MemberCluster) error {
		return a.changeMember(ctx, h, cluster, "uncordoned", func(spec *sealiftv1alpha1.MemberClusterSpec) {
			spec.Unschedulable, spec.Taints = false, slices.DeleteFunc(spec.Taints, failover.IsDrain)
		})
	})
}

func (a *app) drain() *cobra.Command {
	var watch bool
	var timeout time.Duration
	const long = "Each job and propagated object moves once another member can take it, and a job uses no retry.\n" +
		"A job stays if its failover mode is Never, or its data is there. \"sealift member uncordon\" ends the drain."
	command := a.onMember("drain", "Cordon a member, and move its work to others", long, func(ctx context.Context, h *hub, cluster *sealiftv1alpha1.MemberCluster) error {
		err := a.changeMember(ctx, h, cluster, "is being drained", func(spec *sealiftv1alpha1.MemberClusterSpec) {
			if spec.Unschedulable = true; !slices.ContainsFunc(spec.Taints, failover.IsDrain) {
				spec.Taints = append(spec.Taints, corev1.Taint{Key: sealiftv1alpha1.TaintDrain, Effect: corev1.TaintEffectNoExecute, TimeAdded: new(metav1.Now())})
			}
		})
		if err != nil || (!watch && timeout == 0) {
			return err
		}
		return a.awaitDrained(ctx, h, cluster.Name, timeout)
	})
	command.Flags().BoolVar(&watch, "wait", false, "wait until no workload is left there; --timeout implies it")
	addTimeoutFlag(command, &timeout)
	return command
}

func (a *app) awaitDrained(ctx context.Context, h *hub, member string, timeout time.Duration) error {
	ctx, cancel := within(ctx, timeout)
	defer cancel()
	var shown string
	err := wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		left, err := h.workOn(ctx, member)
		if now := brief(left); err == nil && now != shown && len(left) > 0 {
			a.tell("Still on %s: %s", member, now)
			shown = now
		}
		return len(left) == 0, err
	})
	switch {
	case err == nil:
		say(a.Out, "%s drained", member)
	case errors.Is(context.Cause(ctx), errTimeout):
		return fmt.Errorf(`%s still has %s after %s; the drain goes on, and "sealift why" says what each waits for`, member, shown, timeout)
	}
	return err
}

// workOn names the jobs that hold room on a member, and the propagated workloads that may be running there.
func (h *hub) workOn(ctx context.Context, member string) (names []string, err error) {
	bindings, err := h.bindings(ctx, "")
	for _, stored := range bindings {
		if gang, err := binding.Read(stored); err == nil && binding.IsGang(stored) && gang.Plan != nil && gang.Member() == member {
			names = append(names, stored.Namespace+"/"+stored.Spec.Resource.Name)
		}
	}
	for _, b := range propagatedOf(bindings) {
		if propagation.MakesPods(b.Kind()) && slices.Contains(b.Members(), member) && b.Ending(member) == sealiftv1alpha1.ObjectActive {
			names = append(names, b.Namespace+"/"+label(b))
		}
	}
	return names, err
}

func brief(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
