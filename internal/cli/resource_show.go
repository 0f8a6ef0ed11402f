package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

func printProposal(to io.Writer, proposal *sealiftv1alpha1.Proposal) {
	say(to, "Changes: %s (digest %s).", proposal.Summary, proposal.Digest)
	for _, change := range proposal.Changes {
		say(to, "  %s %s", change.Action, change.Address)
		for _, detail := range change.Details {
			say(to, "      %s", detail)
		}
	}
}

func printResourceWhy(to io.Writer, r *sealiftv1alpha1.CloudResource) error {
	status := r.Status
	say(to, "CloudResource %s/%s is %s: %s.", r.Namespace, r.Name, cmp.Or(status.Status, "new"), strings.TrimSuffix(cmp.Or(status.Message, "the hub has yet to look at it"), "."))
	for line := range strings.Lines(status.Detail) {
		say(to, "  %s", strings.TrimRight(line, "\n"))
	}
	if status.AvailableRevision != "" {
		say(to, `Note: its plan is at %s now; "sealift resource upgrade %s" moves it there.`, status.AvailableRevision, r.Name)
	}
	if status.Proposal != nil {
		printProposal(to, status.Proposal)
	}
	return nil
}

func printResource(to io.Writer, r *sealiftv1alpha1.CloudResource) error {
	var head table
	head.add("Name:", r.Name)
	head.add("Namespace:", r.Namespace)
	head.add("Plan:", r.Spec.Plan)
	head.add("Revision:", strings.TrimSuffix(fmt.Sprintf("%s (%.12s)", r.Status.Revision, r.Status.Commit), " ()"))
	head.add("Status:", r.Status.Status)
	head.add("Secret:", r.SecretName())
	head.add("Approval:", r.Spec.Approval)
	head.add("On deletion:", r.Spec.DeletionPolicy)
	err := head.print(to, "", 0, 2)
	say(to, "")
	if err := errors.Join(err, printResourceWhy(to, r)); err != nil || len(r.Status.OutputNames) == 0 {
		return err
	}
	outputs := table{{"NAME", "VALUE"}}
	for _, name := range r.Status.OutputNames {
		value, shown := r.Status.Outputs[name]
		if !shown {
			value = "(sensitive; only in the Secret)"
		}
		outputs.add(name, value)
	}
	say(to, "\nOutputs:")
	return outputs.print(to, "  ", 0, 2)
}
