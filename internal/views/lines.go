package views

import (
	"bytes"
	"net/http"
	"slices"
	"sync"
	"time"
)

// lineWriter keeps the lines of many streams whole.
type lineWriter struct {
	mu    sync.Mutex
	to    http.ResponseWriter
	begun bool
	cut   *time.Timer
}

// cutWhenSilent has each further line put a timer off.
func (w *lineWriter) cutWhenSilent(cut *time.Timer) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cut = cut
}

func (w *lineWriter) write(prefix, text []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.begun {
		w.begun = true
		w.to.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.to.Header().Set("X-Content-Type-Options", "nosniff")
	}
	// A client that has gone ends the request's context, and so the streams.
	if line := slices.Concat(prefix, bytes.TrimSuffix(text, []byte("\n"))); len(line) > 0 {
		_, _ = w.to.Write(append(line, '\n')) //nolint:gosec // It is sent as plain text, with nosniff.
	}
	_ = http.NewResponseController(w.to).Flush()
	if w.cut != nil {
		w.cut.Reset(drainFor)
	}
}
