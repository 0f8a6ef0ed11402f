//go:build browser

package browser

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

func TestAJobFromArrivalToDeletion(t *testing.T) {
	w := enter(t, "life")
	w.apply("{apiVersion: sealift.dev/v1alpha1, kind: Queue, metadata: {name: narrow}, spec: {quotas: [{limit: {nvidia.com/gpu: 2}}]}}")
	defer w.kubectl("delete", "queue", "narrow")
	tab := w.open()
	tab.Shows(panel("Jobs"), "There are no jobs in namespace life.")
	Eval[bool](tab, "window.neverReloaded = true")

	w.submit(job("first", 1, 2), "narrow")
	tab.Shows("tbody", "first Running narrow")
	w.submit(job("train", 2, 1, build.Script(`echo "rank $JOB_COMPLETION_INDEX of attempt $SEALIFT_ATTEMPT"; exec sleep 3600`)), "narrow")
	tab.Shows("tbody", "train Waiting narrow")
	tab.Until(`document.title === '1 running, 1 waiting · Sealift'`)

	tab.Click(".row-link", "train")
	tab.Shows(".summary", "life/train needs 2 pods x 1 nvidia.com/gpu", "1st in queue narrow")
	tab.Shows(panel("Why it waits"), "east", "west", "limit of 2")
	tab.Shows(panel("Log"), "no log yet")

	w.sealift("delete", "first")
	tab.Shows(".lines", "rank 0 of attempt 1", "rank 1 of attempt 1")
	tab.Shows(panel("Pods"), "2 running")

	tab.Click(".tools button", "Suspend")
	tab.Click("dialog button", "Suspend")
	tab.Shows(".summary", "life/train is suspended")
	w.equal("spec.suspend", w.kubectl("get", "appwrapper", "train", "-o", "jsonpath={.spec.suspend}"), "true")

	tab.Click(".tools button", "Resume")
	tab.Shows(".timeline", "#1 Suspended", "#2 Running")
	tab.Shows(".lines", "rank 0 of attempt 2", "rank 1 of attempt 2")
	tab.Go("/jobs/life/train?rank=1")
	tab.Until(`/^\S+ rank 1 of attempt 2$/.test(document.querySelector('.lines').innerText.trim())`)
	tab.Go("/jobs/life/train?attempt=1")
	tab.Shows("log-view", "Ended", "of attempt 1")
	w.lacks(tab, ".lines", "attempt 2")

	// Enter, pressed in haste, must not agree.
	tab.Click(".tools button", "Delete")
	tab.Shows("dialog", "Delete train?")
	tab.Press(kb.Enter)
	tab.Until(`!document.querySelector('dialog')`)
	w.equal("the deletion", w.kubectl("get", "appwrapper", "train", "-o", "jsonpath={.metadata.deletionTimestamp}"), "")
	tab.Click(".tools button", "Delete")
	tab.Click("dialog button", "Delete")
	tab.Shows(panel("Jobs"), "There are no jobs in namespace life.")
	tab.Go("/jobs/life/train")
	tab.Shows("main", "There is no job train in namespace life.")
	tab.Until("window.neverReloaded")
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)><b>bold</b>`
	w := enter(t, "markup")
	w.submit(job("talks", 1, 1, build.Script(`echo '`+markup+`</div><script>alert(2)</script>'; printf '\033[31mred\033[0m\n10%%\r100%%\n'; exec sleep 3600`)), "", as(markup)...)
	// The member refuses it, and names the resource.
	w.submit(build.Wrapper("breaks", build.Pod("breaks", build.Requests(markup, "0"))), "")
	tab := w.open(as(markup)...)
	stays := func(selector string, texts ...string) {
		t.Helper()
		tab.Shows(selector, append(texts, markup)...)
		if count := Eval[int](tab, `document.querySelectorAll('body :is(b, script, img:not(.brand img))').length`); count > 0 {
			t.Errorf("%s made %d elements of its text", selector, count)
		}
	}
	stays(".user")
	stays("td.name")
	stays("td.message")
	tab.Go("/jobs/markup/breaks")
	stays(".lead")
	stays(".timeline")
	tab.Go("/jobs/markup/talks")
	stays(".lines", "<script>alert(2)</script>", "] red [", "] 100%")
	stays(".facts")
	tab.Go("/usage?by=user")
	stays("tbody")
	tab.Go("/?queue=" + url.QueryEscape(markup))
	stays(".chip")
	tab.Go("/?ns=" + url.QueryEscape(markup))
	stays(panel("Jobs"), "nothing on the hub can have the name")
}

func TestAPlainJobIsActedOnThroughItsOwner(t *testing.T) {
	w := enter(t, "plain")
	plain := build.Job("plain", 1, build.GPUs(1), build.RunFor("1h"))
	plain.Namespace, plain.Labels = w.namespace, map[string]string{"sealift.dev/queue": "default"}
	w.apply(build.JSON(plain))
	tab := w.open()
	tab.Go("/jobs/plain/plain")
	tab.Shows(".summary", "runs on", "Job/plain")
	tab.Click(".tools button", "Suspend")
	tab.Click("dialog button", "Suspend")
	tab.Shows(".summary", "is suspended")
	w.equal("the Job's spec.suspend", w.kubectl("get", "job", "plain", "-o", "jsonpath={.spec.suspend}"), "true")
	tab.Click(".tools button", "Delete")
	tab.Click("dialog button", "Delete")
	tab.Shows(panel("Jobs"), "There are no jobs")
	w.equal("the Jobs that are left", w.kubectl("get", "jobs", "-o", "name"), "")
}

func TestAnArrayIsActedOnAsAWhole(t *testing.T) {
	w := enter(t, "sweeps")
	w.submit(job("unrelated", 1, 1), "")
	w.sealift("run", "--name", "sweep", "--array", "0-9%2", "--image", "sealift.dev/host", "--detach", "--", "sleep", "3600")
	tab := w.open()
	tab.Click(panel("Arrays")+" .row-link", "sweep")
	tab.Shows(".summary", "0 of 10 succeeded, 0 failed, 2 running", "At a time 2")
	tab.Shows(panel("Indexes"), "sweep-0 Running", "sweep-1 Running")
	w.lacks(tab, "main", "unrelated")

	tab.Click(".tools button", "Suspend")
	tab.Shows("dialog", "This stops 2 running jobs")
	tab.Click("dialog button", "Suspend")
	tab.Shows(panel("Indexes"), "sweep-0 Suspended", "sweep-1 Suspended")

	t.Log("an index cannot be resumed under its array, and one that a person suspends stays so")
	tab.Click(".row-link", "sweep-0")
	tab.Shows("h1", "sweep-0")
	tab.Click(".tools button", "Resume")
	tab.Shows(".toasts", "sweeps/sweep-0 is held back by its array")
	w.sealift("suspend", "sweep-1")
	tab.Click(".facts a", "JobArray/sweep")
	tab.Shows(".summary", "At a time")
	tab.Click(".tools button", "Resume")
	tab.Shows(panel("Indexes"), "sweep-0 Running", "sweep-1 Suspended")
	w.equal("the suspension of sweep-1", w.kubectl("get", "appwrapper", "sweep-1", "-o", "jsonpath={.spec.suspend}"), "true")

	tab.Click(".tools button", "Delete")
	tab.Click("dialog button", "Delete")
	tab.Shows(panel("Jobs"), "All 1 ", "unrelated")
	tab.Go("/arrays/sweeps/sweep")
	tab.Shows("main", "There is no array sweep in namespace sweeps.")
}

func TestAPausedArrayGoesOnWhenResumed(t *testing.T) {
	w := enter(t, "paused")
	w.sealift("run", "--name", "sweep", "--array", "0-10%1", "--image", "sealift.dev/host", "--detach", "--", "sh", "-c", "test $SEALIFT_ARRAY_INDEX = 10")
	tab := w.open()
	tab.Go("/arrays/paused/sweep")
	tab.Shows("main", "sweep Paused", "Failed 0-9", "sealift rerun -n paused --failed sweep")
	tab.Click(".tools button", "Resume")
	tab.Click("dialog button", "Resume")
	tab.Shows("main", "sweep Failed", "1 of 11 succeeded, 10 failed")
	w.equal("the buttons", tab.Text(".tools button"), "Delete")
}

func TestAnActionSparesALaterJobOfTheSameName(t *testing.T) {
	w := enter(t, "reused")
	w.submit(job("same", 1, 1), "")
	tab := w.open()
	tab.Go("/jobs/reused/same")
	tab.Click(".tools button", "Delete")
	tab.Shows("dialog", "Delete same?")
	w.sealift("delete", "same")
	w.submit(job("same", 1, 1), "")
	tab.Click("dialog button", "Delete")
	tab.Shows(".toast", "another job has taken that name")
	w.equal("the deletion", w.kubectl("get", "appwrapper", "same", "-o", "jsonpath={.metadata.deletionTimestamp}"), "")
}

func TestALongLogKeepsItsEnd(t *testing.T) {
	w := enter(t, "chatty")
	gate := t.TempDir() + "/go"
	w.submit(job("chatty", 1, 1, build.Script("echo ready; until [ -e "+gate+" ]; do sleep 0.1; done; seq 12000; exec sleep 3600")), "")
	tab := w.open()
	tab.Go("/jobs/chatty/chatty")
	tab.Shows(".lines", "ready")
	w.sealift("exec", "chatty", "--", "touch", gate)
	tab.Until(`document.querySelector('.lines').lastChild.textContent.endsWith(' 12000')`)
	tab.Shows(".log-tools", "the last 5,000 lines")
	const atTheEnd = `((l) => l.childElementCount === 5000 && l.firstChild.textContent.endsWith(' 7001') && l.scrollTop + l.clientHeight > l.scrollHeight - 4)(document.querySelector('.lines'))`
	tab.Until(atTheEnd)
	tab.Do(chromedp.EmulateViewport(1000, 600))
	tab.Until("innerHeight === 600 && " + atTheEnd)
	Eval[int](tab, "document.querySelector('.lines').scrollTop = 0")
	tab.Click(".log-tools button:not([hidden])", "Go to the end")
	tab.Until(atTheEnd)
	tab.Press("/] 1199")
	tab.Shows(".log-tools", "10 of the last 5,000 lines")
}

func TestByKeyboardAlone(t *testing.T) {
	w := enter(t, "keys")
	hub := w.fleet.Client(t, "hub")
	for i := range 52 {
		held := job(fmt.Sprintf("held-%02d", i), 1, 1)
		held.Namespace, held.Spec.Suspend = w.namespace, true
		testfleet.Check(t, hub.Create(t.Context(), held))
	}
	tab := w.open()
	// A search stands even if the page is drawn again before it is sent.
	tab.Go("/")
	tab.Shows(".choice", "All 52")
	Eval[string](tab, `((field) => { field.value = 'held-5'; field.dispatchEvent(new Event('input')); return field.value = '' })(document.querySelector('input[type=search]'))`)
	tab.Shows(".choice", "All 2")

	tab.Go("/?sort=name")
	tab.Shows(".pager", "1 to 50 of 52")
	tab.Press("]")
	tab.Shows(".pager", "51 to 52 of 52")
	w.equal("the last page", tab.Text(".row-link"), "held-50 held-51")

	tab.Press("/held-4" + kb.Escape)
	tab.Shows(".choice", "All 10")
	tab.Press("jjjk")
	w.equal("the focus", tab.Text(":focus"), "held-41")
	// The row keeps the focus while others come and go around it.
	w.sealift("delete", "held-40")
	tab.Shows(".choice", "All 9")
	tab.Press(kb.Enter)
	tab.Shows(".summary", "keys/held-41 is suspended")

	for presses := 0; tab.Text(":focus") != "Resume"; presses++ {
		if tab.Press(kb.Tab); presses > 30 {
			t.Fatal("Tab does not reach Resume")
		}
	}
	tab.Press(kb.Enter)
	tab.Shows(".summary", "runs on")
	tab.Press("2")
	tab.Shows("h1", "Queues")

	background := func() string { return Eval[string](tab, "getComputedStyle(document.body).backgroundColor") }
	before := background()
	if tab.Press("t"); background() == before {
		t.Errorf("t left the background %s", before)
	}
	tab.Press("?")
	tab.Shows("dialog", "Light or dark")
	if address := Eval[string](tab, "location.href"); strings.Contains(address, "key=") {
		t.Errorf("the key is still in the address %s", address)
	}
}
