// Package runner is "sealift runner": it carries out the hub's tasks with the real Terraform. It has rights in one
// namespace only, so a module never runs beside the members' credentials or a team's Secrets. Any number may run at once.
//
//	lock       one runner at a time for each task, and when a dead one's lock may be taken
//	run        one turn at a task, and its report
//	module     the module's versions, its commit and its folder
//	steps      plan, apply, destroy
//	secrets    the cloud's credentials, and all else that must be shown nowhere
//	state      Terraform's backend
//	presence   that a runner is there, for "sealift check"
package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/module"
	"sealift.dev/sealift/internal/scheme"
	"sealift.dev/sealift/internal/task"
	"sealift.dev/sealift/internal/terraform"
)

// Options are a runner's settings.
type Options struct {
	// Dir holds its caches and the folders of its runs. It must outlast the process, for a crash to be recovered from.
	Dir string
	// Terraform names the program; empty for whichever is on PATH. ProviderMirror is a folder; empty for the registries.
	Terraform, ProviderMirror string
	Concurrency               int
	// CheckEvery is about how often it looks for drift and for newer versions.
	CheckEvery time.Duration
	// Token, if set, is a file that every program holds open.
	Token *os.File
}

// The defaults of Options.
const (
	DefaultConcurrency = 4
	DefaultCheckEvery  = time.Hour
)

type runner struct {
	Options
	cached  client.Reader
	hub     client.Client
	modules module.Fetcher
	name    string
	// downloading is held through an init that may fill the provider cache, which is not safe for two at once.
	downloading sync.Mutex
}

// Run serves until ctx ends. It then interrupts its programs once, and waits for them.
func Run(ctx context.Context, config *rest.Config, options Options) (err error) {
	log.SetLogger(klog.Background())
	config = rest.CopyConfig(config)
	config.QPS, config.UserAgent = -1, "sealift-runner"
	if options.Dir, err = filepath.Abs(options.Dir); err != nil {
		return err
	}
	mgr, err := manager.New(config, manager.Options{
		Scheme: scheme.Scheme, Metrics: metricsserver.Options{BindAddress: "0"}, GracefulShutdownTimeout: new(time.Duration(-1)),
		Cache: cache.Options{
			SyncPeriod: new(time.Duration(0)), DefaultNamespaces: map[string]cache.Config{sealiftv1alpha1.RunnerNamespace: {}},
			DefaultFieldSelector: fields.OneTermEqualSelector("type", string(task.Type)),
		},
	})
	if err != nil {
		return fmt.Errorf("connecting to the hub's API server: %w", err)
	}
	host, _ := os.Hostname() // The name is only for people.
	r := &runner{Options: options, cached: mgr.GetCache(), name: fmt.Sprintf("%s, process %d", host, os.Getpid())}
	r.modules = module.Fetcher{Cache: filepath.Join(r.Dir, "modules"), Env: append(terraform.Inherited(), "GIT_CONFIG_GLOBAL="+os.DevNull)}
	if r.hub, err = client.New(config, client.Options{Scheme: scheme.Scheme, Mapper: mgr.GetRESTMapper(), HTTPClient: mgr.GetHTTPClient()}); err != nil {
		return err
	}
	settings := controller.Options(options.Concurrency)
	settings.ReconciliationTimeout = 0 // A database may take an hour.
	if err := builder.ControllerManagedBy(mgr).Named("task").For(&corev1.Secret{}).WithOptions(settings).Complete(r); err != nil {
		return err
	}
	if err := mgr.Add(manager.RunnableFunc(r.announce)); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func readTask(ctx context.Context, from client.Reader, key client.ObjectKey) (*task.Task, error) {
	secret := &corev1.Secret{}
	if err := from.Get(ctx, key, secret); err != nil {
		return nil, err
	}
	return task.Read(secret)
}

// Reconcile decides from the cache whether to take the lock, and again from a live read once it has.
func (r *runner) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	t, err := readTask(ctx, r.cached, request.NamespacedName)
	if err != nil || ctx.Err() != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	step := t.Next(time.Now())
	// A runner may have died between its last report and the end of its lock.
	if step == task.Nothing && !r.locked(ctx, t.UID()) {
		if t.Order.Hold || t.Report.Destroyed {
			return reconcile.Result{}, nil
		}
		return controller.At(t.Report.Due), nil
	}
	held, err := r.lock(ctx, t.UID())
	if busy, taken := errors.AsType[*busyError](err); taken {
		return reconcile.Result{RequeueAfter: time.Second}, controller.IgnoreStale(r.reportSilence(ctx, t, busy))
	} else if err != nil {
		return reconcile.Result{}, err
	}
	// What has begun must be recorded, even while the runner stops.
	lasting := context.WithoutCancel(ctx)
	if t, err = readTask(lasting, r.hub, request.NamespacedName); err == nil {
		err = r.newRun(t, held).take(ctx)
	}
	if err := errors.Join(client.IgnoreNotFound(err), held.release(lasting)); err != nil || t == nil {
		return reconcile.Result{}, err
	}
	return controller.At(t.Report.Due), nil
}

// reportSilence leaves the lock alone, and says what a person can do.
func (r *runner) reportSilence(ctx context.Context, t *task.Task, busy *busyError) error {
	if !busy.silent || t.Report.Stuck {
		return nil
	}
	t.Report.Answered, t.Report.Stuck, t.Report.Failure = t.Order.Ask(), true, busy.Error()
	t.Put(task.ReportKey, t.Report)
	return r.hub.Update(ctx, t.Secret)
}
