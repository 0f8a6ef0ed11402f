package cli

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// lateListener leaves its first caller unanswered, as an API server does that listens and does not serve yet.
type lateListener struct {
	net.Listener

	ignored net.Conn
}

func (l *lateListener) Accept() (_ net.Conn, err error) {
	if l.ignored == nil {
		if l.ignored, err = l.Listener.Accept(); err != nil {
			return nil, err
		}
	}
	return l.Listener.Accept()
}

func echo(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }

// postPatiently gives the body of the answer to one request.
func postPatiently(t *testing.T, server *httptest.Server) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, strings.NewReader("the job"))
	if err != nil {
		t.Fatal(err)
	}
	response, err := (&patientTransport{next: server.Client().Transport, waiting: func() {}}).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(body))
}

func TestARequestOutlastsAHandshakeThatNeverComes(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(echo))
	server.Listener = &lateListener{Listener: server.Listener}
	server.StartTLS()
	defer server.Close()
	server.Client().Transport.(*http.Transport).TLSHandshakeTimeout = time.Second //nolint:forcetypeassert // httptest makes no other.
	if got := postPatiently(t, server); got != "the job" {
		t.Errorf("the server got %q", got)
	}
}

func TestOnlyTheSignsOfARestartAreTriedAgain(t *testing.T) {
	refuse := func(status int, text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, text, status) }
	}
	for _, c := range []struct {
		name  string
		first http.HandlerFunc
		want  string
	}{
		{"the connection drops", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "the job"},
		{"the views are away", refuse(http.StatusServiceUnavailable, "unavailable"), "the job"},
		{"a webhook is away", refuse(http.StatusInternalServerError, "failed calling webhook"), "the job"},
		{"another fault keeps its words", refuse(http.StatusInternalServerError, "etcd is full"), "etcd is full"},
		{"a refusal stands", refuse(http.StatusForbidden, "forbidden"), "forbidden"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var asked atomic.Bool
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if asked.Swap(true) {
					echo(w, r)
				} else {
					c.first(w, r)
				}
			}))
			defer server.Close()
			if got := postPatiently(t, server); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
