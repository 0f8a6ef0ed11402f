package e2e

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/test/build"
)

// step is a write of the hub's that a gate can fail.
type step string

const (
	sending   step = "works"
	givingUp  step = "resourcebindings"
	gateProbe step = "configmaps"
)

// gate is a webhook on one job's writes. To the hub, a 500 from it is a write that may have been stored.
type gate struct {
	mu    sync.Mutex
	codes map[step]int32
	last  map[step]time.Time
}

func (g *gate) ServeHTTP(reply http.ResponseWriter, request *http.Request) {
	var review admissionv1.AdmissionReview
	if json.NewDecoder(request.Body).Decode(&review) != nil {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
	var b workv1alpha2.ResourceBinding
	if at := step(review.Request.Resource.Resource); at != givingUp || (json.Unmarshal(review.Request.Object.Raw, &b) == nil && b.Spec.Suspension != nil) {
		if g.last[at] = time.Now(); g.codes[at] != 0 {
			review.Response.Allowed, review.Response.Result = false, &metav1.Status{Code: g.codes[at], Message: "the test's gate is shut"}
		}
	}
	_ = json.NewEncoder(reply).Encode(review) // The API server reports a reply that it did not get.
}

// answer has a step fail with a code from now on, or pass if that is 0.
func (g *gate) answer(at step, code int32) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.codes[at] = code
}

// follows gives an error until a step has been tried since another last was. Then it gives the time between the two.
func (g *gate) follows(at, other step) (time.Duration, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.last[at].After(g.last[other]) {
		return 0, fmt.Errorf("no write to %s has followed the last to %s", at, other)
	}
	return g.last[at].Sub(g.last[other]), nil
}

func (g *gate) await(w world, at, after step) (gap time.Duration) {
	w.Helper()
	w.eventually(func() (err error) {
		gap, err = g.follows(at, after)
		return err
	})
	return gap
}

// placedNotSent returns a job that holds room, and whose Work fails with a code.
func placedNotSent(w world, name string, code int32) (job, *gate) {
	wrapper := build.Wrapper(name, build.Job(name, 1, roomy.on(plain), build.RunFor("100ms")))
	wrapper.Spec.Suspend = true
	j, g := w.submit(wrapper), &gate{codes: map[step]int32{sending: code}, last: map[step]time.Time{}}
	server := httptest.NewTLSServer(g)
	w.Cleanup(server.Close)
	ofJob := build.JSON(map[string]string{sealiftv1alpha1.JobIDLabel: string(j.get().UID)})
	w.apply("hub", fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: %s}, webhooks: [{
  name: gate.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {url: %q, caBundle: %s}, objectSelector: {matchLabels: %s}, rules: [
    {apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE], resources: [works, configmaps]},
    {apiGroups: ["*"], apiVersions: ["*"], operations: [UPDATE], resources: [resourcebindings]}]}]}`,
		name, server.URL, build.JSON(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})), ofJob))
	w.Cleanup(func() { w.kubectl("hub", "delete", "validatingwebhookconfiguration", name) })
	w.eventually(func() error {
		w.fleet.MustKubectl(w, "hub", `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "probe", "labels": `+ofJob+`}}`, "create", "--dry-run=server", "-f", "-")
		_, err := g.follows(gateProbe, sending)
		return err
	})
	j.setSuspend(false)
	g.await(w, sending, gateProbe)
	return j, g
}

func TestRoomIsKeptWhileTheWorkMayYetLand(t *testing.T) {
	w := shared(t)
	j, g := placedNotSent(w, "late-work", http.StatusInternalServerError)
	j.setSuspend(true)
	if gap := g.await(w, givingUp, sending); gap < controller.LandsWithin {
		w.Errorf("the room was given up %s after the Work had no answer", gap)
	}
}

func TestNoJobIsSentWhileItMayYetLoseItsRoom(t *testing.T) {
	w := shared(t)
	j, g := placedNotSent(w, "late-update", http.StatusForbidden)
	g.answer(givingUp, http.StatusInternalServerError)
	j.setSuspend(true)
	g.await(w, givingUp, sending)
	g.answer(sending, 0)
	j.setSuspend(false)
	if gap := g.await(w, sending, givingUp); gap < controller.LandsWithin {
		w.Errorf("it was sent %s after the write that gives up its room had no answer", gap)
	}
	g.answer(givingUp, 0)
	j.reaches(succeeded)
}

func (j job) setSuspend(suspend bool) {
	j.kubectl("hub", "patch", "appwrapper", j.key.Name, "--type=merge", "-p", fmt.Sprintf(`{"spec": {"suspend": %t}}`, suspend))
}
