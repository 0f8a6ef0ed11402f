package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/test/browser"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

// BenchmarkDashboard times the first page in Chromium, from the start of navigation until a frame has been drawn with the
// map of 5,000 nodes and the first 50 of 10,000 jobs. Nothing is cached between loads.
//
// The hub, its jobs and the members' API servers are real. The nodes are Node objects with nothing behind them, and the
// members' controllers are paused so as not to notice. So the placed gangs hold their room and have no pods.
func BenchmarkDashboard(b *testing.B) {
	const nodes, jobs, queues, large = 5000, 10_000, 8, 280
	f := testfleet.New(b).Up(b, "members: [{name: east}, {name: west}]")
	for _, member := range []string{"east", "west"} {
		addNodes(b, f, member, nodes/2)
	}
	hub := f.Client(b, "hub")
	inParallel(b, queues, func(i int) error {
		return hub.Create(b.Context(), &sealiftv1alpha1.Queue{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("team-", i)}})
	})
	submit := func(i int) error {
		name, pods, gpus := fmt.Sprint("job-", i), int32(1), 9
		if i < large {
			pods, gpus = 16, 8
		}
		job := build.With(build.Wrapper(name, build.Job(name, pods, build.GPUs(gpus))), "admissionGracePeriodDuration", "2h", "warmupGracePeriodDuration", "2h")
		job.Labels = map[string]string{sealiftv1alpha1.QueueLabel: fmt.Sprint("team-", i%queues)}
		return hub.Create(b.Context(), job)
	}
	inParallel(b, jobs, submit)
	awaitRest(b, f)

	dashboard := browser.Serve(b, f)
	tab := browser.Open(b, "about:blank")
	var loads, arrivals, searches []time.Duration
	for range 11 {
		tab.Do(chromedp.Navigate("about:blank"), chromedp.Navigate(dashboard.URL))
		loads = append(loads, drawn(tab, `document.querySelectorAll('tbody tr').length === 50 &&
			[...document.querySelectorAll('node-map canvas')].filter((map) => map.height > 150).length === 2`))
		time.Sleep(time.Second)
	}
	tab.Shows("main", "35,840 of 40,000", "5,000 nodes", "1 to 50 of 10,000")
	now := func() time.Duration { return drawn(tab, "true") }
	for i := jobs; i < jobs+5; i++ {
		time.Sleep(3 * time.Second)
		began := now()
		testfleet.Check(b, submit(i))
		arrivals = append(arrivals, drawn(tab, fmt.Sprintf("document.querySelector('tbody').textContent.includes('job-%d')", i))-began)
	}
	for i := range 5 {
		time.Sleep(2 * time.Second)
		began := now()
		tab.Go(fmt.Sprintf("/?search=job-777%d", i))
		searches = append(searches, drawn(tab, fmt.Sprintf("document.querySelector('tbody .row-link').textContent.endsWith('job-777%d')", i))-began)
	}
	report(b, "usable", loads)
	report(b, "arrival", arrivals)
	report(b, "search", searches)
}

// drawn waits for a frame in which some JavaScript is true, and gives the page's age once that has been drawn.
func drawn(tab browser.Tab, condition string) time.Duration {
	return time.Duration(browser.Eval[float64](tab, `new Promise(function look(resolve) {
		requestAnimationFrame(() => (`+condition+`) ? setTimeout(() => resolve(performance.now())) : look(resolve));
	})`) * float64(time.Millisecond))
}
