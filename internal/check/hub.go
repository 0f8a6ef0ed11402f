package check

import (
	"context"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/install"
	"sealift.dev/sealift/internal/task"
)

const (
	reinstall = `run "sealift install", or "helm upgrade", again`
	readLogs  = `"kubectl -n sealift-system logs deploy/sealift-hub" says why`
	// clockSkew is how far this machine's clock may be ahead of a lease's holder's.
	clockSkew = 15 * time.Second
)

func kubernetes(ctx context.Context, hub *install.Cluster) Finding {
	const check = "version"
	switch running, err := hub.Version(ctx); {
	case err != nil:
		return fail("reach", err.Error(), "name the hub's cluster with --kubeconfig or --context, and see that kubectl reaches it")
	case install.TooOld(running, install.OldestHub):
		return fail(check, "Kubernetes "+running+" is too old for a hub", "upgrade it to "+install.OldestHub.String()+" or later")
	default:
		return ok(check, "Kubernetes %s", running)
	}
}

func definitions(ctx context.Context, hub *install.Cluster, version string) Finding {
	const check = "install"
	definition := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"}}
	err := hub.Get(ctx, client.ObjectKey{Name: "memberclusters." + sealiftv1alpha1.GroupName}, definition)
	switch installed := definition.Annotations[sealiftv1alpha1.VersionAnnotation]; {
	case apierrors.IsNotFound(err):
		return fail(check, "Sealift is not installed on this cluster", `run "sealift install", or name the hub with --kubeconfig or --context`)
	case err != nil:
		return broken(check, err, reinstall)
	case installed != install.LocalVersion && strings.TrimPrefix(installed, "v") != strings.TrimPrefix(version, "v"):
		return warn(check, "the hub has Sealift "+installed+", and this program is "+version, "use the same release for both")
	default:
		return ok(check, "Sealift %s", installed)
	}
}

func upstream(ctx context.Context, hub *install.Cluster) (findings []Finding) {
	var beside install.Beside
	_ = beside.Detect(ctx, hub) // The check before has reported whatever keeps CRDs from being read.
	for _, note := range beside.Notes() {
		findings = append(findings, ok("upstream", "%s", note))
	}
	return findings
}

// held reads a lease, and reports whether someone holds it now.
func held(ctx context.Context, hub client.Reader, lease *coordinationv1.Lease) (bool, error) {
	err := hub.Get(ctx, client.ObjectKeyFromObject(lease), lease)
	life := time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0))*time.Second + clockSkew
	return ptr.Deref(lease.Spec.HolderIdentity, "") != "" && lease.Spec.RenewTime != nil && time.Since(lease.Spec.RenewTime.Time) < life, client.IgnoreNotFound(err)
}

func leader(ctx context.Context, hub *install.Cluster) Finding {
	const check = "leader"
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: sealiftv1alpha1.SystemNamespace, Name: install.HubName}}
	live, err := held(ctx, hub, lease)
	switch trouble := podTrouble(ctx, hub); {
	case err != nil:
		return broken(check, err, readLogs)
	case !live && trouble != "":
		return fail(check, "no replica leads, so no job is placed: "+trouble, podFix)
	case !live:
		return fail(check, "no replica leads, so no job is placed", "see that the hub runs; "+readLogs)
	case trouble != "":
		return warn(check, *lease.Spec.HolderIdentity+" leads, but "+trouble, podFix)
	}
	return ok(check, "%s leads", *lease.Spec.HolderIdentity)
}

// terraform only warns of a runner that nothing waits for.
func terraform(ctx context.Context, hub *install.Cluster) Finding {
	const check = "terraform"
	lease := task.Presence()
	live, err := held(ctx, hub, lease)
	var resources sealiftv1alpha1.CloudResourceList
	if err == nil {
		err = hub.List(ctx, &resources, client.Limit(1))
	}
	report := warn
	if len(resources.Items) > 0 {
		report = fail
	}
	switch problem := lease.Annotations[task.ProblemAnnotation]; {
	case err != nil:
		return broken(check, err, reinstall)
	case !live:
		return report(check, "no runner is running, so no cloud resource is made", `set runner.replicas to 1, or read "kubectl -n sealift-runner describe deploy/sealift-runner"`)
	case problem != "":
		return report(check, problem, "on a cluster, set runner.image to an image that has OpenTofu and git too")
	}
	return ok(check, "the runner has %s", lease.Annotations[task.ProgramAnnotation])
}
