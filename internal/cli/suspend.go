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
	"sealift.dev/sealift/internal/array"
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
	metadata, spec := fmt.Sprintf(`"uid":%q`, target.GetUID()), fmt.Sprintf(`"suspend":%t`, suspend)
	if sweep, isArray := object.(*sealiftv1alpha1.JobArray); isArray && !suspend && sweep.Phase() == sealiftv1alpha1.ArrayPaused {
		spec += `,"keepGoing":true`
	}
	if _, held := object.GetAnnotations()[array.HeldAnnotation]; held && suspend {
		// The suspension is now the person's, and outlasts the array's.
		metadata += fmt.Sprintf(`,"annotations":{%q:null}`, array.HeldAnnotation)
	} else if held {
		// Its array would suspend it again at once.
		key := client.ObjectKey{Namespace: object.GetNamespace(), Name: object.GetLabels()[sealiftv1alpha1.ArrayLabel]}
		if sweep := h.array(ctx, key); sweep != nil && (sweep.Spec.Suspend || sweep.Phase() == sealiftv1alpha1.ArrayPaused) {
			return fmt.Errorf(`%s is held back by its array; "sealift resume %s" lets that go on`, client.ObjectKeyFromObject(object), sweep.Name)
		}
	}
	return h.Patch(ctx, target, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{%s},"spec":{%s}}`, metadata, spec)))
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
