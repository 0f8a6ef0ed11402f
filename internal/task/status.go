package task

import (
	"errors"
	"fmt"
	"strings"

	cloudv2beta1 "sealift.dev/sealift/api/cloudresources/v2beta1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/plans"
)

// Standing is how a CloudResource stands, as its status says it.
type Standing struct {
	Status          cloudv2beta1.Status
	Message, Detail string
}

// Standing follows from the task and from problem, which is why the hub could not write a new order, if it could not.
func (t *Task) Standing(resource *sealiftv1alpha1.CloudResource, problem error) Standing {
	r := &t.Report
	_, waits := errors.AsType[plans.WaitError](problem)
	works := r.Attempt != nil && t.Applied() && t.Order.Generation == resource.Generation
	approve := fmt.Sprintf(`"sealift resource approve %s" shows them`, resource.Name)
	var s Standing
	switch proposal := t.Proposal(); {
	case t.Order.Destroy:
		s = t.destruction()
	case problem != nil && works:
		s = Standing{Status: cloudv2beta1.StatusWarning, Message: "it stays as it is: " + problem.Error()}
	case waits:
		s = Standing{Status: cloudv2beta1.StatusPending, Message: problem.Error()}
	case problem != nil:
		s = Standing{Status: cloudv2beta1.StatusError, Message: problem.Error()}
	case r.Stuck && t.Answered():
		s = t.failure(cloudv2beta1.StatusActionRequired, "it cannot go on")
	case works && proposal != nil:
		s = Standing{Status: cloudv2beta1.StatusWarning, Message: "it has drifted, and the changes that repair it wait for approval (" + proposal.Summary + "); " + approve}
	case works && r.Failure != "":
		s = t.failure(cloudv2beta1.StatusWarning, "it could not be checked for drift")
	case works:
		s = Standing{Status: cloudv2beta1.StatusSuccess, Message: "its outputs are in Secret " + resource.SecretName()}
	case proposal != nil:
		s = Standing{Status: cloudv2beta1.StatusActionRequired, Message: "its changes wait for approval (" + proposal.Summary + "); " + approve}
	case r.Failure != "" && t.Answered():
		s = t.failure(cloudv2beta1.StatusError, "it failed")
	case r.Outputs != nil:
		s = t.progress(cloudv2beta1.StatusUpdating)
	default:
		s = t.progress(cloudv2beta1.StatusCreating)
	}
	if r.Interrupted {
		s.Detail = strings.TrimSpace(s.Detail + "\nAn apply was cut short, so something may exist in the cloud that the state lacks.")
	}
	return s
}

func (t *Task) progress(status cloudv2beta1.Status) Standing {
	if t.Report.Stage == Idle {
		return Standing{Status: status, Message: "it waits for a runner"}
	}
	return Standing{Status: status, Message: "Terraform is " + string(t.Report.Stage)}
}

// failure has the cause's first line in its message, and all of it as the detail.
func (t *Task) failure(status cloudv2beta1.Status, what string) Standing {
	const longest = 1000
	first, more, _ := strings.Cut(t.Report.Failure, "\n")
	s := Standing{Status: status, Message: what + ": " + strings.ToValidUTF8(first[:min(len(first), longest)], "")}
	if more != "" || len(first) > longest {
		s.Detail = t.Report.Failure
	}
	return s
}

func (t *Task) destruction() Standing {
	switch r := &t.Report; {
	case r.Stuck && t.Answered():
		return t.failure(cloudv2beta1.StatusDeleteActionRequired, "it cannot be destroyed")
	case r.Failure != "" && t.Answered():
		return t.failure(cloudv2beta1.StatusDeleteError, "it could not be destroyed; its state is kept, and it is tried again, with any edit to its values, unless you set deletionPolicy to Orphan")
	}
	return t.progress(cloudv2beta1.StatusDeleting)
}
