package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"sealift.dev/sealift/internal/local/fleet"
	"sealift.dev/sealift/internal/local/pki"
)

const (
	// Kubernetes' defaults of 20 and 50 requests a second would be the limit on any burst of pods.
	clientRate = "--kube-api-qps=1000"
	clientPeak = "--kube-api-burst=2000"

	apiServer = "kube-apiserver"
	proxyUser = "front-proxy"
)

// cluster is the control plane of the hub or of a member.
type cluster struct {
	name       string
	kubeconfig string
	dir        string
	ca, proxy  *pki.Authority
	apiPort    int
	// sidePort is where its API server calls out to: "sealift hub", or a member's nodes.
	sidePort int
	// statusPort has the hub's metrics, or the health of a member's scheduler.
	statusPort int
	// linkPort is where the hub reaches a member.
	linkPort int
}

func (c *cluster) pair(name string) pki.Pair { return pki.At(filepath.Join(c.dir, name)) }

func (c *cluster) url() string { return "https://" + address(c.apiPort) }

// newCluster gives a cluster its ports, certificates and kubeconfig. No cluster trusts another's certificates.
func (s *supervisor) newCluster(ctx context.Context, name, kubeconfig string) (*cluster, error) {
	c := &cluster{name: name, kubeconfig: kubeconfig, dir: s.Home.state("clusters", name)}
	var errs [6]error
	c.apiPort, errs[0] = s.ports.take(ctx, name+"/api")
	c.sidePort, errs[1] = s.ports.take(ctx, name+"/side")
	c.statusPort, errs[2] = s.ports.take(ctx, name+"/status")
	c.ca, errs[3] = pki.LoadOrCreate(filepath.Join(c.dir, "ca"))
	c.proxy, errs[4] = pki.LoadOrCreate(filepath.Join(c.dir, "proxy-ca"))
	errs[5] = pki.EnsureKey(c.pair("tokens").Key)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	err := errors.Join(
		c.ca.Server(c.pair("server")),
		c.ca.Client(c.pair("kubelet-client"), apiServer),
		c.ca.Client(c.pair("admin"), "sealift-admin", user.SystemPrivilegedGroup),
		c.proxy.Client(c.pair("proxy-client"), proxyUser),
	)
	if err != nil {
		return nil, err
	}
	return c, c.writeKubeconfig(kubeconfig, c.admin())
}

func (c *cluster) admin() *clientcmdapi.AuthInfo {
	return &clientcmdapi.AuthInfo{ClientCertificate: c.pair("admin").Cert, ClientKey: c.pair("admin").Key}
}

func (c *cluster) writeKubeconfig(path string, credential *clientcmdapi.AuthInfo) error {
	config, err := c.config(c.url(), credential)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	return clientcmd.WriteToFile(config, path)
}

// config names no file.
func (c *cluster) config(server string, credential *clientcmdapi.AuthInfo) (clientcmdapi.Config, error) {
	name := "sealift-" + c.name
	config := clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: server, CertificateAuthority: c.ca.Cert}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: credential},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}
	err := clientcmdapi.FlattenConfig(&config)
	return config, err
}

func (c *cluster) serving(port int) []string {
	server := c.pair("server")
	return []string{"--bind-address=" + loopback, "--secure-port=" + strconv.Itoa(port), "--tls-cert-file=" + server.Cert, "--tls-private-key-file=" + server.Key}
}

func (s *supervisor) startKube(name, program string, flags ...[]string) {
	s.start(name, true, append([]string{s.Kube, program}, slices.Concat(flags...)...)...)
}

func (s *supervisor) startAPIServer(c *cluster, name string, etcd store, more ...string) {
	kubelet, proxy, tokens := c.pair("kubelet-client"), c.pair("proxy-client"), c.pair("tokens").Key
	s.startKube(c.name+"/"+name, apiServer, c.serving(c.apiPort), more, []string{
		"--etcd-servers=" + etcd.url, "--etcd-prefix=/" + c.name,
		"--etcd-cafile=" + etcd.ca.Cert, "--etcd-certfile=" + etcd.pair.Cert, "--etcd-keyfile=" + etcd.pair.Key,
		"--advertise-address=" + loopback, "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16",
		"--client-ca-file=" + c.ca.Cert, "--authorization-mode=RBAC", "--allow-privileged", "--profiling=false",
		"--service-account-issuer=https://" + c.name + ".local.sealift.dev",
		"--service-account-key-file=" + tokens, "--service-account-signing-key-file=" + tokens,
		"--kubelet-preferred-address-types=InternalIP", "--kubelet-certificate-authority=" + c.ca.Cert,
		"--kubelet-client-certificate=" + kubelet.Cert, "--kubelet-client-key=" + kubelet.Key,
		"--proxy-client-cert-file=" + proxy.Cert, "--proxy-client-key-file=" + proxy.Key,
		"--requestheader-client-ca-file=" + c.proxy.Cert, "--requestheader-allowed-names=" + proxyUser,
		"--requestheader-username-headers=X-Remote-User", "--requestheader-uid-headers=X-Remote-Uid",
		"--requestheader-group-headers=X-Remote-Group", "--requestheader-extra-headers-prefix=X-Remote-Extra-",
		// A stand-in node is ready from its creation, so it need not wait for a taint to be lifted.
		"--disable-admission-plugins=TaintNodesByCondition",
	})
}

func (s *supervisor) startControllers(c *cluster, more ...string) {
	s.startKube(c.name+"/kube-controller-manager", "kube-controller-manager", more, []string{
		"--kubeconfig=" + c.kubeconfig, "--secure-port=0", "--leader-elect=false", clientRate, clientPeak,
		"--root-ca-file=" + c.ca.Cert, "--service-account-private-key-file=" + c.pair("tokens").Key,
		"--flex-volume-plugin-dir=" + filepath.Join(c.dir, "volume-plugins"),
	})
}

func (s *supervisor) startScheduler(c *cluster, more ...string) {
	s.startKube(c.name+"/kube-scheduler", "kube-scheduler", c.serving(c.statusPort), more, []string{"--kubeconfig=" + c.kubeconfig, "--leader-elect=false", clientRate, clientPeak})
}

// startMemberAPI returns the feature gates of a member's programs, and the cluster as its scheduler and controllers reach it.
func (s *supervisor) startMemberAPI(ctx context.Context, c *cluster, spec *fleet.Member, etcd store) (string, *cluster, error) {
	sort := spec.PodGroups
	on := sort != fleet.PodGroupsOff
	gates := fmt.Sprintf("--feature-gates=GenericWorkload=%t,DRAWorkloadResourceClaims=%[1]t", on)
	serving := func(beta bool) string {
		return fmt.Sprintf("--runtime-config=scheduling.k8s.io/v1alpha3=%t,scheduling.k8s.io/v1beta1=%t", on, beta)
	}
	s.startAPIServer(c, apiServer, etcd, gates, serving(sort == fleet.PodGroupsDefault), "--service-account-max-token-expiration="+spec.MaxTokenLife.Duration.String())
	if sort != fleet.PodGroupsAlpha {
		return gates, c, nil
	}
	// This release's scheduler reads only v1beta1. It gets an API server of its own, over the same data, which serves that too.
	inner := *c
	inner.kubeconfig = filepath.Join(c.dir, "inner.kubeconfig")
	var err error
	if inner.apiPort, err = s.ports.take(ctx, c.name+"/inner"); err != nil {
		return "", nil, err
	}
	if err := inner.writeKubeconfig(inner.kubeconfig, c.admin()); err != nil {
		return "", nil, err
	}
	s.startAPIServer(&inner, "inner-"+apiServer, etcd, gates, serving(true))
	return gates, &inner, awaitReadyz(ctx, inner.kubeconfig, "")
}
