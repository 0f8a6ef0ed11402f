package cli

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apiserver/pkg/storage/names"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// create takes a job or an array. A request whose reply is lost is sent again, so the name
// is settled first, and a field manager of its own tells this call's object from another's.
func (h *hub) create(ctx context.Context, job client.Object, options ...client.CreateOption) error {
	if job.GetName() == "" && job.GetGenerateName() != "" {
		job.SetName(names.SimpleNameGenerator.GenerateName(job.GetGenerateName()))
	}
	manager := "sealift-" + rand.String(8)
	err := h.Create(ctx, job, append(options, client.FieldOwner(manager))...)
	switch {
	case absent(err):
		return fmt.Errorf(`the hub has no namespace %s; "kubectl create namespace %[1]s" makes it`, job.GetNamespace())
	case !apierrors.IsAlreadyExists(err):
		return err
	case h.Get(ctx, client.ObjectKeyFromObject(job), job) == nil &&
		slices.ContainsFunc(job.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == manager }):
		return nil
	}
	return fmt.Errorf(`there is already a job %s in namespace %s; "sealift delete %[1]s" removes it, and "sealift rerun %[1]s" runs it again`, job.GetName(), job.GetNamespace())
}
