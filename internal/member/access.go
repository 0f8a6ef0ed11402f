package member

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
)

// userAgent is also the manager that a member records for the fields which the hub writes.
const userAgent = "sealift-hub"

// Dialer opens a connection.
type Dialer = func(ctx context.Context, network, address string) (net.Conn, error)

// Access is the way to a member, less the token. A change to any of it takes a new link.
type Access struct {
	Endpoint, ProxyURL, ServerName string
	CABundle                       string
	// Secret names where the credential is from, and Missing says why there is none, if there is none.
	Secret, Missing string
}

// bearer sends whichever token is the latest, so a renewal breaks no link and every watch that reopens takes it up.
type bearer struct {
	next  http.RoundTripper
	token *atomic.Pointer[string]
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = utilnet.CloneRequest(request)
	request.Header.Set("Authorization", "Bearer "+*b.token.Load())
	return b.next.RoundTrip(request)
}

// WrappedRoundTripper lets idle connections be closed.
func (b bearer) WrappedRoundTripper() http.RoundTripper { return b.next }

func (a Access) config(token *atomic.Pointer[string], dial Dialer) (*rest.Config, error) {
	if a.Missing != "" {
		return nil, credentialError(a.Missing)
	}
	config := &rest.Config{
		Host:            a.Endpoint,
		WrapTransport:   func(next http.RoundTripper) http.RoundTripper { return bearer{next, token} },
		TLSClientConfig: rest.TLSClientConfig{CAData: []byte(a.CABundle), ServerName: a.ServerName},
		UserAgent:       userAgent,
		QPS:             -1, // The member's own fairness limits us.
		// A compressed watch costs both ends time at each event, and a window's worth of memory.
		DisableCompression: true,
		WarningHandler:     rest.NoWarnings{},
		// A config with a dialer gets a transport of its own, which keeps a new link off the old one's dead connections.
		Dial: dial,
	}
	if a.ProxyURL != "" {
		proxy, err := url.Parse(a.ProxyURL)
		if err != nil {
			return nil, credentialError("its proxyURL does not parse")
		}
		config.Proxy = http.ProxyURL(proxy)
	}
	return config, nil
}
