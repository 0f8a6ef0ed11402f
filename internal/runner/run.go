package runner

import (
	"context"
	"errors"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sealift.dev/sealift/internal/task"
	"sealift.dev/sealift/internal/terraform"
)

// run is one turn at a task, under its lock.
type run struct {
	*runner
	*task.Task
	held    *lock
	backend *backend
	secrets terraform.Redactor
	// said is when the log was last stored.
	said time.Time
}

func (r *runner) newRun(t *task.Task, held *lock) *run {
	return &run{runner: r, Task: t, held: held, backend: &backend{hub: r.hub, held: held, uid: t.UID(), owner: t.Secret.Annotations}}
}

// errOvertaken ends a run whose order has changed before it did anything.
var errOvertaken = errors.New("the hub wants something else now")

// stuckError is a failure that trying again does not mend.
type stuckError string

func (e stuckError) Error() string { return string(e) }

// take does the next step, and stores the report. When ctx ends, the program is interrupted; the rest goes on.
func (r *run) take(ctx context.Context) error {
	step, report, lasting := r.Next(time.Now()), &r.Report, context.WithoutCancel(ctx)
	if step == task.Nothing {
		return nil
	}
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	keeping, stopKeeping := context.WithCancel(lasting)
	defer stopKeeping()
	go r.held.keep(keeping, interrupt)

	if !r.Answered() {
		report.Failure, report.Failures, report.Interrupted = "", 0, false
	}
	if report.Stuck {
		report.Failure, report.Stuck = "", false
	}
	r.noteInterruption()
	if report.Answered = r.Order.Ask(); step != task.ApplyProposal && step != task.Check {
		report.Proposal = nil
	}
	err := r.do(ctx, step)
	switch _, stuck := errors.AsType[stuckError](err); {
	case errors.Is(err, errLockLost) || apierrors.IsNotFound(err):
		return nil
	case errors.Is(err, errOvertaken) || (err != nil && ctx.Err() != nil):
		// It has stopped in good order, and the next runner plans again at once.
		report.Due, report.Proposal = time.Now(), nil
		r.noteInterruption()
	case err != nil:
		const longest = 8 << 10
		message := r.secrets.Redact(err.Error())
		report.Fail(strings.ToValidUTF8(message[:min(len(message), longest)], ""), time.Now())
		report.Say("Error: " + report.Failure)
		report.Stuck, report.Proposal = stuck, nil
	case report.Proposal != nil && !r.Applied():
		// Planning again would void what someone is reading.
		report.Failure, report.Failures, report.Due = "", 0, time.Time{}
	default:
		report.Failure, report.Failures, report.Due = "", 0, time.Now().Add(wait.Jitter(r.CheckEvery*9/10, 0.2))
	}
	report.Stage = task.Idle
	return persist(lasting, func() error { return r.store(lasting) })
}

func (r *run) noteInterruption() {
	if stage := r.Report.Stage; stage == task.Applying || stage == task.Destroying {
		r.Report.Interrupted, r.Report.Stage = true, task.Idle
		r.Report.Say("The last run was cut short while " + string(stage) + ".")
	}
}

// store writes the report and leaves the order, which the hub may have changed.
func (r *run) store(ctx context.Context, options ...client.MergeFromOption) error {
	next := &task.Task{Secret: r.Secret.DeepCopy()}
	if r.said = time.Now(); !next.Put(task.ReportKey, r.Report) {
		return nil
	}
	if err := r.hub.Patch(ctx, next.Secret, client.MergeFromWithOptions(r.Secret, options...)); err != nil {
		return err
	}
	r.Secret = next.Secret
	return nil
}

// begin records a stage that changes the cloud, in a write that fails unless the order still asks for it.
func (r *run) begin(ctx context.Context, stage task.Stage, record func()) error {
	before := r.Report
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		now, err := readTask(ctx, r.hub, client.ObjectKeyFromObject(r.Secret))
		if err != nil {
			return err
		}
		if now.Order.Hold || now.Order.Ask() != r.Order.Ask() || now.Order.Approved != r.Order.Approved {
			return errOvertaken
		}
		r.Secret, r.Report.Stage = now.Secret, stage
		record()
		return r.store(ctx, client.MergeFromWithOptimisticLock{})
	})
	if err != nil {
		r.Report = before
	}
	return err
}

// sayEvery bounds the writes that progress costs.
const sayEvery = time.Second

func (r *run) say(ctx context.Context, text string) {
	if r.Report.Say(r.secrets.Redact(text)); time.Since(r.said) >= sayEvery && r.Report.Stage != task.Idle {
		_ = r.store(ctx) // The last report has it too.
	}
}
