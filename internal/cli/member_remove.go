package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
)

func (a *app) remove() *cobra.Command {
	var yes bool
	var timeout time.Duration
	const long = "Its jobs are stopped and wait for room elsewhere; those whose failover mode is Never fail. All that the hub\n" +
		"put there goes, but for namespaces and volume claims that hold jobs' data. If the member is out of reach, its work\ncounts as stopped and is left there."
	command := a.onMember("remove", "Take a member out of the fleet", long, func(ctx context.Context, h *hub, cluster *sealiftv1alpha1.MemberCluster) error {
		if namespace, name, made := strings.Cut(cluster.Annotations[sealiftv1alpha1.ClusterAnnotation], "/"); made {
			return fmt.Errorf(`%s is a member because its Cluster has the label %s; remove the label, or delete both with "kubectl delete cluster -n %s %s"`, cluster.Name, sealiftv1alpha1.JoinLabel, namespace, name)
		}
		running, err := h.workOn(ctx, cluster.Name)
		if err == nil && len(running) > 0 {
			err = a.sure(ctx, yes, fmt.Sprintf(`%s still has %s. "sealift member drain" would move that first. Remove it all the same?`, cluster.Name, brief(running)))
		}
		if err == nil {
			err = h.Delete(ctx, cluster, client.Preconditions{UID: &cluster.UID})
		}
		if err != nil {
			return err
		}
		return a.awaitRemoved(ctx, h, cluster, timeout)
	})
	addYesFlag(command, &yes)
	addTimeoutFlag(command, &timeout)
	return command
}

func (a *app) awaitRemoved(ctx context.Context, h *hub, cluster *sealiftv1alpha1.MemberCluster, timeout time.Duration) error {
	ctx, cancel := within(ctx, timeout)
	defer cancel()
	name := cluster.Name
	defer time.AfterFunc(2*time.Second, func() { a.tell("Waiting for the hub to clear %s...", name) }).Stop()
	err := wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		return false, h.Get(ctx, client.ObjectKey{Name: name}, cluster)
	})
	switch {
	case errors.Is(context.Cause(ctx), errTimeout):
		return fmt.Errorf(`timed out; the removal goes on, and "kubectl get works -n %s%s" shows what it waits for`, workv1alpha1.ExecutionSpacePrefix, name)
	case !apierrors.IsNotFound(err):
		return err
	case !meta.IsStatusConditionTrue(cluster.Status.Conditions, sealiftv1alpha1.MemberReady):
		a.tell("The hub could not reach %s, so its work and its account are still there, if the cluster is.", name)
	}
	say(a.Out, "%s removed", name)
	return nil
}
