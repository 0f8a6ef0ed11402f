package check

import (
	"context"
	"crypto/x509"
	"slices"
	"strings"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	"sealift.dev/sealift/internal/install"
)

// reachFix is for a hub that the API server does not reach.
const reachFix = "see that the hub runs, and that a firewall lets the API server reach its port; where the API server cannot reach pods, set hub.hostNetwork=true and hub.port=9443"

// Webhooks has the API server call admission, with a dry run of a Queue that only the webhook refuses.
func Webhooks(ctx context.Context, hub *install.Cluster) Finding {
	const check = "webhooks"
	probe := &sealiftv1alpha1.Queue{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "sealift-check-"},
		Spec:       sealiftv1alpha1.QueueSpec{MemberSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"not a label": ""}}},
	}
	switch err := hub.Create(ctx, probe, client.DryRunAll); {
	case err == nil:
		return fail(check, "the API server does not call them, so jobs are not checked", reinstall)
	case strings.Contains(err.Error(), `"queues.sealift.dev" denied`):
		return ok(check, "the API server reaches them")
	default:
		return broken(check, err, reachFix)
	}
}

// Views has the API server call the aggregated API.
func Views(ctx context.Context, hub *install.Cluster) Finding {
	const check = "views"
	if err := hub.Call(ctx, "/apis/"+viewsv1alpha1.GroupVersion.String()+"/memberusages"); client.IgnoreNotFound(err) != nil {
		return broken(check, err, reachFix)
	} else if err != nil {
		return fail(check, "the API server does not serve "+viewsv1alpha1.GroupName, reinstall)
	}
	return ok(check, "the API server reaches them")
}

// certificate warns in the last tenth of the life of what the API server trusts.
func certificate(ctx context.Context, hub *install.Cluster) Finding {
	const check, renew = "certificate", "a running hub replaces its own; one that you brought needs a new certificates.caBundle"
	var registered admissionregistrationv1.ValidatingWebhookConfiguration
	if err := hub.Get(ctx, client.ObjectKey{Name: install.HubName}, &registered); err != nil {
		return broken(check, err, reinstall)
	}
	var bundle []byte
	for _, webhook := range registered.Webhooks {
		bundle = webhook.ClientConfig.CABundle
	}
	trusted, err := cert.ParseCertsPEM(bundle)
	if err != nil {
		return fail(check, "the API server trusts none of the hub's", renew)
	}
	last := slices.MaxFunc(trusted, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
	switch left := time.Until(last.NotAfter); {
	case left <= 0:
		return fail(check, "it expired on "+day(last.NotAfter), renew)
	case left < last.NotAfter.Sub(last.NotBefore)/10:
		return warn(check, "it expires on "+day(last.NotAfter), renew)
	}
	return ok(check, "trusted until %s", day(last.NotAfter))
}

func day(when time.Time) string { return when.UTC().Format("2006-01-02 15:04 UTC") }
