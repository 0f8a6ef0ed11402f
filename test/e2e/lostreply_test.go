package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"

	"sealift.dev/sealift/test/build"
)

// lossyHub is the address of a proxy to the hub that loses the reply to the first job.
func (w world) lossyHub() string {
	config := w.fleet.Config(w, "hub")
	target, err := url.Parse(config.Host)
	w.check(err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(config)
	w.check(err)
	var lost atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodPost && strings.HasSuffix(request.URL.Path, "/appwrappers") && !lost.Swap(true) {
			proxy.ServeHTTP(httptest.NewRecorder(), request)
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(reply, request)
	}))
	w.Cleanup(server.Close)
	return server.URL
}

func TestALostReplySubmitsAJobOnce(t *testing.T) {
	w := shared(t)
	for name, generated := range map[string]bool{"unheard": false, "unnamed": true} {
		wrapper := build.Wrapper(name, build.Pod(name))
		wrapper.Labels, wrapper.Spec.Suspend = map[string]string{"lost-reply": name}, true
		if generated {
			wrapper.Name, wrapper.GenerateName = "", name+"-"
		}
		result := w.try(wrapper, "--kubeconfig", w.fleet.Kubeconfig("hub"), "--server", w.lossyHub())
		stored := w.kubectl("hub", "delete", "appwrappers", "-l", "lost-reply="+name, "-o", "name")
		if result.Code != 0 || strings.Count(stored, "\n") != 1 {
			t.Errorf("%s: the hub had %q after %s", name, stored, result)
		}
	}
}
