package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

func (a *app) resource() *cobra.Command {
	return parent("resource", "Look after buckets, databases and other cloud resources", a.listResources(), a.approve(), a.upgrade())
}

func (h *hub) resource(ctx context.Context, name string) (*sealiftv1alpha1.CloudResource, error) {
	resource := &sealiftv1alpha1.CloudResource{}
	err := h.Get(ctx, h.key(name), resource)
	if absent(err) {
		err = fmt.Errorf(`there is no CloudResource %s in namespace %s; "sealift resource list -A" shows them all`, name, h.namespace)
	}
	return resource, err
}

// findResource takes cloudresource/NAME, or a NAME that no job has. It is nil for anything else.
func (h *hub) findResource(ctx context.Context, target string, cause error) (resource *sealiftv1alpha1.CloudResource, err error) {
	word, name, qualified := strings.Cut(target, "/")
	if word, _, _ = strings.Cut(strings.ToLower(word), "."); qualified && slices.Contains([]string{"cloudresource", "cloudresources", "resource"}, word) {
		return h.resource(ctx, name)
	}
	if _, noJob := errors.AsType[noJobError](cause); noJob && !qualified {
		if found, err := h.resource(ctx, target); err == nil {
			resource = found
		}
	}
	return resource, nil
}

func (a *app) listResources() *cobra.Command {
	var everywhere bool
	var selector string
	output := newOutput()
	command := &cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: "List the cloud resources", Args: takes(0, 0),
		RunE: a.withHub(func(ctx context.Context, h *hub, _ []string) error {
			var list sealiftv1alpha1.CloudResourceList
			namespace, first := h.namespace, 1
			if everywhere {
				namespace, first = "", 0
			}
			option, err := matching(selector)
			if err == nil {
				err = h.List(ctx, &list, client.InNamespace(namespace), option)
			}
			if err != nil {
				return err
			}
			if !output.isTable() {
				return printObjects(output, a.Out, pointers(list.Items), false)
			}
			t := table{{"NAMESPACE", "NAME", "PLAN", "REVISION", "STATUS", "AGE", "MESSAGE"}}
			for _, r := range list.Items {
				t.add(r.Namespace, r.Name, r.Spec.Plan, r.Status.Revision, r.Status.Status, age(r.CreationTimestamp), r.Status.Message)
			}
			return output.printTable(a.Out, t, first, len(t[0]))
		}),
	}
	command.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "list those of every namespace")
	addSelectorFlag(command, &selector)
	output.add(command)
	return command
}

func (a *app) approve() *cobra.Command {
	var yes bool
	var digest string
	command := &cobra.Command{
		Use: "approve NAME", Short: "Show the changes that wait for approval, and have exactly those applied", Args: takes(1, 1),
		RunE: a.withHub(func(ctx context.Context, h *hub, args []string) error {
			resource, err := h.resource(ctx, args[0])
			if err != nil {
				return err
			}
			proposal := resource.Status.Proposal
			switch {
			case proposal == nil || resource.Status.LastReconcile.Generation != resource.Generation:
				return fmt.Errorf(`%s has no changes that wait for approval; "sealift why cloudresource/%[1]s" says how it stands`, resource.Name)
			case digest != "" && digest != proposal.Digest:
				return fmt.Errorf("those changes are void; the ones that wait now have the digest %s", proposal.Digest)
			}
			if printProposal(a.Out, proposal); !yes && digest == "" && !a.confirm(ctx, "Apply them?") {
				return fmt.Errorf(`nothing was approved; --digest %s approves exactly these with no question, and --yes whatever waits`, proposal.Digest)
			}
			before := resource.DeepCopy()
			metav1.SetMetaDataAnnotation(&resource.ObjectMeta, sealiftv1alpha1.ApprovedAnnotation, proposal.Digest)
			if err := h.Patch(ctx, resource, client.MergeFrom(before)); err != nil {
				return err
			}
			if now := resource.Status.Proposal; now == nil || now.Digest != proposal.Digest || resource.Generation != before.Generation {
				return errors.New("it has changed since those were shown, so they will not be applied; look again")
			}
			say(a.Out, "%s/%s approved", resource.Namespace, resource.Name)
			return nil
		}),
	}
	command.Flags().StringVar(&digest, "digest", "", "approve only the changes that were shown with this digest")
	addYesFlag(command, &yes)
	return command
}

func (a *app) upgrade() *cobra.Command {
	return &cobra.Command{
		Use: "upgrade NAME", Short: "Move a cloud resource to its plan's present revision", Args: takes(1, 1),
		RunE: a.withHub(func(ctx context.Context, h *hub, args []string) error {
			resource, err := h.resource(ctx, args[0])
			if err != nil {
				return err
			}
			before := resource.DeepCopy()
			if resource.Spec.Revision = resource.Status.AvailableRevision; resource.Spec.Revision == "" {
				say(a.Out, "%s/%s is at its plan's revision already", resource.Namespace, resource.Name)
				return nil
			}
			if err = h.Patch(ctx, resource, client.MergeFrom(before)); err == nil {
				say(a.Out, "%s/%s moves from %s to %s", resource.Namespace, resource.Name, before.Status.Revision, resource.Spec.Revision)
			}
			return err
		}),
	}
}
