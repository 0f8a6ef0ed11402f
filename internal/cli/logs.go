package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
)

// logFlags say which lines are wanted. A rank or a tail of -1 is all.
type logFlags struct {
	follow              bool
	attempt, rank, tail int
	since               time.Time
}

func (a *app) logs() *cobra.Command {
	var flags logFlags
	var since string
	command := &cobra.Command{
		Use:   "logs NAME | cloudresource/NAME",
		Short: "Print the logs of all of a job's pods, each line after its pod's name",
		Long: "Print the logs of all of a job's pods, each line after its pod's name.\n\n" +
			"Of an attempt whose pods have gone, the hub keeps the last lines of the pod that failed first,\nor of rank 0. Of a cloud resource, it prints Terraform's progress and errors, redacted.",
		Args: takes(1, 1),
		RunE: a.withHub(func(ctx context.Context, h *hub, args []string) error {
			var err error
			if flags.since, err = parseMoment("since", since); err != nil {
				return err
			}
			for name, number := range map[string]int{"rank": flags.rank, "tail": flags.tail} {
				if number < -1 {
					return badFlag(name, strconv.Itoa(number), "must be 0 or more, such as --"+name+" 1")
				}
			}
			if err = noJobError(h.key(args[0])); !strings.Contains(args[0], "/") {
				err = missing(h.key(args[0]), h.jobLogs(ctx, args[0], flags, func(line []byte) error {
					_, err := a.Out.Write(line)
					return err
				}))
			}
			if _, noJob := errors.AsType[noJobError](err); noJob {
				if sweep := h.array(ctx, h.key(args[0])); sweep != nil {
					return a.arrayLogs(ctx, h, sweep, flags)
				}
			}
			resource, findErr := h.findResource(ctx, args[0], err)
			if findErr != nil || resource == nil {
				return cmp.Or(findErr, err)
			}
			return a.resourceLogs(ctx, h, resource, flags.follow)
		}),
		ValidArgsFunction: a.completeJobs,
	}
	command.Flags().BoolVarP(&flags.follow, "follow", "f", false, "wait for the job to start, and go on until it ends")
	command.Flags().IntVar(&flags.attempt, "attempt", 0, "the attempt to show, from 1; the latest if absent")
	command.Flags().IntVar(&flags.rank, "rank", -1, "only this pod, from 0")
	command.Flags().IntVar(&flags.tail, "tail", -1, "only so many of each pod's last lines")
	command.Flags().StringVar(&since, "since", "", "only the lines from a while ago, such as 10m, or from a time in RFC 3339")
	return command
}

func (h *hub) logRequest(name string, flags logFlags) *rest.Request {
	request := h.raw.Get().AbsPath("apis", viewsv1alpha1.GroupVersion.String()).Namespace(h.namespace).Resource(viewsv1alpha1.GangResource).Name(name).SubResource(viewsv1alpha1.LogSubresource)
	if flags.attempt != 0 {
		request.Param(viewsv1alpha1.LogAttempt, strconv.Itoa(flags.attempt))
	}
	for name, number := range map[string]int{viewsv1alpha1.Rank: flags.rank, viewsv1alpha1.LogTail: flags.tail} {
		if number != -1 {
			request.Param(name, strconv.Itoa(number))
		}
	}
	if !flags.since.IsZero() {
		request.Param(viewsv1alpha1.LogSince, flags.since.Format(time.RFC3339))
	}
	return request.Param(viewsv1alpha1.LogFollow, strconv.FormatBool(flags.follow))
}

var errCut = errors.New("the hub broke off the log")

func stream(ctx context.Context, request *rest.Request, take func(line []byte) error) error {
	body, err := request.Stream(ctx)
	if err != nil {
		return err
	}
	defer body.Close()
	for lines := bufio.NewReader(body); ; {
		line, err := lines.ReadBytes('\n')
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return cmp.Or(ctx.Err(), errCut)
		}
		if err := take(line); err != nil {
			return err
		}
	}
}

// jobLogs follows across a restart of the hub. The hub then sends each pod's log from
// the same start, so as many lines are passed over as have been shown of it.
func (h *hub) jobLogs(ctx context.Context, name string, flags logFlags, take func(line []byte) error) error {
	shown := map[string]int{}
	for {
		again := maps.Clone(shown)
		err := stream(ctx, h.logRequest(name, flags), func(line []byte) error {
			pod, _, _ := bytes.Cut(line, []byte(" "))
			if again[string(pod)] > 0 {
				again[string(pod)]--
				return nil
			}
			shown[string(pod)]++
			return take(line)
		})
		if !flags.follow || !errors.Is(err, errCut) {
			return err
		}
		// A tail would start elsewhere now. The lines of the last second may then be shown twice.
		if flags.tail != -1 {
			flags.tail, flags.since, shown = -1, time.Now(), map[string]int{}
		}
	}
}

// arrayLogs prints those of each index that has started: in order or, when it follows, as they come.
func (a *app) arrayLogs(ctx context.Context, h *hub, sweep *sealiftv1alpha1.JobArray, flags logFlags) error {
	var writing sync.Mutex
	var streams sync.WaitGroup
	var read atomic.Bool
	begun := sets.New[types.UID]()
	copyOut := func(name string) {
		err := h.jobLogs(ctx, name, flags, func(line []byte) error {
			writing.Lock()
			defer writing.Unlock()
			_, err := a.Out.Write(line)
			return err
		})
		if err == nil {
			read.Store(true)
		} else if ctx.Err() == nil {
			a.tell("%s: %s", name, strings.TrimPrefix(explain(err), name+" "))
		}
	}
	show := func(job *workloadv1beta2.AppWrapper, _ bool) bool {
		if meta.FindStatusCondition(job.Status.Conditions, string(workloadv1beta2.ResourcesDeployed)) == nil || begun.Has(job.UID) {
			return false
		}
		if begun.Insert(job.UID); flags.follow && !job.Status.Phase.Final() {
			streams.Go(func() { copyOut(job.Name) })
		} else {
			copyOut(job.Name)
		}
		return false
	}
	defer streams.Wait()
	if flags.follow && !sweep.Phase().Final() {
		watching, stop := context.WithCancel(ctx)
		ended := make(chan error, 1)
		options := indexesOf(sweep)
		go func() {
			defer stop()
			ended <- h.followArray(ctx, sweep)
		}()
		_ = each(watching, h, &workloadv1beta2.AppWrapperList{}, options, show) // It ends only with the array.
		if err := <-ended; err != nil {
			return err
		}
	}
	jobs, err := h.indexes(ctx, sweep)
	for _, job := range jobs {
		show(job, false)
	}
	switch {
	case err != nil || flags.follow || read.Load():
		return err
	case len(begun) == 0:
		return fmt.Errorf(`no index of %s has started, so it has no logs; "sealift why %[1]s" says what it waits for`, sweep.Name)
	}
	return fmt.Errorf("no log of %s could be read", sweep.Name)
}

// resourceLogs follows until the runners have nothing more to do, or the resource has gone.
func (a *app) resourceLogs(ctx context.Context, h *hub, resource *sealiftv1alpha1.CloudResource, follow bool) error {
	shown := 0
	return wait.PollUntilContextCancel(ctx, 500*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		var log viewsv1alpha1.ResourceLog
		if err := askView(ctx, h.raw.Get().Namespace(resource.Namespace).Resource(viewsv1alpha1.ResourceLogResource).Name(resource.Name), &log); err != nil {
			return true, client.IgnoreNotFound(err)
		}
		for _, line := range log.Lines[min(max(shown-log.Dropped, 0), len(log.Lines)):] {
			say(a.Out, "%s", line)
		}
		if shown = log.Dropped + len(log.Lines); shown == 0 && (!follow || !log.Busy) {
			a.tell("Terraform has not run for it yet: %s.", resource.Status.Message)
		}
		return !follow || !log.Busy, nil
	})
}
