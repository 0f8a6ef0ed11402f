package local

import (
	"context"
	"errors"
	"time"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"sealift.dev/sealift/internal/install"
)

func restConfig(kubeconfig, server string) (*rest.Config, error) {
	config, err := clientcmd.BuildConfigFromFlags(server, kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS, config.Timeout, config.WarningHandler = -1, 30*time.Second, rest.NoWarnings{}
	return config, nil
}

func discoveryClient(kubeconfig, server string) (*discovery.DiscoveryClient, error) {
	config, err := restConfig(kubeconfig, server)
	if err != nil {
		return nil, err
	}
	return discovery.NewDiscoveryClientForConfig(config)
}

// connect returns a client once a cluster's API server is ready.
func connect(ctx context.Context, kubeconfig string) (*install.Cluster, error) {
	config, err := restConfig(kubeconfig, "")
	if err = errors.Join(err, awaitReadyz(ctx, kubeconfig, "")); err != nil {
		return nil, err
	}
	return install.Connect(config)
}
