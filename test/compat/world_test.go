package compat

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"sealift.dev/sealift/test/testfleet"
)

// world is a test and its fleet.
type world struct {
	*testing.T

	fleet *testfleet.Fleet
}

func (w world) check(err error) {
	w.Helper()
	testfleet.Check(w, err)
}

// up has the runner find Terraform on its PATH, so that the fleet's folder need not name a program.
func (w world) up(stdin string, flags ...string) {
	w.Helper()
	command := w.fleet.Command(w.Context(), append([]string{"up"}, flags...)...)
	command.Stdin, command.Env = strings.NewReader(stdin), append(command.Env, "PATH="+filepath.Dir(testfleet.Runner(w).Terraform)+":/usr/bin:/bin")
	if result := testfleet.Finish(command); result.Code != 0 {
		w.Fatalf("sealift up: %s", result)
	}
}

func (w world) kubectl(cluster string, args ...string) string {
	w.Helper()
	return w.fleet.MustKubectl(w, cluster, "", args...)
}

func (w world) apply(manifests string) {
	w.Helper()
	w.fleet.MustKubectl(w, "hub", manifests, "apply", "-f", "-")
}

func (w world) create(objects ...client.Object) {
	w.Helper()
	for _, object := range objects {
		w.check(w.fleet.Client(w, "hub").Create(w.Context(), object))
	}
}

// shows waits for some fields of an object on the hub.
func (w world) shows(object, jsonPath, want string) {
	w.Helper()
	testfleet.Eventually(w, func() error {
		if got := w.fleet.Kubectl(w.Context(), "hub", "", "get", object, "-o", "jsonpath="+jsonPath); got.Stdout != want {
			return fmt.Errorf("%s of %s: want %q, got %s", jsonPath, object, want, got)
		}
		return nil
	})
}

// says waits for "sealift why" to say something.
func (w world) says(job, want string) {
	w.Helper()
	testfleet.Eventually(w, func() error {
		if got := w.fleet.Run("why", job); !strings.Contains(got.Stdout, want) {
			return fmt.Errorf("why %s: want %q, got %s", job, want, got)
		}
		return nil
	})
}
