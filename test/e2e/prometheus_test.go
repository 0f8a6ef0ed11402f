package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/prometheus/common/model"

	"sealift.dev/sealift/test/testfleet"
)

// monitored is a fleet whose hub has a second replica, with a Prometheus that scrapes both.
type monitored struct {
	world
	// prometheus is its address, and secondLog the file that the second replica writes.
	prometheus, secondLog string
}

// monitor starts both programs, which last as long as the test.
func (w world) monitor() monitored {
	dir, own := w.TempDir(), filepath.Join(w.fleet.Home, "state", "clusters", "hub")
	free := w.unusedAddresses(3)
	m := monitored{w, free[0], filepath.Join(dir, "second.log")}
	w.runBeside(m.secondLog, w.fleet.Command(w.Context(), "hub", "--kubeconfig", filepath.Join(own, "hub.kubeconfig"), "--cert-dir", filepath.Join(own, "serving"),
		"--listen", free[1], "--metrics-listen", free[2], "--cluster-api", "standalone", "--allow-module-source", "file://"+os.TempDir(), "--log-format", "json", "-v", "2"))

	config := filepath.Join(dir, "prometheus.yaml")
	w.check(os.WriteFile(config, fmt.Appendf(nil, `{global: {scrape_interval: 2s, evaluation_interval: 2s}, rule_files: [%q], scrape_configs: [{job_name: sealift, static_configs: [
  {targets: ["127.0.0.1:%d"], labels: {replica: first}}, {targets: [%q], labels: {replica: second}}]}]}`, alertsFile, w.fleet.Port(w, "hub/status"), free[2]), 0o600))
	w.runBeside(filepath.Join(dir, "prometheus.log"), exec.CommandContext(w.Context(), testfleet.PrometheusProgram(w, "prometheus"),
		"--config.file", config, "--storage.tsdb.path", filepath.Join(dir, "data"), "--web.listen-address", m.prometheus))
	m.gives("count(sealift_hub_leader)", 2)
	return m
}

// unusedAddresses holds them all at once, so that no two are the same.
func (w world) unusedAddresses(count int) (addresses []string) {
	for range count {
		listener, err := new(net.ListenConfig).Listen(w.Context(), "tcp", "127.0.0.1:0")
		w.check(err)
		defer func() { w.check(listener.Close()) }()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}

// runBeside takes a command that the test's context ends.
func (w world) runBeside(log string, command *exec.Cmd) {
	out, err := os.Create(log)
	w.check(err)
	defer out.Close()
	command.Stdout, command.Stderr = out, out
	w.check(command.Start())
	w.Cleanup(func() {
		if _ = command.Wait(); w.Failed() {
			text := w.textOf(log)
			w.Logf("the end of %s:\n%s", filepath.Base(log), text[max(len(text)-1500, 0):])
		}
	})
}

// gives waits for a query to have one value.
func (m monitored) gives(query string, want float64) {
	m.Helper()
	m.eventually(func() error {
		request, err := http.NewRequestWithContext(m.Context(), http.MethodGet, "http://"+m.prometheus+"/api/v1/query?query="+url.QueryEscape(query), nil)
		m.check(err)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		var answer struct {
			Error string
			Data  struct{ Result model.Vector }
		}
		err = json.NewDecoder(response.Body).Decode(&answer)
		if response.StatusCode == http.StatusBadRequest {
			m.Fatalf("%s: %s", query, answer.Error)
		}
		if got := answer.Data.Result; err == nil && (len(got) != 1 || float64(got[0].Value) != want) {
			err = fmt.Errorf("%s gives %v %s, want %v", query, got, answer.Error, want)
		}
		return err
	})
}

// sums waits for the series of each selector, which lacks its prefix, to add up to a value.
func (m monitored) sums(want map[string]float64) {
	m.Helper()
	for selector, value := range want {
		m.gives("sum(sealift_"+selector+")", value)
	}
}
