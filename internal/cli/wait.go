package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/lifecycle"
)

type watchFlags struct {
	on      bool
	timeout time.Duration
}

func (f *watchFlags) add(command *cobra.Command) {
	command.Flags().BoolVarP(&f.on, "watch", "w", false, "show progress until the job ends, and exit 0 only if it succeeds")
	addTimeoutFlag(command, &f.timeout)
}

func (a *app) wait() *cobra.Command {
	var timeout time.Duration
	var which selection
	command := &cobra.Command{
		Use:   "wait NAME... | -l SELECTOR | --all",
		Short: "Wait for jobs to end; exit 0 only if they all succeed",
		RunE: a.withHub(func(ctx context.Context, h *hub, names []string) error {
			found, err := which.some(ctx, h, names)
			if err != nil {
				return err
			}
			limited, cancel := within(ctx, timeout)
			defer cancel()
			err = a.awaitAll(ctx, h, found.jobs, timeout, false)
			for _, sweep := range found.arrays {
				err = errors.Join(err, a.awaitArray(limited, h, sweep, a.Out))
			}
			return err
		}),
		ValidArgsFunction: a.completeJobs,
	}
	addTimeoutFlag(command, &timeout)
	which.add(command, true)
	return command
}

// awaitAll leaves each job's last state in it.
func (a *app) awaitAll(ctx context.Context, h *hub, jobs []*workloadv1beta2.AppWrapper, timeout time.Duration, progress bool) error {
	ctx, cancel := within(ctx, timeout)
	defer cancel()
	began, shown := time.Now(), map[*workloadv1beta2.AppWrapper]string{}
	noted := !progress
	err := h.follow(ctx, jobs, func(job *workloadv1beta2.AppWrapper, gone bool) bool {
		if line := fmt.Sprintf("%-10s %s", job.Status.Phase, lifecycle.Situation(job)); progress && !gone && job.Status.Phase != "" && shown[job] != line {
			if view := new(viewsv1alpha1.Gang); !noted && job.Status.Phase != workloadv1beta2.AppWrapperSuspended {
				if noted = true; h.Get(ctx, client.ObjectKeyFromObject(job), view) == nil && view.StandIn {
					a.tell(standInNote)
				}
			}
			shown[job] = line
			a.tell("%5.1fs  %s  %s", time.Since(began).Seconds(), job.Name, line)
		}
		return gone || job.Status.Phase.Final()
	})
	if err != nil && !errors.Is(err, errTimeout) {
		return err
	}
	var errs []error
	for _, job := range jobs {
		failure := verdict(job, timeout)
		if errs = append(errs, failure); failure == nil && !progress {
			say(a.Out, "%s %s", client.ObjectKeyFromObject(job), lifecycle.Situation(job))
		}
	}
	return errors.Join(errs...)
}

// verdict is nil for a job that has succeeded.
func verdict(job *workloadv1beta2.AppWrapper, waited time.Duration) error {
	switch name := client.ObjectKeyFromObject(job); {
	case job.Status.Phase == workloadv1beta2.AppWrapperSucceeded:
		return nil
	case job.Status.Phase == workloadv1beta2.AppWrapperFailed:
		return fmt.Errorf("%s failed: %s", name, lifecycle.Situation(job))
	case job.DeletionTimestamp != nil:
		return fmt.Errorf("%s was deleted before it ended", name)
	default:
		return fmt.Errorf(`%s has not ended after %s, and goes on; "sealift why %s" says what it is doing`, name, waited, job.Name)
	}
}

// awaitArray is an error unless every index succeeds.
func (a *app) awaitArray(ctx context.Context, h *hub, sweep *sealiftv1alpha1.JobArray, to io.Writer) error {
	switch err, name := h.followArray(ctx, sweep), client.ObjectKeyFromObject(sweep); {
	case errors.Is(err, errTimeout):
		return fmt.Errorf(`%s has not ended, and goes on (%s); "sealift why %s" says what it is doing`, name, counts(sweep), sweep.Name)
	case err != nil:
		return err
	case sweep.Phase() == sealiftv1alpha1.ArraySucceeded:
		say(to, "%s succeeded: %s", name, counts(sweep))
		return nil
	case sweep.DeletionTimestamp != nil:
		return fmt.Errorf("%s was deleted before it ended", name)
	default:
		return fmt.Errorf("%s has %s (%s): %s", name, strings.ToLower(string(sweep.Phase())), counts(sweep), cmp.Or(sweep.Status.Message, `"sealift why `+sweep.Name+`" says which`))
	}
}
