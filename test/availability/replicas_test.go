package availability

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	"sealift.dev/sealift/internal/install"
	"sealift.dev/sealift/test/testfleet"
)

// The replicas: the fleet's own, which its supervisor restarts, and one that the test runs.
const first, second = "local", "second"

// service stands in for the hub's Service and its readiness probe: the API server calls it, and it passes that on to one replica.
type service struct {
	addresses map[string]string
	second    *exec.Cmd

	mu      sync.Mutex
	replica string
	open    []net.Conn
}

func (w world) hubFile(name string) string {
	return filepath.Join(w.fleet.Home, "state", "clusters", "hub", name)
}

func (w world) listen() net.Listener {
	listener, err := new(net.ListenConfig).Listen(w.Context(), "tcp", "127.0.0.1:0")
	w.check(err)
	return listener
}

// newService starts the second replica, and has the API server reach both through the service.
func newService(w world) *service {
	front, spare := w.listen(), w.listen()
	w.Cleanup(func() { _ = front.Close() })
	s := &service{replica: first, addresses: map[string]string{first: w.address("hub/side"), second: spare.Addr().String()}}
	go s.serve(front)

	log, err := os.Create(filepath.Join(w.fleet.Home, "logs", "second.log"))
	w.check(errors.Join(err, spare.Close()))
	s.second = w.fleet.Command(w.Context(), "hub", "--kubeconfig", w.hubFile("hub.kubeconfig"), "--cert-dir", w.hubFile("serving"),
		"--identity", second, "--listen", s.addresses[second], "--cluster-api", "standalone")
	s.second.Stderr = log
	w.check(s.second.Start())
	w.Cleanup(func() {
		_, _ = s.second.Wait(), log.Close() // The test's context has ended it.
		if text, _ := os.ReadFile(log.Name()); w.Failed() {
			w.Logf("the end of the second replica's log:\n%s", text[max(len(text)-2000, 0):])
		}
	})

	_, own, _ := net.SplitHostPort(s.addresses[first])
	_, port, _ := net.SplitHostPort(front.Addr().String())
	for _, kind := range []string{"mutatingwebhookconfigurations", "validatingwebhookconfigurations", "apiservice/" + viewsv1alpha1.GroupVersion.Version + "." + viewsv1alpha1.GroupName} {
		registered := w.kubectl("hub", "", "get", kind, "-o", "json")
		w.check(testfleet.Lacks(registered, `"port": `+own))
		w.eventually(func() error {
			registered := strings.ReplaceAll(w.kubectl("hub", "", "get", kind, "-o", "json"), `"port": `+own, `"port": `+port)
			if result := w.fleet.Kubectl(w.Context(), "hub", registered, "replace", "-f", "-"); result.Code != 0 {
				return errors.New(result.String())
			}
			return nil
		})
	}
	return s
}

func (s *service) serve(front net.Listener) {
	for {
		caller, err := front.Accept()
		if err != nil {
			return
		}
		s.mu.Lock()
		replica, err := net.Dial("tcp", s.addresses[s.replica]) //nolint:noctx // Loopback answers at once.
		s.open = append(s.open, caller)
		s.mu.Unlock()
		if err != nil {
			_ = caller.Close()
			continue
		}
		for _, way := range [][2]net.Conn{{caller, replica}, {replica, caller}} {
			go func() {
				_, _ = io.Copy(way[0], way[1])
				_ = way[0].Close()
			}()
		}
	}
}

// route sends all calls from now on to one replica, and returns once that has answered for both members.
func (w world) route(replica string) {
	w.Helper()
	s, roots := w.service, x509.NewCertPool()
	roots.AppendCertsFromPEM(w.fleet.Config(w, "hub").CAData)
	// An API server that has found a registered service down looks again only after a while.
	w.eventually(func() error {
		conn, err := (&tls.Dialer{Config: &tls.Config{RootCAs: roots, ServerName: install.HubHost}}).DialContext(w.Context(), "tcp", s.addresses[replica])
		if err != nil {
			return err
		}
		return conn.Close()
	})
	s.mu.Lock()
	if s.replica != replica {
		for _, conn := range s.open {
			_ = conn.Close()
		}
		s.replica, s.open = replica, nil
	}
	s.mu.Unlock()
	w.eventually(func() error {
		var usages viewsv1alpha1.MemberUsageList
		if err := w.hub().List(w.Context(), &usages); err != nil {
			return err
		}
		for _, usage := range usages.Items {
			if !usage.Connected {
				return fmt.Errorf("replica %s is not connected to %s", replica, usage.Name)
			}
		}
		return nil
	})
}

func (w world) leader() string {
	var lease coordinationv1.Lease
	w.check(w.hub().Get(w.Context(), client.ObjectKey{Namespace: sealiftv1alpha1.SystemNamespace, Name: install.HubName}, &lease))
	return ptr.Deref(lease.Spec.HolderIdentity, "")
}

func (w world) wantLeader(replica string) {
	w.Helper()
	if leader := w.leader(); leader != replica {
		w.Fatalf("the lease is held by %q, want %s", leader, replica)
	}
}

// alone leaves the fleet's own replica as the only one, whichever steps have run.
func (w world) alone() {
	_ = w.service.second.Process.Signal(syscall.SIGTERM) // It may have ended.
	w.route(first)
}

// process is one of the fleet's, which the supervisor restarts.
type process struct {
	world

	name string
	pid  int
}

func (w world) process(name string) process { return process{w, name, w.fleet.PID(w, name)} }

func (p process) pause() process {
	p.check(syscall.Kill(p.pid, syscall.SIGSTOP))
	return p
}

// endsAfter sends a signal, and waits for the next process of that name.
func (p process) endsAfter(signal syscall.Signal) {
	p.Helper()
	p.check(syscall.Kill(p.pid, signal))
	p.eventually(func() error {
		if p.fleet.PID(p, p.name) == p.pid {
			return fmt.Errorf("%s has not ended", p.name)
		}
		return nil
	})
}

// address is where one of the fleet's servers listens.
func (w world) address(server string) string {
	return fmt.Sprint("127.0.0.1:", w.fleet.Port(w, server))
}
