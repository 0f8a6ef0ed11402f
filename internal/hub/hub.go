// Package hub assembles "sealift hub": the controllers, the webhooks and the views, in one process.
package hub

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	policyv1alpha1 "sealift.dev/sealift/api/policy/v1alpha1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/certs"
	"sealift.dev/sealift/internal/clusterapi"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/controller/appwrapper"
	"sealift.dev/sealift/internal/controller/cloudresource"
	"sealift.dev/sealift/internal/controller/cluster"
	"sealift.dev/sealift/internal/controller/clusterjoin"
	"sealift.dev/sealift/internal/controller/jobarray"
	"sealift.dev/sealift/internal/controller/jobnews"
	"sealift.dev/sealift/internal/controller/membercluster"
	"sealift.dev/sealift/internal/controller/meter"
	"sealift.dev/sealift/internal/controller/placement"
	"sealift.dev/sealift/internal/controller/plain"
	"sealift.dev/sealift/internal/controller/plan"
	policycontroller "sealift.dev/sealift/internal/controller/policy"
	"sealift.dev/sealift/internal/controller/propagated"
	"sealift.dev/sealift/internal/controller/provisioner"
	"sealift.dev/sealift/internal/controller/queue"
	"sealift.dev/sealift/internal/controller/resourcebinding"
	"sealift.dev/sealift/internal/controller/rush"
	"sealift.dev/sealift/internal/controller/standing"
	"sealift.dev/sealift/internal/controller/template"
	"sealift.dev/sealift/internal/controller/work"
	"sealift.dev/sealift/internal/install"
	"sealift.dev/sealift/internal/member"
	"sealift.dev/sealift/internal/metrics"
	"sealift.dev/sealift/internal/module"
	"sealift.dev/sealift/internal/templates"
	"sealift.dev/sealift/internal/views"
)

// Options are the hub's settings.
type Options struct {
	// Listen is the address of the webhooks, the views and the probes.
	Listen string
	// CertDir holds their tls.crt and tls.key. If it is empty, the hub makes its own, which last for CertLife.
	CertDir  string
	CertLife time.Duration
	// MetricsListen is the address of the metrics; "0" for none.
	MetricsListen string
	// Profiling adds Go's profiles to what is served there.
	Profiling bool
	// Identity names this replica in the leader's lease. One that restarts under its old name leads again at once.
	Identity string
	// KeepFinished is how long a finished wrapper stays. Zero is for ever.
	KeepFinished time.Duration
	ClusterAPI   install.ClusterAPI
	Beside       install.Beside
	// ModuleSources are the repositories that plans may name.
	ModuleSources module.Allowed
}

// Run serves until ctx ends, or until this replica loses the lead.
func Run(ctx context.Context, config *rest.Config, options Options) error {
	log.SetLogger(klog.Background())
	config = rest.CopyConfig(config)
	config.QPS, config.UserAgent = -1, "sealift-hub" // The API server's own fairness limits us.
	config.DisableCompression = true                 // As for a member.
	clientset, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	var keeper *certs.Keeper
	if options.CertDir == "" {
		if keeper, err = certs.Load(ctx, config, options.CertLife); err != nil {
			return fmt.Errorf("%w; is Sealift installed there?", err)
		}
	}
	if err := detect(ctx, config, &options.Beside); err != nil {
		return err
	}
	server, err := newServer(options, keeper)
	if err != nil {
		return err
	}
	mgr, err := newManager(config, clientset, server, options)
	if err != nil {
		return fmt.Errorf("connecting to the hub's API server: %w", err)
	}
	live, err := client.New(config, client.Options{Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(), HTTPClient: mgr.GetHTTPClient()})
	if err != nil {
		return err
	}
	objects, err := dynamic.NewForConfigAndClient(config, mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	hub := controller.Hub{Client: mgr.GetClient(), Cache: mgr.GetCache(), Live: live, Rush: rush.New(), Templates: templates.NewStore(ctx, objects, mgr.GetRESTMapper())}
	if hub.Beside = options.Beside; hub.Beside.Karmada {
		hub.Client, hub.Live = apart{hub.Client}, apart{hub.Live}
	}
	if hub.ID, err = install.Identity(ctx, live); err != nil {
		return err
	}
	if hub.Home, err = member.Identify(ctx, clientset); err != nil {
		return err
	}
	hub.Members = member.NewRegistry(ctx, hub.ID, func(name, id string) error { return membercluster.Admit(ctx, hub, name, id) })
	if err := controller.Index(ctx, mgr.GetFieldIndexer()); err != nil {
		return fmt.Errorf("reading Works and bindings; are Sealift's CRDs installed? %w", err)
	}
	// Every replica keeps these warm, for the views and for taking over.
	for _, kind := range []client.Object{&workloadv1beta2.AppWrapper{}, &corev1.Namespace{}, &sealiftv1alpha1.CloudResource{}, &policyv1alpha1.PropagationPolicy{}, &policyv1alpha1.ClusterPropagationPolicy{}} {
		if _, err := hub.Cache.GetInformer(ctx, kind); err != nil {
			return err
		}
	}

	if err := queue.CreateDefault(ctx, live); err != nil {
		return err
	}
	placer, err := placement.Add(mgr, hub)
	if err != nil {
		return err
	}
	clusters, err := clusterapi.Add(ctx, mgr, hub, options.ClusterAPI)
	if err != nil {
		return err
	}
	books, err := meter.Add(mgr, hub)
	if err != nil {
		return err
	}
	maker, err := provisioner.Add(mgr, hub, clusters, placer)
	err = errors.Join(err,
		membercluster.Add(mgr, hub, placer),
		appwrapper.Add(mgr, hub, placer, books, options.KeepFinished),
		jobarray.Add(mgr, hub, options.KeepFinished),
		plain.Add(mgr, hub, objects),
		resourcebinding.Add(mgr, hub, placer),
		template.Add(mgr, hub),
		policycontroller.Add(mgr, hub),
		propagated.Add(mgr, hub, placer),
		work.Add(mgr, hub),
		queue.Add(mgr, hub, placer),
		cluster.Add(mgr, hub, clusters),
		clusterjoin.Add(mgr, hub, clusters),
		standing.Add(mgr, hub, clusters),
		plan.Add(mgr, hub, options.ModuleSources),
		cloudresource.Add(mgr, hub, options.ModuleSources),
		jobnews.Add(mgr, hub),
		metrics.Add(mgr, metrics.Sources{Hub: hub, Placer: placer, ClusterAPI: clusters, Meter: books}),
		serve(ctx, mgr, clientset, views.Sources{Hub: hub, Placer: placer, ClusterAPI: clusters, Provisioner: maker, Meter: books}, options.ModuleSources),
	)
	if keeper != nil {
		err = errors.Join(err, mgr.Add(controller.OnEveryReplica(keeper.Run)))
	}
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func detect(ctx context.Context, config *rest.Config, beside *install.Beside) error {
	cluster, err := install.Connect(config)
	if err != nil {
		return err
	}
	return beside.Detect(ctx, cluster)
}
