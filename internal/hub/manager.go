package hub

import (
	"net/http"
	"net/http/pprof"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/install"
	"sealift.dev/sealift/internal/scheme"
	"sealift.dev/sealift/internal/task"
)

// newManager puts every client that is made from the manager or its config behind the fence. The clientset stays outside it.
func newManager(config *rest.Config, clientset kubernetes.Interface, server webhook.Server, options Options) (manager.Manager, error) {
	lock, err := resourcelock.New(resourcelock.LeasesResourceLock, sealiftv1alpha1.SystemNamespace, install.HubName,
		clientset.CoreV1(), clientset.CoordinationV1(), resourcelock.ResourceLockConfig{Identity: options.Identity})
	if err != nil {
		return nil, err
	}
	narrowed := map[client.Object]cache.ByObject{&corev1.Secret{}: {
		Namespaces: map[string]cache.Config{sealiftv1alpha1.SystemNamespace: {}, sealiftv1alpha1.RunnerNamespace: {FieldSelector: fields.OneTermEqualSelector("type", string(task.Type))}},
		Field:      fields.OneTermEqualSelector("type", string(corev1.SecretTypeOpaque)), // Members' credentials, and not kept logs.
	}}
	if options.Beside.Karmada {
		hideKarmadas(narrowed)
	}
	metrics := metricsserver.Options{BindAddress: options.MetricsListen}
	if options.Profiling {
		metrics.ExtraHandlers = map[string]http.Handler{"/debug/pprof/": http.HandlerFunc(pprof.Index), "/debug/pprof/profile": http.HandlerFunc(pprof.Profile)}
	}
	lead := newTenure(lock)
	config = rest.CopyConfig(config)
	config.Dial = lead.dial
	mgr, err := manager.New(config, manager.Options{
		Scheme: scheme.Scheme,
		Cache: cache.Options{
			SyncPeriod:       new(time.Duration(0)),
			DefaultTransform: cache.TransformStripManagedFields(),
			ByObject:         narrowed,
		},
		Client:                              client.Options{Cache: &client.CacheOptions{EnableReadYourWritesConsistency: new(true)}},
		LeaderElection:                      true,
		LeaderElectionID:                    install.HubName,
		LeaderElectionResourceLockInterface: lead,
		LeaseDuration:                       new(leaseDuration),
		RenewDeadline:                       new(renewWithin),
		RetryPeriod:                         new(renewEvery),
		LeaderElectionReleaseOnCancel:       true,
		GracefulShutdownTimeout:             new(3 * time.Second),
		WebhookServer:                       server,
		Metrics:                             metrics,
	})
	if err != nil {
		return nil, err
	}
	return mgr, mgr.Add(controller.OnEveryReplica(lead.watch))
}
