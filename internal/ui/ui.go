// Package ui serves the dashboard: embedded pages, and a feed of what they show. It reads and acts with one user's
// credentials, decides nothing, and stores nothing. A page names parts and jobs, never a path on the hub.
package ui

import (
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"strconv"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

//go:embed web
var embedded embed.FS

// Hub is a user's connection. Its clients must fail at once while the hub is away, so that the page can say so.
type Hub struct {
	client.WithWatch
	// SetSuspend and Remove are the command line's own, for a job or an array.
	SetSuspend func(ctx context.Context, job client.Object, suspend bool) error
	Remove     func(ctx context.Context, job client.Object) error
	// Raw serves for the views.
	Raw rest.Interface
	// Host is the hub's address, to be shown.
	Host string
	// Namespace is the user's own, and Chosen says that it was asked for by name.
	Namespace string
	Chosen    bool
}

// Server is one run of the dashboard.
type Server struct {
	hub      Hub
	listener net.Listener
	guard    guard
}

// Listen takes a port of 127.0.0.1, or any free one for 0.
func Listen(ctx context.Context, hub Hub, port uint16) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", net.JoinHostPort(loopback, strconv.Itoa(int(port))))
	if err != nil {
		return nil, err
	}
	return &Server{hub: hub, listener: listener, guard: guard{key: rand.Text()}}, nil
}

// URL opens the dashboard. It has the key in its fragment, which no request carries.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/#key=" + s.guard.key }

// Serve answers until the context ends.
func (s *Server) Serve(ctx context.Context) error {
	files, err := fs.Sub(embedded, "web")
	if err != nil {
		return err
	}
	api := http.NewServeMux()
	api.HandleFunc("GET /api/session", s.session)
	api.HandleFunc("GET /api/feed", s.feed)
	api.HandleFunc("POST /api/jobs/{namespace}/{name}/{action}", s.act(jobSubject))
	api.HandleFunc("POST /api/arrays/{namespace}/{name}/{action}", s.act(arraySubject))
	all := http.NewServeMux()
	all.Handle("/api/", s.guard.withKey(api))
	all.Handle("/", http.FileServerFS(files))

	server := &http.Server{Handler: s.guard.ownPages(all), ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// answer can do nothing for a page that has gone.
func answer[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}
