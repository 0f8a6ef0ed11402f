package node

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
)

// serve answers the API server as a kubelet would, until ctx ends.
func (a *agent) serve(ctx context.Context) error {
	clients, err := cert.NewPool(a.ClientCA)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", a.serveLog)
	mux.HandleFunc("/exec/{namespace}/{pod}/{container}", a.serveExec)
	mux.HandleFunc("/portForward/{namespace}/{pod}", a.servePortForward)
	server := &http.Server{
		Addr: net.JoinHostPort(loopback, strconv.Itoa(a.Port)), Handler: mux, ReadHeaderTimeout: 10 * time.Second,
		TLSConfig: &tls.Config{MinVersion: tls.VersionTLS13, ClientCAs: clients, ClientAuth: tls.RequireAndVerifyClientCert},
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.ListenAndServeTLS(a.Serving.Cert, a.Serving.Key); ctx.Err() == nil {
		return err
	}
	return nil
}

func (a *agent) runOf(namespace, name string) *podRun {
	object, _, _ := a.pods.GetStore().GetByKey(namespace + "/" + name)
	pod, known := object.(*corev1.Pod)
	if !known {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.runs[pod.UID]
}

// answering gives the pod that a request names, or else refuses the request.
func (a *agent) answering(w http.ResponseWriter, r *http.Request) *podRun {
	switch run := a.runOf(r.PathValue("namespace"), r.PathValue("pod")); {
	case r.TLS.PeerCertificates[0].Subject.CommonName != a.ClientName:
		http.Error(w, "only the member's API server may ask here", http.StatusForbidden)
	case run == nil || run.life.Err() != nil:
		http.Error(w, "the pod's node does not answer", http.StatusServiceUnavailable)
	default:
		return run
	}
	return nil
}
