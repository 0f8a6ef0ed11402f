package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

func (a *app) fence() *cobra.Command {
	var yes bool
	const long = "Do this only once you have stopped the member, or cut it off from whatever its jobs write to. Its jobs then\n" +
		"move at once, Exclusive ones too. On a member that the hub reaches, it vouches for the nodes that are not ready.\nIt says nothing of a later loss."
	command := a.onMember("fence", "Vouch that nothing runs on a lost member", long, func(ctx context.Context, h *hub, cluster *sealiftv1alpha1.MemberCluster) error {
		if err := a.sure(ctx, yes, "If a job still runs on "+cluster.Name+", it will run twice. Has it stopped?"); err != nil {
			return err
		}
		if meta.IsStatusConditionTrue(cluster.Status.Conditions, sealiftv1alpha1.MemberReady) {
			a.tell("As far as the hub knows, it reaches %s. Unless it turns out to have lost touch already, this covers only the nodes that are not ready.", cluster.Name)
		}
		now, err := h.timeAt(ctx, cluster)
		if err != nil {
			return err
		}
		return a.changeMember(ctx, h, cluster, "fenced", func(spec *sealiftv1alpha1.MemberClusterSpec) { spec.FencedAt = now })
	})
	addYesFlag(command, &yes)
	return command
}

// timeAt reads the API server's clock from a dry run. A fence by a laptop's fast clock would cover a later loss.
func (h *hub) timeAt(ctx context.Context, cluster *sealiftv1alpha1.MemberCluster) (*metav1.Time, error) {
	const manager = "sealift-clock"
	trial := cluster.DeepCopy()
	metav1.SetMetaDataAnnotation(&trial.ObjectMeta, manager, "")
	err := h.Patch(ctx, trial, client.MergeFrom(cluster), client.DryRunAll, client.FieldOwner(manager))
	for _, entry := range trial.ManagedFields {
		if err == nil && entry.Manager == manager {
			return entry.Time, nil
		}
	}
	return nil, cmp.Or(err, errors.New("the hub's API server did not say what time it is"))
}
