package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sealift.dev/sealift/internal/module"
	"sealift.dev/sealift/internal/plans"
	"sealift.dev/sealift/internal/task"
	"sealift.dev/sealift/internal/terraform"
)

// candidates bounds the versions that are read for one plan.
const candidates = 10

func (r *run) listVersions(ctx context.Context) error {
	ref := r.Order.Module
	versions, err := r.modules.Versions(ctx, ref.Source, r.Order.Git)
	if err != nil {
		return fmt.Errorf("reading %s: %w", ref.Source, err)
	}
	r.Report.Newer, r.Report.Candidates = plans.Newer(ref.Revision, versions), nil
	for _, version := range r.Report.Newer {
		if len(r.Report.Candidates) < candidates && plans.SameSeries(ref.Revision, version) {
			// One that cannot be read is no candidate.
			if info, err := r.modules.Inspect(ctx, module.Ref{Source: ref.Source, Revision: version}, r.Order.Git); err == nil {
				r.Report.Candidates = append(r.Report.Candidates, info)
			}
		}
	}
	return nil
}

// pin resolves the order's revision once. A tag that is moved later changes nothing that has been applied.
func (r *run) pin(ctx context.Context) (module.Ref, error) {
	ref := r.Order.Module
	known := []module.Ref{ptr.Deref(r.Report.Attempt, task.Attempt{}).Module}
	if r.Report.Proposal != nil {
		known = append(known, r.Report.Module)
	}
	for _, other := range known {
		// Until an apply has succeeded, a mended branch or tag is taken up.
		if other.Source == ref.Source && other.Revision == ref.Revision && (r.Report.Outputs != nil || r.Report.Proposal != nil) {
			ref.Commit = other.Commit
		}
	}
	ref, err := r.modules.Resolve(ctx, ref, r.Order.Git)
	if err == nil && ref != r.Report.Module {
		r.Report.Module, r.Report.Providers = ref, ""
	}
	return ref, err
}

const commitLabel = "sealift.dev/commit"

// archive falls back on the copy that was kept at the last apply, so that a repository which has gone keeps nothing from being destroyed.
func (r *run) archive(ctx context.Context, ref module.Ref) ([]byte, error) {
	archive, err := r.modules.Archive(ctx, ref, r.Order.Git)
	if kept := task.Secret(task.ModuleRole, r.UID()); err != nil && r.hub.Get(ctx, client.ObjectKeyFromObject(kept), kept) == nil && kept.Labels[commitLabel] == ref.Commit {
		return kept.Data[dataKey], nil
	}
	return archive, err
}

// open lends a function the module, initialised. Its folder is the same in each run, since a module may use its path.
func (r *run) open(ctx context.Context, attempt task.Attempt, use func(w *terraform.Workspace, archive []byte) error) (err error) {
	w := &terraform.Workspace{
		Home: filepath.Join(r.held.dir, "home"), Mirror: r.ProviderMirror, Cache: filepath.Join(r.Dir, "providers"), Hold: []*os.File{r.Token, r.held.proof},
		Say: func(text string) { r.say(ctx, text) },
	}
	if w.Program, err = terraform.Find(r.Terraform); err != nil {
		return err
	}
	archive, err := r.archive(ctx, attempt.Module)
	if err != nil {
		return err
	}
	if w.Dir, err = module.Unpack(archive, attempt.Module, filepath.Join(r.held.dir, "module")); err != nil {
		return err
	}
	source, err := module.ParseSource(attempt.Module.Source)
	if err := errors.Join(err, os.MkdirAll(w.Home, 0o700)); err != nil {
		return err
	}
	backend, stop, err := r.backend.serve(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stop()) }()
	git, gitErr := r.Order.Git.Environment(source, w.Home)
	cloud, err := r.credentials(ctx, attempt.Cloud, attempt.Workspace)
	if w.Env = slices.Concat(cloud, git, backend); gitErr != nil || err != nil {
		return errors.Join(gitErr, err)
	}
	if err := r.initialise(ctx, w, attempt); err != nil {
		return err
	}
	w.Env = slices.Concat(cloud, backend) // Only fetching other modules needs the repository's credential.
	return use(w, archive)
}

// initialise holds a module with no lock file to the providers that its first run chose.
func (r *run) initialise(ctx context.Context, w *terraform.Workspace, attempt task.Attempt) error {
	lockFile, same := filepath.Join(w.Dir, terraform.LockFile), r.Report.Module == attempt.Module
	if same && r.Report.Providers != "" {
		if err := os.WriteFile(lockFile, []byte(r.Report.Providers), 0o600); err != nil {
			return err
		}
	}
	if module.Downloads(w.Dir) {
		r.downloading.Lock()
		defer r.downloading.Unlock()
	}
	err := w.Init(ctx, attempt.Values)
	if chosen, _ := os.ReadFile(lockFile); err == nil && same {
		r.Report.Providers = string(chosen)
	}
	return err
}
