package testfleet

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

// Port is that of one of the fleet's servers, such as "hub/status".
func (f *Fleet) Port(tb testing.TB, name string) int {
	tb.Helper()
	text, err := os.ReadFile(filepath.Join(f.Home, "state", "ports.json"))
	Check(tb, err)
	var ports map[string]int
	Check(tb, json.Unmarshal(text, &ports))
	return ports[name]
}

// HubPage reads a page that the hub serves beside its metrics, or those.
func (f *Fleet) HubPage(tb testing.TB, path string) string {
	tb.Helper()
	request, err := http.NewRequestWithContext(tb.Context(), http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d%s", f.Port(tb, "hub/status"), path), nil)
	Check(tb, err)
	response, err := http.DefaultClient.Do(request)
	Check(tb, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if Check(tb, err); response.StatusCode != http.StatusOK {
		tb.Fatalf("%s: %s: %s", path, response.Status, text)
	}
	return string(text)
}
