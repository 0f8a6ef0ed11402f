package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/install"
	"sealift.dev/sealift/internal/local"
	"sealift.dev/sealift/internal/plainjob"
	"sealift.dev/sealift/internal/scheme"
)

// hub is a connection to the hub's API server.
type hub struct {
	client.WithWatch

	// raw serves for the paths that are not objects.
	raw rest.Interface
	// kinds reads what people call a kind, such as deploy.
	kinds meta.RESTMapper
	// namespace is the one in use, and chosen says that a flag named it.
	namespace string
	chosen    bool
}

// addConnectionFlags keeps all but the everyday ones out of each command's help, as kubectl does.
func (a *app) addConnectionFlags(root *cobra.Command) {
	a.flags.CacheDir = nil
	a.flags.AddFlags(root.PersistentFlags())
	all := pflag.NewFlagSet("options", pflag.ContinueOnError)
	root.PersistentFlags().VisitAll(func(flag *pflag.Flag) {
		all.AddFlag(new(*flag))
		flag.Hidden = !slices.Contains([]string{"namespace", "kubeconfig", "context", "as"}, flag.Name)
	})
	root.AddCommand(&cobra.Command{Use: "options", Short: "List the flags that every command takes", Args: takes(0, 0), Run: func(*cobra.Command, []string) {
		say(a.Out, "%s", strings.TrimRight(all.FlagUsages(), "\n"))
	}})
}

// config finds the hub.
func (a *app) config() (*rest.Config, error) {
	home, homeErr := local.FindHome()
	named := *a.flags.KubeConfig
	if named == "" {
		named = os.Getenv(clientcmd.RecommendedConfigPathEnvVar)
	}
	path, _ := filepath.Abs(named)
	running := homeErr == nil && home.Running()
	switch {
	case named != "" && path == home.Kubeconfig() && !running:
		return nil, local.ErrNotRunning
	case named == "" && *a.flags.Context+*a.flags.ClusterName+*a.flags.APIServer == "" && running:
		*a.flags.KubeConfig, a.home = home.Kubeconfig(), home
	case named != "" && path == home.Kubeconfig():
		a.home = home
	}
	// With nothing to go by, kubectl's loader would try a server on port 8080.
	raw, err := a.flags.ToRawKubeConfigLoader().RawConfig()
	switch inCluster := os.Getenv("KUBERNETES_SERVICE_HOST") != ""; {
	case err != nil:
		return nil, err
	case raw.CurrentContext+*a.flags.Context+*a.flags.ClusterName+*a.flags.APIServer != "":
	case named != "":
		return nil, fmt.Errorf(`%s names no cluster to use; name the hub's kubeconfig, or none for the local fleet`, named)
	case inCluster:
		if config, err := rest.InClusterConfig(); err == nil {
			return config, nil
		}
		fallthrough
	default:
		return nil, local.ErrNotRunning
	}
	return a.flags.ToRESTConfig()
}

// clientConfig is config for a command that a person waits for: the libraries neither log, warn nor slow it down.
func (a *app) clientConfig() (*rest.Config, error) {
	quiet()
	config, err := a.config()
	if err == nil {
		config.QPS, config.UserAgent, config.WarningHandler = -1, "sealift/"+version, rest.NoWarnings{}
	}
	return config, err
}

// connect gives a connection that shows the hub's warnings, and waits for a hub that restarts.
func (a *app) connect() (*hub, error) {
	config, err := a.clientConfig()
	if err != nil {
		return nil, err
	}
	config.WarningHandler = rest.NewWarningWriter(a.ErrOut, rest.WarningWriterOptions{Deduplicate: true})
	config.Wrap(a.patient)
	return a.connectWith(config)
}

func (a *app) connectWith(config *rest.Config) (h *hub, err error) {
	h = &hub{}
	if h.namespace, h.chosen, err = a.flags.ToRawKubeConfigLoader().Namespace(); err != nil {
		return nil, err
	}
	connection, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	paths, err := discovery.NewDiscoveryClientForConfigAndClient(config, connection)
	if err != nil {
		return nil, err
	}
	served := memory.NewMemCacheClient(paths)
	h.raw, h.kinds = paths.RESTClient(), restmapper.NewShortcutExpander(restmapper.NewDeferredDiscoveryRESTMapper(served), served, nil)
	h.WithWatch, err = client.NewWithWatch(config, client.Options{Scheme: scheme.Scheme, Mapper: knownKinds(), HTTPClient: connection})
	return h, err
}

// withHub connects before it runs a command.
func (a *app) withHub(run func(ctx context.Context, h *hub, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		h, err := a.connect()
		if err != nil {
			return err
		}
		return run(command.Context(), h, args)
	}
}

// knownKinds spares each command a round of discovery.
func knownKinds() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	add := func(scope meta.RESTScope, version schema.GroupVersion, kinds ...string) {
		for _, kind := range kinds {
			mapper.Add(version.WithKind(kind), scope)
		}
	}
	add(meta.RESTScopeNamespace, corev1.SchemeGroupVersion, "Secret", "ConfigMap")
	add(meta.RESTScopeNamespace, sealiftv1alpha1.GroupVersion, "CloudResource")
	add(meta.RESTScopeNamespace, viewsv1alpha1.GroupVersion, "Gang", "Propagation")
	add(meta.RESTScopeNamespace, workv1alpha2.GroupVersion, workv1alpha2.ResourceKindResourceBinding)
	add(meta.RESTScopeRoot, corev1.SchemeGroupVersion, "Namespace")
	add(meta.RESTScopeRoot, sealiftv1alpha1.GroupVersion, "InstanceCatalog", "MemberCluster", "Queue")
	add(meta.RESTScopeRoot, viewsv1alpha1.GroupVersion, "ClusterPropagation", "MemberUsage")
	add(meta.RESTScopeRoot, workv1alpha2.GroupVersion, workv1alpha2.ResourceKindClusterResourceBinding)
	add(meta.RESTScopeRoot, authenticationv1.SchemeGroupVersion, "SelfSubjectReview")
	add(meta.RESTScopeRoot, authorizationv1.SchemeGroupVersion, "SelfSubjectAccessReview")
	for _, kind := range []schema.GroupVersionKind{wrapperKind, plainjob.Job, plainjob.JobSet} {
		mapper.Add(kind, meta.RESTScopeNamespace)
	}
	// The guess at its plural would be wrong.
	mapper.AddSpecific(sealiftv1alpha1.GroupVersion.WithKind("JobArray"), sealiftv1alpha1.GroupVersion.WithResource("jobarrays"), sealiftv1alpha1.GroupVersion.WithResource("jobarray"), meta.RESTScopeNamespace)
	return mapper
}

var wrapperKind = workloadv1beta2.GroupVersion.WithKind(workloadv1beta2.AppWrapperKind)

func (h *hub) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: h.namespace, Name: name}
}

// administer connects to a cluster that may be no hub, or a broken one, and so repeats no request.
func (a *app) administer() (*install.Cluster, *rest.Config, error) {
	config, err := a.clientConfig()
	if err != nil {
		return nil, nil, err
	}
	config.Timeout = 20 * time.Second
	cluster, err := install.Connect(config)
	return cluster, config, err
}
