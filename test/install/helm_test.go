package install

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sealift.dev/sealift/internal/chart"
	"sealift.dev/sealift/test/testfleet"
)

func TestBothInstallersRenderTheSame(t *testing.T) {
	t.Parallel()
	for _, settings := range []string{
		`image.repository=registry.example.com/sealift,image.tag=v1 hub.nodeSelector.kubernetes\.io/os=linux,hub.extraArgs={-v=2,--identity=a}`,
		"hub.hostNetwork=true hub.port=9443 hub.replicas=3 hub.moduleSources={a,b} image.pullSecrets={s} hub.nodeSelector.pool=x hub.propagateAllKinds=true runner.image=r:1",
		"hub.externalAddress=hub.example.com:9443 beside.appwrapper=true beside.karmada=true hub.extraArgs={-v=2}",
		"certificates.secretName=mine certificates.caBundle=pem monitoring.prometheusOperator=true monitoring.grafanaDashboard=true monitoring.labels.release=x",
	} {
		args, values := []string{"template", "sealift", chartDir, "--kube-version=1.37.2"}, chart.Values{}
		for setting := range strings.FieldsSeq(settings) {
			var err error
			values, err = values.Set(setting)
			testfleet.Check(t, err)
			args = append(args, "--set", setting)
		}
		result := helm(t, args...)
		if result.Code != 0 {
			t.Fatal(result)
		}
		theirs, theirErr := chart.Decode("helm", []byte(result.Stdout))
		ours, ourErr := chart.Release{Version: "0.1.0", Values: values, Lookup: func(schema.GroupVersionKind, string) (none *unstructured.Unstructured, _ error) { return none, nil }}.Render()
		testfleet.Check(t, errors.Join(theirErr, ourErr))
		for _, objects := range [][]*unstructured.Unstructured{theirs, ours} {
			slices.SortFunc(objects, func(a, b *unstructured.Unstructured) int {
				return strings.Compare(a.GetKind()+a.GetNamespace()+a.GetName(), b.GetKind()+b.GetNamespace()+b.GetName())
			})
		}
		if diff := cmp.Diff(theirs, ours); diff != "" || len(ours) < 20 {
			t.Errorf("%s: of %d objects (-helm +sealift):\n%s", settings, len(ours), diff)
		}
	}
}

func TestHelm(t *testing.T) {
	s := newSite(t, home, far)
	settings := []string{s.outside(), "--set=certificates.life=40s"}
	s.helm(append([]string{"install", "sealift", chartDir, "--create-namespace"}, settings...)...)
	stop := s.startHub()
	s.healthy()
	trusted := func() string {
		return s.kubectl(home, "get", "apiservice", "v1alpha1.views.sealift.dev", "-o", "jsonpath={.spec.caBundle}")
	}
	first := trusted()[:200]
	s.sealift("member", "join", far, "--member-kubeconfig", s.fleet.Kubeconfig(far), "--adopt-namespace", "default")
	unharmed := s.fill(far)
	s.refused(s.try("", "install"), "Helm's release sealift", "helm upgrade -n sealift-system sealift")

	t.Log("an upgrade adds a field to a CRD")
	next := filepath.Join(t.TempDir(), "sealift")
	s.check(os.CopyFS(next, os.DirFS(chartDir)))
	queues := filepath.Join(next, "files", "crds", "sealift.dev_queues.yaml")
	text, err := os.ReadFile(queues)
	s.check(err)
	s.check(os.WriteFile(queues, []byte(strings.Replace(string(text), "\n              weight:\n", "\n              colour: {type: string}\n              weight:\n", 1)), 0o600))
	const coloured = "{apiVersion: sealift.dev/v1alpha1, kind: Queue, metadata: {name: coloured}, spec: {colour: green}}"
	s.refused(s.tryApply(coloured), "colour")
	s.helm(append([]string{"upgrade", "sealift", next}, settings...)...)
	stop()
	stop = s.startHub()
	s.healthy()
	s.eventually(func() error { return testfleet.Lacks(s.tryApply(coloured).String(), "exit 0") })
	unharmed()

	t.Log("the first certificate is replaced, and a new connection trusts the next")
	s.eventually(func() error {
		if strings.HasPrefix(trusted(), first) {
			return errors.New("the first certificate is still trusted")
		}
		return nil
	})
	s.healthy()

	t.Log("an uninstall and an install lose no job")
	stop()
	s.helm("uninstall", "sealift")
	unharmed()
	s.helm(append([]string{"install", "sealift", next}, settings...)...)
	s.startHub()
	s.healthy()
	unharmed()
	s.drain()
}
