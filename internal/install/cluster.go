package install

import (
	"context"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sealift.dev/sealift/internal/scheme"
)

// Cluster is an administrator's connection to a cluster that is, or is to be, a hub or a member.
type Cluster struct {
	client.Client
	typed kubernetes.Interface
}

// Connect sends nothing yet.
func Connect(config *rest.Config) (*Cluster, error) {
	typed, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	objects, err := client.New(config, client.Options{Scheme: scheme.Scheme})
	return &Cluster{objects, typed}, err
}

// Version is the cluster's.
func (c *Cluster) Version(ctx context.Context) (string, error) {
	info, err := discovery.ToDiscoveryInterfaceWithContext(c.typed.Discovery()).ServerVersionWithContext(ctx)
	if err != nil {
		return "", err
	}
	return info.GitVersion, nil
}

// Call asks the cluster's API server for a path, once.
func (c *Cluster) Call(ctx context.Context, path string) error {
	return c.typed.Discovery().RESTClient().Get().AbsPath(path).MaxRetries(0).Do(ctx).Error()
}
