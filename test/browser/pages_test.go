//go:build browser

package browser

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/limits"
	"sealift.dev/sealift/internal/usage"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/samples"
	"sealift.dev/sealift/test/testfleet"
)

func TestEveryPage(t *testing.T) {
	w := enter(t, "default")
	w.apply(testdata(t, "scene.yaml"))
	w.apply(samples.Example(t, "on-demand.yaml"))
	inventHistory(w)
	askForResources(w)
	submitJobs(w)
	defer func() {
		w.kubectlOn("hub", "", "delete", "jobarrays,appwrappers", "--all", "--all-namespaces")
		w.kubectlOn("west", "", "delete", "pod", "notebook")
	}()

	tab := Open(t, Serve(t, w.fleet).URL)
	for _, page := range []struct {
		name, path string
		texts      []string
	}{
		{"waiting", "/jobs/language/pretrain-70b", []string{"needs 12 pods x 8 nvidia.com/gpu", "Why it waits", "east", "west"}},
		{"retried", "/jobs/speech/finetune-asr", []string{"#1 Retried on east", "#2 Running on east", "step 30", "2 running"}},
		{"array", "/arrays/vision/lr-sweep", []string{"0 of 40 succeeded, 0 failed, 4 running", "lr-sweep-3 Running sweeps west"}},
		{"queues", "/queues", []string{"88 GPUs in use on nvidia.com/gpu.product=H100", "64 guaranteed · 24 borrowed · limit 128", "16 GPUs in use on other nodes", "limit 4Ti", "budget 100,000"}},
		{"usage", "/usage", []string{"research", "product", "at least $", "Each column is an hour"}},
		{"cost", "/usage?range=30d&show=cost&by=namespace", []string{"language", "Each column is a day"}},
		{"resources", "/resources", []string{"default/results Success folder v1.0.0", "default/archive ActionRequired"}},
		{"resource", "/resources/default/results", []string{"authorization sensitive; only in the Secret", "first-run", "create is done"}},
		{"approval", "/resources/default/archive", []string{"Waiting for approval", "create terraform_data.folder", "sealift resource approve -n default archive --digest"}},
		{"nowhere", "/nowhere", []string{"There is no such page."}},
		{"clusters", "/clusters", []string{"on demand Provisioned vision gpu", "2 × gpu-8", "$34,560", "Clusters local 0 1 everyone"}},
		{"overview", "/", []string{"Members ready 3 of 3", "burst 16", "research 104", "sweeps 24", "other pods 2", "cordoned 8", "stand-ins", "vision/lr-sweep Running", "eval-suite Succeeded", "tokenize Failed"}},
	} {
		t.Run(page.name, func(t *testing.T) {
			w, tab := world{t, w.fleet, w.namespace}, tab.For(t)
			tab.Do(chromedp.EmulateViewport(1440, 900))
			tab.Go(page.path)
			tab.Shows("main", page.texts...)
			for _, text := range []string{"undefined", "NaN", "[object", "opens-it"} {
				w.lacks(tab, "body", text)
			}
			if picture(w, tab, page.name); page.name == "overview" {
				tab.Do(chromedp.EmulateViewport(1360, 960))
				save(w, tab, "readme", chromedp.CaptureScreenshot())
			}
			tab.Do(chromedp.EmulateViewport(420, 800))
			tab.Until("innerWidth === 420 && document.documentElement.scrollWidth <= innerWidth")
			save(w, tab, page.name+"-narrow", chromedp.FullScreenshot(100))
		})
	}
	tab.Until("performance.getEntriesByType('resource').every((entry) => entry.name.startsWith(location.origin))")
}

func on(node string) build.Option {
	return func(t *corev1.PodTemplateSpec) { t.Spec.NodeSelector = map[string]string{corev1.LabelHostname: node} }
}

func in(region string) build.Option {
	return func(t *corev1.PodTemplateSpec) {
		t.Spec.NodeSelector = map[string]string{corev1.LabelTopologyRegion: region}
	}
}

func submitJobs(w world) {
	const trains = `for step in $(seq 30); do echo "step $step  loss 0.$((9000 / (step + 9)))  rank $JOB_COMPLETION_INDEX"; done
		[ "$SEALIFT_ATTEMPT" = 1 ] && sleep 5 && exit 3; exec sleep 3600`
	east, west := in("us-east"), in("us-west")
	w.kubectlOn("west", "", "cordon", "west-12")
	w.kubectlOn("west", build.JSON(build.Pod("notebook", build.GPUs(2), build.RunFor("1h"), on("west-11"))), "apply", "-f", "-")
	language, speech, vision := world{w.T, w.fleet, "language"}, world{w.T, w.fleet, "speech"}, world{w.T, w.fleet, "vision"}
	vision.submit(job("render-scenes", 2, 8, func(t *corev1.PodTemplateSpec) { t.Spec.NodeSelector = map[string]string{"pool": "burst"} }), "burst", as("vision-ci")...)
	language.submit(build.With(job("tokenize", 1, 0, build.RunFor("0s"), build.Simulate("exit-code", "137")), "retryLimit", "0", "failureGracePeriodDuration", "0s"), "product", as("nightly")...)
	language.submit(job("eval-suite", 2, 2, build.RunFor("1s"), west), "product", as("nightly")...)
	language.sealift("wait", "eval-suite")
	language.submit(job("pretrain-8b", 8, 8, east), "research", as("language-ci")...)
	vision.submit(job("diffusion-xl", 3, 8, east), "research", as("vision-ci")...)
	speech.submit(job("tts-distill", 2, 8, west), "research", as("speech-ci")...)
	language.submit(job("reward-model", 5, 8, east), "product", as("language-ci")...)
	vision.submit(job("embed-catalog", 6, 3, west), "product", as("nightly")...)
	speech.submit(job("decode-audio", 1, 0, west, build.Requests(corev1.ResourceCPU, "48")), "product", as("speech-ci")...)
	vision.sealift(append(as("vision-ci"), "run", "--name", "lr-sweep", "--array", "0-39%4", "--gpus", "A100:6", "--queue", "sweeps", "--image", "sealift.dev/host", "--detach", "--", "sleep", "3600")...)
	speech.submit(build.With(job("finetune-asr", 2, 5, east, build.Script(trains)), "retryPausePeriodDuration", "2s", "failureGracePeriodDuration", "0s"), "product", as("speech-ci")...)
	language.submit(job("pretrain-70b", 12, 8), "research", as("language-ci")...)
}

func askForResources(w world) {
	repository := testfleet.NewRepository(w, "examples/folder-module")
	w.kubectl("create", "secret", "generic", "folder-key", "--from-literal=key=opens-it")
	w.apply(strings.NewReplacer("${REPO}", repository.Dir, "${PARENT}", w.TempDir()).Replace(samples.Example(w, "cloud-resource.yaml")))
	w.apply("{apiVersion: sealift.dev/v1alpha1, kind: CloudResource, metadata: {name: archive}, spec: {plan: folder, approval: Manual, variables: {name: archive}}}")
}

// inventHistory gives the books three weeks of usage that is made up, since a test's fleet is minutes old.
func inventHistory(w world) {
	now := time.Now()
	books := usage.Books{}.With(func(yield func(usage.Span) bool) {
		for hour := range 21 * 24 {
			for i, who := range []usage.Account{{Queue: "research", Namespace: "language"}, {Queue: "product", Namespace: "speech"}, {Queue: "sweeps", Namespace: "vision"}} {
				who.User, who.Member = who.Namespace+"-ci", "east"
				gpus, to := float64(90-35*i)*(1+0.3*math.Sin(float64(hour*(i+1))/5)+0.2*math.Sin(float64(hour)/40)), now.Add(-time.Duration(hour)*time.Hour)
				if !yield(usage.Span{Account: who, From: to.Add(-time.Hour), To: to, Hourly: usage.Amount{GPUHours: gpus, CPUHours: 8 * gpus, Cost: limits.Money(3*gpus) * limits.Dollar}}) {
					return
				}
			}
		}
	}, now).Compact()
	text, err := books.Encode()
	testfleet.Check(w, err)
	w.kubectlOn("hub", build.JSON(corev1.ConfigMap{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: metav1.ObjectMeta{Namespace: sealiftv1alpha1.SystemNamespace, Name: "usage"}, BinaryData: map[string][]byte{"books.json.gz": text},
	}), "apply", "--server-side", "--force-conflicts", "-f", "-")
}

func prefers(theme string) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}})
		return err
	})
}

// picture checks that the page follows the system into each theme.
func picture(w world, tab Tab, name string) {
	w.Helper()
	for _, theme := range []string{"dark", "light"} {
		tab.Do(prefers(theme))
		tab.Until(fmt.Sprintf(`getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128 === %t`, theme == "dark"))
		save(w, tab, name+"-"+theme, chromedp.FullScreenshot(100))
	}
}

// save does nothing unless $SCREENSHOTS names a folder.
func save(w world, tab Tab, name string, shot chromedp.Action[[]byte]) {
	w.Helper()
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		Eval[bool](tab, "new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(() => drawn(true))))")
		testfleet.Check(w, os.WriteFile(filepath.Join(folder, name+".png"), Run(tab, shot), 0o600))
	}
}
