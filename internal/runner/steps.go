package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sealift.dev/sealift/internal/task"
	"sealift.dev/sealift/internal/terraform"
)

// largestOutputs leaves the task's Secret room for the order and the log.
const largestOutputs = 256 << 10

func (r *run) do(ctx context.Context, step task.Step) error {
	r.secrets.Add(r.Order.Git.Token)
	for _, secret := range r.allSecrets() {
		r.secrets.AddJSON(secret)
	}
	if step == task.ListVersions {
		return r.listVersions(ctx)
	}
	lasting := context.WithoutCancel(ctx)
	if err := r.backend.load(lasting); err != nil {
		return err
	}
	for _, dir := range slices.Compact([]string{r.held.dir, cmp.Or(r.held.inherited, r.held.dir)}) {
		if err := r.clear(lasting, dir); err != nil {
			return err
		}
	}
	r.hideOutputs()
	var err error
	if step == task.Destroy {
		err = r.destroy(ctx)
	} else {
		err = r.converge(ctx, step)
	}
	// A failed apply may have made a secret that its error then quotes.
	defer r.hideOutputs()
	return errors.Join(r.clear(lasting, r.held.dir), err)
}

// clear removes a run's folder, with the values in it, once no state is left there alone.
func (r *run) clear(ctx context.Context, dir string) error {
	if filepath.Base(dir) != string(r.UID()) {
		return nil
	}
	if err := r.backend.rescue(ctx, dir); err != nil {
		return err
	}
	return os.RemoveAll(dir)
}

func (r *run) converge(ctx context.Context, step task.Step) (err error) {
	report := &r.Report
	if step != task.Check {
		report.Stage = task.Planning
		if err := r.store(ctx); err != nil {
			return err
		}
	}
	attempt := task.Attempt{Inputs: r.Order.Inputs, Cloud: r.Order.Plan.Cloud, Workspace: r.Order.Workspace, Creating: ptr.Deref(report.Attempt, task.Attempt{}).Creating}
	attempt.Secrets = r.allSecrets()
	if attempt.Module, err = r.pin(ctx); err != nil {
		return err
	}
	if report.Outputs != nil && r.backend.state() == nil {
		return stuckError("its state has gone, and planning without it would make everything twice; restore Secret " + r.backend.secret.Name)
	}
	return r.open(ctx, attempt, func(w *terraform.Workspace, archive []byte) error {
		if step == task.ApplyProposal && r.restore(ctx, w, attempt) {
			return r.apply(ctx, w, attempt, archive, report.Proposal.Creates)
		}
		if step == task.Check {
			w.Say = func(string) {} // A check that finds nothing is no news.
		} else {
			r.say(ctx, fmt.Sprintf("Planning %s at %s (%.12s).", attempt.Module.Source, attempt.Module.Revision, attempt.Module.Commit))
		}
		planned, err := w.Plan(ctx)
		switch w.Say = func(text string) { r.say(ctx, text) }; {
		case err != nil:
			return err
		case !planned.Changes && r.Applied():
			report.Proposal = nil
			return nil
		case planned.Changes && (r.Order.Manual || (step == task.Check && !r.Order.Repair) || planned.Destroys(attempt.Creating)):
			return r.propose(ctx, w, attempt, planned)
		}
		return r.apply(ctx, w, attempt, archive, planned.Creates())
	})
}

// digest is what an approval names.
func (r *run) digest(attempt task.Attempt, saved []byte) string {
	return task.DigestOf(attempt.Module, attempt.Values, r.serial(), saved)
}

func (r *run) serial() int64 { return ptr.Deref(r.backend.state(), state{}).Serial }

func (r *run) propose(ctx context.Context, w *terraform.Workspace, attempt task.Attempt, planned terraform.Planned) error {
	shown, err := w.Show(ctx, &r.secrets, r.sensitiveOutputs())
	saved, readErr := os.ReadFile(w.PlanFile())
	if err := errors.Join(err, readErr); err != nil {
		return err
	}
	// Drift that is still the same keeps its proposal, which someone may be reading.
	if old := r.Report.Proposal; old != nil && old.Digest != r.Order.Approved && old.Serial == r.serial() && equality.Semantic.DeepEqual(old.Changes, shown.Changes) {
		return nil
	}
	if len(saved) > largestSecret {
		return fmt.Errorf("its saved plan has %d KiB, and a Secret holds 1,024; split the module", len(saved)>>10)
	}
	if err := put(ctx, r.hub, task.Secret(task.PlanRole, r.UID()), saved, nil); err != nil {
		return fmt.Errorf("storing its saved plan: %w", err)
	}
	shown.Digest = r.digest(attempt, saved)
	r.Report.Proposal = &task.Proposal{Proposal: shown, Serial: r.serial(), Creates: planned.Creates()}
	r.Report.Say("These changes wait for approval: " + shown.Summary + ".")
	return nil
}

// restore puts back the plan that was approved, and reports whether everything that its digest covers is still the same.
func (r *run) restore(ctx context.Context, w *terraform.Workspace, attempt task.Attempt) bool {
	stored := task.Secret(task.PlanRole, r.UID())
	return r.hub.Get(ctx, client.ObjectKeyFromObject(stored), stored) == nil && r.digest(attempt, stored.Data[dataKey]) == r.Order.Approved &&
		os.WriteFile(w.PlanFile(), stored.Data[dataKey], 0o600) == nil
}

// apply records its attempt first, so that whatever it makes can be destroyed, however it ends.
func (r *run) apply(ctx context.Context, w *terraform.Workspace, attempt task.Attempt, archive []byte, creates []string) error {
	report := &r.Report
	last := ptr.Deref(report.Attempt, task.Attempt{}).Module
	attempt.Creating = sets.List(sets.New(attempt.Creating...).Insert(creates...))
	if err := r.begin(ctx, task.Applying, func() { report.Attempt, report.Applied, report.Proposal = &attempt, "", nil }); err != nil {
		return err
	}
	if last != attempt.Module && len(archive) <= largestSecret {
		if err := put(ctx, r.hub, task.Secret(task.ModuleRole, r.UID()), archive, map[string]string{commitLabel: attempt.Module.Commit}); err != nil {
			return fmt.Errorf("keeping its module: %w", err)
		}
	}
	if err := w.Apply(ctx); err != nil {
		return errors.Join(r.backend.failure, err)
	}
	outputs := r.outputs()
	text, _ := json.Marshal(outputs) // They came from JSON.
	if attempt.Creating = nil; len(text) > largestOutputs {
		return fmt.Errorf("its outputs have %d KiB, and may have %d", len(text)>>10, largestOutputs>>10)
	}
	report.Applied, report.Outputs = attempt.Digest(), outputs
	return nil
}

func (r *run) destroy(ctx context.Context) error {
	attempt := r.Report.Attempt
	if attempt != nil && r.backend.state() == nil {
		return stuckError("an apply was begun, and there is no state, so what it made is unknown; look in the cloud, and then set its deletionPolicy to Orphan")
	}
	if attempt != nil {
		next := *attempt
		if r.Order.Amended && r.Order.Module.Source == next.Module.Source && r.Order.Module.Revision == next.Module.Revision {
			next.Values, next.Secrets = r.Order.Values, r.allSecrets()
		}
		err := r.open(ctx, next, func(w *terraform.Workspace, archive []byte) error {
			if next.Digest() != attempt.Digest() && planUpdates(ctx, w) {
				if err := r.apply(ctx, w, next, archive, nil); err != nil {
					return err
				}
			}
			if err := r.begin(ctx, task.Destroying, func() { r.Report.Applied = "" }); err != nil {
				return err
			}
			return w.Destroy(ctx)
		})
		if err != nil {
			return errors.Join(r.backend.failure, err)
		}
	}
	r.Report.Destroyed = true
	return nil
}

// planUpdates saves a plan that changes what is left in place, as lifting a protection takes, and makes nothing again. It reports whether there is one.
func planUpdates(ctx context.Context, w *terraform.Workspace) bool {
	var updated []string
	planned, err := w.Plan(ctx)
	for _, action := range planned.Actions {
		if action.Action == "update" {
			updated = append(updated, action.Resource.Addr)
		}
	}
	if err != nil || len(updated) == 0 {
		return false
	}
	planned, err = w.Plan(ctx, updated...)
	return err == nil && len(planned.Creates()) == 0 && !planned.Destroys(nil)
}
