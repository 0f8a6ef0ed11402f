package local

import (
	"context"
	"errors"
	"path/filepath"

	"sealift.dev/sealift/internal/local/pki"
)

// store is an etcd. The hub and the fleet file's members share one, each under its own prefix.
type store struct {
	url  string
	ca   *pki.Authority
	pair pki.Pair
}

// startStore starts its names with a prefix, and keeps its files in a folder.
func (s *supervisor) startStore(ctx context.Context, prefix, dir string) (store, error) {
	ca, caErr := pki.LoadOrCreate(filepath.Join(dir, "pki", "etcd-ca"))
	port, portErr := s.ports.take(ctx, prefix+"etcd")
	peerPort, peerErr := s.ports.take(ctx, prefix+"etcd-peer")
	if err := errors.Join(caErr, portErr, peerErr); err != nil {
		return store{}, err
	}
	etcd, peer := store{url: "https://" + address(port), ca: ca, pair: pki.At(filepath.Join(dir, "pki", "etcd"))}, "https://"+address(peerPort)
	if err := ca.Peer(etcd.pair); err != nil {
		return store{}, err
	}
	s.start(prefix+"etcd", false, s.Kube, "etcd", "--name=local", "--data-dir="+filepath.Join(dir, "etcd"), "--log-level=warn",
		"--listen-client-urls="+etcd.url, "--advertise-client-urls="+etcd.url,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=local="+peer,
		"--cert-file="+etcd.pair.Cert, "--key-file="+etcd.pair.Key, "--client-cert-auth", "--trusted-ca-file="+ca.Cert,
		"--peer-cert-file="+etcd.pair.Cert, "--peer-key-file="+etcd.pair.Key, "--peer-client-cert-auth", "--peer-trusted-ca-file="+ca.Cert,
		// It has no peer to wait for.
		"--heartbeat-interval=20", "--election-timeout=100")
	return etcd, awaitPort(ctx, port)
}
