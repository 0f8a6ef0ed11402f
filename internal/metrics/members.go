package metrics

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	quota "k8s.io/apiserver/pkg/quota/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/member"
)

var (
	memberState       = gauge("member_state", "1 for the state that a member is in, 0 for the others.", "member", "state")
	memberCordoned    = gauge("member_cordoned", "1 while an administrator keeps new work off a member.", "member")
	memberCredential  = gauge("member_credential_expiry_timestamp_seconds", "When the hub's token for a member runs out, unless it is renewed.", "member")
	memberRenewal     = gauge("member_credential_renewal_timestamp_seconds", "When the hub is due to renew it.", "member")
	memberRunning     = gauge("member_running_jobs", "Jobs that hold room on a member.", "member")
	memberStrays      = gauge("member_unrecognised_work", "Pieces of this hub's work on a member that it has no record of, up to 500.", "member")
	memberNodes       = gauge("member_nodes", "A member's nodes.", "member")
	memberUsable      = gauge("member_usable_nodes", "Those that are ready and not cordoned.", "member")
	memberSuspects    = gauge("member_suspect_nodes", "Those where different jobs have lately failed to start.", "member")
	memberAllocatable = gauge("member_allocatable", "What its usable nodes offer, in cores, bytes or devices.", "member", "resource")
	memberRequested   = gauge("member_requested", "What anyone's pods take of that.", "member", "resource")
	failoverPaused    = gauge("failover_paused", "1 while so many members are lost that no work moves.")
)

func (c *collector) collectMembers(ctx context.Context, out chan<- prometheus.Metric, members []sealiftv1alpha1.MemberCluster, held []holding) {
	running, paused := map[string]float64{}, false
	for _, room := range held {
		running[room.member]++
	}
	for i := range members {
		cluster := &members[i]
		name, state := cluster.Name, c.Members.State(cluster.Name)
		ready := state.Link != nil && c.Placer.Available(name)
		paused = paused || c.Members.Contact(name).Paused()
		memberState.put(out, one(ready), name, "Ready")
		memberState.put(out, one(!ready && state.Err == nil), name, "Connecting")
		memberState.put(out, one(!ready && state.Err != nil && !state.Rejected()), name, "Unreachable")
		memberState.put(out, one(!ready && state.Rejected()), name, "CredentialRejected")
		memberCordoned.put(out, one(cluster.Spec.Unschedulable), name)
		memberRunning.put(out, running[name], name)
		memberStrays.put(out, float64(len(cluster.Status.Unrecognised)), name)
		c.collectCredential(ctx, out, cluster)
		// Of a member that is out of reach, the last figures would pass for present ones.
		if ready {
			collectInventory(out, name, state.Link)
			memberSuspects.put(out, float64(len(c.Placer.Suspects(name))), name)
		}
	}
	failoverPaused.put(out, one(paused))
}

// collectCredential gives nothing of a token that never runs out. A missing Secret shows in the member's state.
func (c *collector) collectCredential(ctx context.Context, out chan<- prometheus.Metric, cluster *sealiftv1alpha1.MemberCluster) {
	var secret corev1.Secret
	if c.Cache.Get(ctx, client.ObjectKey{Namespace: sealiftv1alpha1.SystemNamespace, Name: cluster.Spec.SecretRef.Name}, &secret) != nil {
		return
	}
	due, expires := member.TokenTimes(&secret)
	if !due.IsZero() {
		memberRenewal.put(out, float64(due.Unix()), cluster.Name)
	}
	if !expires.IsZero() {
		memberCredential.put(out, float64(expires.Unix()), cluster.Name)
	}
}

func collectInventory(out chan<- prometheus.Metric, name string, link *member.Link) {
	nodes, allocatable := link.Capacity()
	memberNodes.put(out, float64(nodes.TotalNum), name)
	memberUsable.put(out, float64(nodes.ReadyNum), name)
	requested := link.Requested()
	for resource := range quota.RemoveZeros(allocatable) {
		memberAllocatable.put(out, amount(allocatable, resource), name, string(resource))
		memberRequested.put(out, amount(requested, resource), name, string(resource))
	}
}
