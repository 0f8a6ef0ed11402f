package ui

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	readTimeout = 30 * time.Second
	// retryAfter is how soon a part that the hub did not answer for is read again.
	retryAfter = time.Second
	// A view may be behind the watch that told of a change, so it is read at once and again after catchUp.
	catchUp = 700 * time.Millisecond
	// A part rests between reads for restFactor times as long as the last one took, and for leastRest at least.
	// So a busy hub is asked less often, down to the part's own clock.
	restFactor = 4
	leastRest  = 250 * time.Millisecond
)

// message is one line of a feed: the latest of a part, or why that is unknown.
type message struct {
	Part    string          `json:"part"`
	Data    json.RawMessage `json:"data,omitempty"`
	Problem *problem        `json:"problem,omitempty"`
}

// feed is all that one page shows, on one connection, since a browser allows a host only six.
type feed struct {
	*Server

	query url.Values
	// namespace is empty for all. name is that of the job, array or cloud resource that the page is about, if any.
	namespace, name string

	mu  sync.Mutex
	out http.ResponseWriter
}

// feed streams the parts that a page names, each whenever it has changed. With once, it ends after the first of each.
func (s *Server) feed(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	f := &feed{Server: s, query: query, namespace: query.Get("namespace"), name: query.Get("name"), out: w}
	names := slices.Compact(slices.Sorted(strings.SplitSeq(query.Get("parts"), ",")))
	if slices.ContainsFunc(names, func(name string) bool { return parts[name].read == nil && name != logPart }) {
		http.Error(w, "There is no such part.", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	ctx, news := r.Context(), map[source][]chan struct{}{}
	var running sync.WaitGroup
	defer running.Wait()
	for _, name := range names {
		switch err := f.check(); {
		case err != nil && name != pulsePart:
			f.send(message{Part: name, Problem: problemOf(err)})
		case name == logPart:
			running.Go(func() { f.followLog(ctx) })
		case query.Has("once"):
			running.Go(func() { f.send(f.read(ctx, name)) })
		default:
			changed := make(chan struct{}, 1)
			for _, from := range parts[name].sources {
				news[from] = append(news[from], changed)
			}
			running.Go(func() { f.keepUp(ctx, name, changed) })
		}
	}
	for from, listeners := range news {
		running.Go(func() { f.watch(ctx, from, listeners) })
	}
}

// check keeps what no object could be called out of the paths on the hub.
func (f *feed) check() error {
	for _, name := range []string{f.namespace, f.name} {
		if name != "" && len(validation.IsDNS1123Subdomain(name)) > 0 {
			return apierrors.NewBadRequest("nothing on the hub can have the name " + name)
		}
	}
	return nil
}

func (f *feed) read(ctx context.Context, name string) message {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	data, err := parts[name].read(f, ctx)
	return message{Part: name, Data: data, Problem: problemOf(err)}
}

// keepUp reads a part after each change to its sources. Its clock is for what no watch can tell the user of.
func (f *feed) keepUp(ctx context.Context, name string, changed <-chan struct{}) {
	var sent message
	for prompted := true; ; {
		began := time.Now()
		latest := f.read(ctx, name)
		if ctx.Err() != nil {
			return
		}
		// A page takes a long silence for the loss of this server, so even the same bad pulse is sent.
		if name == pulsePart || !latest.same(sent) {
			f.send(latest)
			sent = latest
		}
		wait := parts[name].every
		if latest.Problem != nil && latest.Problem.Sort == away {
			wait = retryAfter
		}
		if !sleep(ctx, min(max(restFactor*time.Since(began), leastRest), wait)) {
			return
		} else if prompted && len(parts[name].sources) > 0 {
			wait = catchUp
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
			prompted = true
		case <-time.After(wait):
			prompted = false
		}
	}
}

func (m message) same(other message) bool {
	if m.Problem != nil || other.Problem != nil {
		return m.Problem != nil && other.Problem != nil && *m.Problem == *other.Problem
	}
	return bytes.Equal(m.Data, other.Data)
}

// send ignores errors, since a page that has gone ends the request's context.
func (f *feed) send(m message) {
	f.mu.Lock()
	defer f.mu.Unlock()
	_ = json.NewEncoder(f.out).Encode(m)
	_ = http.NewResponseController(f.out).Flush()
}

// sleep reports whether the whole time has passed.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
