//go:build browser

package browser

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

func TestATenant(t *testing.T) {
	other, w := enter(t, "neighbour"), enter(t, "tenant")
	other.submit(job("private", 1, 1), "")
	w.submit(job("mine", 1, 2, build.Script("echo my own log; exec sleep 3600")), "")
	w.submit(job("huge", 1, 64), "")
	w.kubectl("create", "rolebinding", "viewer", "--clusterrole=view", "--user=tenant")
	tab := w.open("--as", "tenant")
	tab.Shows("main", "mine Running default", "huge Waiting default", "holding 2 GPUs", "You may not see the fleet’s members and nodes")
	w.lacks(tab, "main", "private")

	tab.Go("/jobs/tenant/huge")
	tab.Shows(panel("Why it waits"), "east", "the largest has 8")
	tab.Go("/queues")
	tab.Shows("main", "default 1 2 1 64", "You may not see the queues’ quotas", "sealift-fleet-view")
	picture(w, tab, "tenant-queues")
	tab.Go("/usage?by=namespace")
	tab.Shows("tbody", "tenant")
	w.lacks(tab, "main", "neighbour")
	tab.Go("/clusters")
	tab.Shows("main", "Your workspace’s clusters There are no clusters.", "of workspace tenant")
	tab.Go("/resources")
	tab.Shows("main", "There are no cloud resources in namespace tenant.")
	tab.Go("/?ns=neighbour")
	tab.Shows("main", "You may not see the jobs in namespace neighbour.")
	tab.Go("/jobs/neighbour/private")
	tab.Shows("main", "You may not see this job.")
	tab.Go("/")
	tab.Shows("tbody", "mine")
	picture(w, tab, "tenant")

	tab.Go("/jobs/tenant/mine")
	tab.Shows("main", "my own log", "You may only view this job.")
	w.equal("the buttons that are disabled", tab.Text("button:disabled"), "Suspend Delete")
	// It is the hub that refuses, and not the page.
	Eval[bool](tab, "document.querySelector('.tools button').disabled = false")
	tab.Click(".tools button", "Suspend")
	tab.Click("dialog button", "Suspend")
	tab.Shows(".toast", `User "tenant" cannot patch`)
}

func TestTheMapNamesJobsOnlyToThoseWhoMaySeeThem(t *testing.T) {
	w := enter(t, "map")
	w.submit(build.Wrapper("mapped", build.Job("mapped", 1, build.GPUs(3), build.RunFor("1h"), on("east-2"))), "")
	w.kubectl("create", "clusterrolebinding", "planner", "--clusterrole=sealift-fleet-view", "--user=planner")
	pointAtTheNode := func(tab Tab) {
		tab.Shows(".legend", "default 3")
		// The legend needs only the nodes. The maps wait for the members too.
		tab.Until("document.querySelector('node-map')")
		Eval[bool](tab, "!document.querySelector('node-map').focus()")
		tab.Shows("node-map", "east-1", "8 of 8 GPUs free · H100")
		tab.Press(kb.ArrowRight)
		tab.Shows("node-map", "east-2", "5 of 8 GPUs free", "3 GPUs")
	}

	planner := w.open("--as", "planner")
	pointAtTheNode(planner)
	w.lacks(planner, "main", "mapped")

	admin := w.open()
	pointAtTheNode(admin)
	admin.Shows("node-map", "map/mapped in default")
	// Its eight squares are two rows of four.
	w.equal("the squares that have the queue's colour", Eval[string](admin, `(() => {
		const pen = document.querySelector('node-map canvas').getContext('2d'), node = document.querySelector('node-map .cursor');
		const queue = getComputedStyle(document.querySelector('.legend a .swatch')).backgroundColor;
		return [0, 1, 2, 3, 4, 5, 6, 7].filter((at) => {
			const [r, g, b] = pen.getImageData(node.offsetLeft + node.offsetWidth * (at % 4 + 0.5) / 4, node.offsetTop + node.offsetHeight * ((at >> 2) + 0.5) / 2, 1, 1).data;
			return queue === 'rgb(' + [r, g, b].join(', ') + ')';
		}).join();
	})()`), "0,1,2")
	admin.Press(kb.Enter)
	admin.Shows(".summary", "map/mapped runs on east")
}

func TestOnlyItsOwnPagesWithTheKeyAreAnswered(t *testing.T) {
	w := enter(t, "guarded")
	w.submit(job("kept", 1, 1), "")
	d := Serve(t, w.fleet)
	deletion := "/api/jobs/guarded/kept/delete?uid=" + w.kubectl("get", "appwrapper", "kept", "-o", "jsonpath={.metadata.uid}")
	for _, c := range []struct {
		why, method, path, key, host, origin string
		want                                 int
	}{
		{why: "the page's own request", path: "/api/session", key: d.Key, origin: d.Origin, want: http.StatusOK},
		{why: "through a tunnel", path: "/api/session", key: d.Key, host: "localhost:9", origin: "http://localhost:9", want: http.StatusOK},
		{why: "no key", path: "/api/feed?parts=jobs&once", want: http.StatusUnauthorized},
		{why: "another run's key", method: http.MethodPost, path: deletion, key: Serve(t, w.fleet).Key, want: http.StatusUnauthorized},
		{why: "another name for this address", method: http.MethodPost, path: deletion, key: d.Key, host: "pages.example", want: http.StatusForbidden},
		{why: "a page on another port", method: http.MethodPost, path: deletion, key: d.Key, origin: "http://127.0.0.1:9", want: http.StatusForbidden},
		{why: "a link", path: deletion, key: d.Key, want: http.StatusMethodNotAllowed},
		{why: "a path of the hub's", path: "/api/v1/secrets", key: d.Key, want: http.StatusNotFound},
		{why: "an unknown part", path: "/api/feed?parts=secrets", key: d.Key, want: http.StatusBadRequest},
	} {
		request, err := http.NewRequestWithContext(t.Context(), c.method, d.Origin+c.path, nil)
		testfleet.Check(t, err)
		request.Host, request.Header = cmp.Or(c.host, request.Host), http.Header{"Authorization": {"Bearer " + c.key}, "Origin": {c.origin}}
		response, err := http.DefaultClient.Do(request)
		testfleet.Check(t, err)
		if _ = response.Body.Close(); response.StatusCode != c.want || !strings.Contains(response.Header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s: got %s with the headers %v, want %d", c.why, response.Status, response.Header, c.want)
		}
	}

	tab := Open(t, d.Origin)
	tab.Shows("main", "This tab has no valid key.")
	tab.Go("key=" + d.Key)
	tab.Shows("tbody", "guarded/kept")

	// Another port gets nothing from a browser that has the key, and its page can do nothing with that browser.
	neighbour := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Cookie")+r.Header.Get("Authorization")+r.Referer() != "" && r.URL.Path == "/" {
			t.Errorf("another port was sent %v", r.Header)
		}
		_, _ = io.WriteString(w, "<!doctype html><p>neighbour")
	}))
	defer neighbour.Close()
	tab.Do(chromedp.Navigate(neighbour.URL))
	w.equal("what another port's page has and reads", Eval[string](tab, `(async () => {
		await fetch(`+build.JSON(d.Origin+deletion)+`, {method: 'POST', mode: 'no-cors', credentials: 'include'}).catch(() => {});
		return localStorage.length + document.cookie + await fetch(`+build.JSON(d.Origin+"/api/session")+`).then((r) => r.text(), () => ' nothing');
	})()`), "0 nothing")
	w.equal("the deletion", w.kubectl("get", "appwrapper", "kept", "-o", "jsonpath={.metadata.deletionTimestamp}"), "")
}

func TestTheBrowserIsOpenedWithNoKeyInItsArguments(t *testing.T) {
	w, opener := enter(t, "opened"), filepath.Join(t.TempDir(), "opener")
	testfleet.Check(t, os.WriteFile(opener, []byte("#!/bin/sh\nprintf %s \"$*\" > \"$0.new\" && mv \"$0.new\" \"$0.args\"\n"), 0o700))
	command := w.fleet.Command(context.WithoutCancel(t.Context()), "ui")
	command.Env = append(command.Env, "BROWSER="+opener)
	d := Start(t, command)
	var args []byte
	testfleet.Eventually(t, func() (err error) {
		args, err = os.ReadFile(opener + ".args")
		return err
	})
	path := strings.TrimPrefix(string(args), "file://")
	if file, err := os.Stat(path); err != nil || file.Mode().Perm() != 0o600 || strings.Contains(path, d.Key) {
		t.Fatalf("the browser was given %s: %v, %v", args, file, err)
	}
	tab := Open(t, "about:blank")
	tab.Do(chromedp.Navigate(string(args)))
	tab.Shows(".members", "east", "west")

	if taken := w.fleet.Run("ui", "--no-browser", "--port", d.port()); taken.Code != 1 || !strings.Contains(taken.Stderr, "choose another --port") {
		t.Errorf("on a port that is taken: %s", taken)
	}
	d.Stop()
	if _, err := os.Stat(path); !os.IsNotExist(err) {
		t.Errorf("the file with the key outlasts the run: %v", err)
	}
}

func (d Dashboard) port() string { return d.Origin[strings.LastIndex(d.Origin, ":")+1:] }

func TestItSaysWhenItIsDisconnected(t *testing.T) {
	w := enter(t, "away")
	w.submit(job("steady", 1, 1), "")
	d := Serve(t, w.fleet, "-n", w.namespace)
	tab := Open(t, d.URL)
	tab.Shows("body", "Live", "steady Running")

	hub := w.fleet.PID(t, "hub")
	testfleet.Check(t, syscall.Kill(hub, syscall.SIGSTOP))
	defer func() { _ = syscall.Kill(hub, syscall.SIGCONT) }()
	tab.Shows(".banner", "Disconnected from the hub", "What is shown is from")
	tab.Shows("tbody", "steady Running")
	// However long the hub is away, it is the hub that is blamed.
	w.equal("the pulses", Eval[string](tab, `fetch('api/feed?parts=pulse', {headers: {Authorization: 'Bearer ' + localStorage.getItem('key')}}).then(async ({body}) => {
		const lines = body.pipeThrough(new TextDecoderStream()).getReader(), next = async () => JSON.parse((await lines.read()).value.split('\n')[0]).problem.sort;
		return [await next(), await next(), await lines.cancel()].join();
	})`), "away,away,")
	picture(w, tab, "disconnected")
	testfleet.Check(t, syscall.Kill(hub, syscall.SIGKILL))
	w.submit(job("later", 1, 1), "")
	tab.Shows("body", "Live", "later Running")
	w.lacks(tab, "body", "Disconnected")

	d.Stop()
	tab.Shows(".banner", "“sealift ui” does not answer")
	next := Serve(t, w.fleet, "--port", d.port())
	tab.Shows(".banner", "This tab has no valid key")
	tab.Go("key=" + next.Key)
	tab.Shows("body", "Live", "away/steady")
}
