package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
)

func (a *app) suspend() *cobra.Command {
	return a.suspension("suspend", "suspended", "Stop jobs and give their room back, using no retry", true)
}

func (a *app) resume() *cobra.Command {
	return a.suspension("resume", "resumed", "Let suspended jobs run again", false)
}

func (a *app) suspension(verb, done, short string, value bool) *cobra.Command {
	var which selection
	command := &cobra.Command{
		Use:   verb + " NAME... | -l SELECTOR | --all",
		Short: short,
		RunE: a.withHub(func(ctx context.Context, h *hub, names []string) error {
			found, err := which.some(ctx, h, names)
			errs := []error{err}
			for _, object := range found.objects() {
				switch err := h.setSuspend(ctx, object, value); {
				case err == nil:
					say(a.Out, "%s %s", client.ObjectKeyFromObject(object), done)
				case len(names) > 0 || !errors.Is(err, errEnded):
					errs = append(errs, err)
				}
			}
			return errors.Join(errs...)
		}),
		ValidArgsFunction: a.completeJobs,
	}
	which.add(command, true)
	return command
}

var errEnded = errors.New("has ended")

// setSuspend changes a job or an array, and never a later one of the same name.
func (h *hub) setSuspend(ctx context.Context, object client.Object, suspend bool) error {
	target, ended := suspensionOf(object, suspend)
	if ended {
		return fmt.Errorf(`%s %w; "sealift rerun %s" runs it again`, client.ObjectKeyFromObject(object), errEnded, object.GetName())
	}
	more := ""
	if sweep, isArray := object.(*sealiftv1alpha1.JobArray); isArray && !suspend && sweep.Phase() == sealiftv1alpha1.ArrayPaused {
		more = `,"keepGoing":true`
	}
	return h.Patch(ctx, target, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"uid":%q},"spec":{"suspend":%t%s}}`, target.GetUID(), suspend, more)))
}

// suspensionOf gives the object whose spec.suspend counts. Suspending a failed job ends its debug hold.
func suspensionOf(object client.Object, suspend bool) (target client.Object, ended bool) {
	switch o := object.(type) {
	case *sealiftv1alpha1.JobArray:
		ended = o.Phase().Final()
	case *workloadv1beta2.AppWrapper:
		if ended = o.Status.Phase.Final(); suspend && o.Status.Phase == workloadv1beta2.AppWrapperFailed {
			return o, false
		}
	}
	return ownerOrSelf(object), ended
}
