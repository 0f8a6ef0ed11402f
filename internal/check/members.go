package check

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/install"
	"sealift.dev/sealift/internal/member"
)

// members goes by what the hub has seen, since the hub's way to a member may not be this machine's.
func members(ctx context.Context, hub *install.Cluster) (findings []Finding) {
	var clusters sealiftv1alpha1.MemberClusterList
	if err := hub.List(ctx, &clusters); err != nil {
		return []Finding{broken("members", err, reinstall)}
	} else if len(clusters.Items) == 0 {
		return []Finding{warn("members", "there are none, so no job can run", `"sealift member join NAME --self" joins the hub's own cluster, and --member-context another`)}
	}
	holds, err := heldJobs(ctx, hub)
	if err != nil {
		findings = append(findings, broken("kueue", err, reinstall))
	}
	for i := range clusters.Items {
		cluster := &clusters.Items[i]
		own := append([]Finding{reach(cluster), credential(ctx, hub, cluster)}, abilities(cluster)...)
		if jobs := holds[cluster.Name]; len(jobs) > 0 {
			own = append(own, fail("kueue", "it suspends or gates Sealift's work: "+strings.Join(jobs[:min(len(jobs), 5)], ", "),
				"have its Kueue leave those namespaces alone, with managedJobsNamespaceSelector, and give them no LocalQueue named default"))
		}
		for _, finding := range append(own, conditions(cluster)...) {
			finding.Member = cluster.Name
			findings = append(findings, finding)
		}
	}
	return findings
}

func refresh(cluster *sealiftv1alpha1.MemberCluster) string {
	return `"sealift member join ` + cluster.Name + ` --refresh", with --member-context or --self,`
}

func reach(cluster *sealiftv1alpha1.MemberCluster) Finding {
	const check = "reach"
	switch ready := meta.FindStatusCondition(cluster.Status.Conditions, sealiftv1alpha1.MemberReady); {
	case ready == nil:
		return fail(check, "the hub has not tried to reach it", "see that the hub runs")
	case ready.Status == metav1.ConditionTrue:
		return ok(check, "%d of %d nodes are ready", cluster.Status.NodeSummary.ReadyNum, cluster.Status.NodeSummary.TotalNum)
	case ready.Reason == sealiftv1alpha1.ReasonCredentialRejected:
		return fail(check, member.WithoutFix(ready.Message), refresh(cluster)+" gives the hub a new credential and its rights")
	default:
		return fail(check, ready.Message, "see that the hub can reach "+cluster.Spec.APIEndpoint+"; "+refresh(cluster)+" takes another --server or a --proxy-url")
	}
}

// credential warns of a token that the hub should have renewed by now.
func credential(ctx context.Context, hub client.Reader, cluster *sealiftv1alpha1.MemberCluster) Finding {
	const check = "credential"
	secret := &metav1.PartialObjectMetadata{}
	secret.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Secret"))
	fix := refresh(cluster) + " makes a new one"
	if err := hub.Get(ctx, client.ObjectKey{Namespace: sealiftv1alpha1.SystemNamespace, Name: cluster.Spec.SecretRef.Name}, secret); err != nil {
		return broken(check, err, fix)
	}
	due, expires := member.TokenTimes(secret)
	switch {
	case expires.IsZero():
		return warn(check, "it was made by hand, so the hub does not renew it, or know when it expires", fix)
	case time.Now().After(expires):
		return fail(check, "it expired on "+day(expires), fix)
	case time.Since(due) > time.Minute:
		return warn(check, "it expires on "+day(expires)+", and the hub has not renewed it", fix)
	}
	return ok(check, "good until %s; the hub renews it", day(expires))
}

// abilities are unknown for a member that the hub has never reached.
func abilities(cluster *sealiftv1alpha1.MemberCluster) []Finding {
	status := cluster.Status
	if status.KubernetesVersion == "" {
		return nil
	}
	version, rights, groups := ok("version", "Kubernetes %s", status.KubernetesVersion), ok("rights", "the hub has all that it needs"), ok("podgroups", "%s", status.PodGroupVersion)
	if install.TooOld(status.KubernetesVersion, install.OldestMember) {
		version = fail("version", "Kubernetes "+status.KubernetesVersion+" is too old for a member", fmt.Sprintf("upgrade it to %s or later", install.OldestMember))
	}
	if lacking := meta.FindStatusCondition(status.Conditions, sealiftv1alpha1.MemberRightsComplete); lacking != nil {
		rights = fail("rights", lacking.Message, refresh(cluster)+" restores them")
	}
	if status.PodGroupVersion == "" {
		groups = warn("podgroups", "it serves none, so a gang's pods are bound one by one, and withdrawn if some are left over",
			"turn on its feature gate GenericWorkload and the API scheduling.k8s.io/v1beta1, from Kubernetes 1.37")
	}
	return []Finding{version, rights, groups}
}

// conditions passes on the rest of what the hub reports.
func conditions(cluster *sealiftv1alpha1.MemberCluster) (findings []Finding) {
	for _, c := range cluster.Status.Conditions {
		switch {
		case c.Type == sealiftv1alpha1.MemberFailoverPaused:
			findings = append(findings, warn("failover", c.Message, "look for a fault in the hub's own network"))
		case c.Type == sealiftv1alpha1.MemberSwept:
			findings = append(findings, warn("work", c.Message, "nothing, once the hub reaches it again"))
		case c.Type == sealiftv1alpha1.MemberWorkRecognised && c.Status == metav1.ConditionFalse:
			findings = append(findings, fail("work", c.Message, `see "What the hub does with what it finds" in docs/availability.md`))
		}
	}
	return findings
}

// heldJobs names, by member, the jobs that it holds back now, or held back in their last attempt.
func heldJobs(ctx context.Context, hub client.Reader) (map[string][]string, error) {
	var bindings workv1alpha2.ResourceBindingList
	err := hub.List(ctx, &bindings, client.HasLabels{sealiftv1alpha1.JobIDLabel})
	holds := map[string][]string{}
	for i := range bindings.Items {
		gang, err := binding.Read(&bindings.Items[i])
		if err != nil {
			continue
		}
		name, report := gang.Namespace+"/"+gang.Spec.Resource.Name, gang.Report()
		trouble := report.First(func(o *sealiftv1alpha1.ObjectReport) *sealiftv1alpha1.Fault { return o.Trouble })
		if gang.Plan != nil && report.Attempt == gang.Attempt && trouble != nil && trouble.Reason == sealiftv1alpha1.ReasonHeldByMember {
			holds[gang.Member()] = append(holds[gang.Member()], name)
		} else if last := len(gang.History) - 1; last >= 0 && gang.Seeking() && gang.History[last].Reason == sealiftv1alpha1.ReasonHeldByMember {
			holds[gang.History[last].Member] = append(holds[gang.History[last].Member], name)
		}
	}
	return holds, err
}
