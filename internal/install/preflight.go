package install

import (
	"context"
	"fmt"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// The oldest releases of Kubernetes. A hub needs a Job's managedBy, which is on from 1.32.
var (
	OldestHub    = version.MajorMinor(1, 32)
	OldestMember = version.MajorMinor(1, 29)
)

// TooOld takes a version that it cannot read for a new one.
func TooOld(gitVersion string, oldest *version.Version) bool {
	parsed, err := version.ParseGeneric(gitVersion)
	return err == nil && !parsed.AtLeast(oldest)
}

// CanBeHub refuses a cluster that is out of reach or too old, or whose user lacks a right that installing takes.
func (c *Cluster) CanBeHub(ctx context.Context) error {
	switch running, err := c.Version(ctx); {
	case err != nil:
		return fmt.Errorf("reaching the cluster: %w", err)
	case TooOld(running, OldestHub):
		return fmt.Errorf("the cluster has Kubernetes %s, and a hub needs %s or later; it can still be a member of another hub from %s", running, OldestHub, OldestMember)
	}
	return c.mayChange(ctx, []string{"escalate", "bind"}, "get", "list", "create", "patch", "delete")
}

// mayChange asks for some verbs on each of the chart's kinds that the cluster serves, and for more on roles.
func (c *Cluster) mayChange(ctx context.Context, onRoles []string, verbs ...string) error {
	var lacking []string
	for _, kind := range kinds {
		mapping, err := c.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
		if meta.IsNoMatchError(err) {
			continue
		} else if err != nil {
			return fmt.Errorf("reading the cluster's kinds: %w", err)
		}
		needed := verbs
		if strings.HasSuffix(kind.Kind, "Role") {
			needed = slices.Concat(verbs, onRoles)
		} else if kept(kind.Kind) {
			needed = slices.DeleteFunc(slices.Clone(verbs), func(verb string) bool { return verb == "delete" })
		}
		denied, err := c.denied(ctx, mapping.Resource.GroupResource(), needed)
		if err != nil {
			return fmt.Errorf("asking the cluster for your rights: %w", err)
		}
		if len(denied) > 0 {
			lacking = append(lacking, fmt.Sprintf("  %s: %s", mapping.Resource.GroupResource(), strings.Join(denied, ", ")))
		}
	}
	if len(lacking) > 0 {
		return fmt.Errorf("you lack these rights across the cluster, which cluster-admin has:\n%s", strings.Join(lacking, "\n"))
	}
	return nil
}

func (c *Cluster) denied(ctx context.Context, resource schema.GroupResource, verbs []string) (denied []string, err error) {
	for _, verb := range verbs {
		review := &authorizationv1.SelfSubjectAccessReview{}
		review.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{Verb: verb, Group: resource.Group, Resource: resource.Resource}
		if review, err = c.typed.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{}); err != nil {
			return nil, err
		}
		if !review.Status.Allowed {
			denied = append(denied, verb)
		}
	}
	return denied, nil
}

// Rehearse has the cluster judge every object of a release, and store none.
func (r Release) Rehearse(ctx context.Context, cluster client.Client) error {
	if err := notHelms(ctx, cluster, "upgrade"); err != nil {
		return err
	}
	namespaces, _ := r.Split("Namespace")
	for _, object := range r {
		trial := object.DeepCopy()
		for _, absent := range namespaces {
			if absent.GetName() == object.GetNamespace() {
				trial.SetNamespace(metav1.NamespaceDefault)
			}
		}
		err := apply(ctx, cluster, trial, owner, client.DryRunAll)
		if meta.IsNoMatchError(err) {
			return fmt.Errorf("the cluster does not serve %s; install its CRD, or turn off the value that asks for it", object.GetKind())
		} else if err != nil {
			return err
		}
	}
	return nil
}

// notHelms refuses a cluster where Sealift has another installer.
func notHelms(ctx context.Context, cluster client.Reader, instead string) error {
	account := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ServiceAccount"}}
	if err := cluster.Get(ctx, client.ObjectKey{Namespace: sealiftv1alpha1.SystemNamespace, Name: HubName}, account); err != nil {
		return client.IgnoreNotFound(err)
	}
	if release := account.Annotations["meta.helm.sh/release-name"]; release != "" {
		return fmt.Errorf(`it has Sealift as Helm's release %s; use "helm %s -n %s %[1]s"`, release, instead, account.Annotations["meta.helm.sh/release-namespace"])
	}
	return nil
}
