package testfleet

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"k8s.io/client-go/discovery"
)

// Writes counts requests to change something, by verb and resource.
type Writes map[string]int

// Writes counts those that the hub's API server has had so far from anyone, refused ones too.
func (f *Fleet) Writes(tb testing.TB) Writes { return f.WritesOn(tb, "hub") }

// WritesOn does the same for any cluster.
// It leaves out those that were answered with one of the given status codes.
func (f *Fleet) WritesOn(tb testing.TB, cluster string, butCodes ...string) Writes {
	tb.Helper()
	writes := f.posts(tb, cluster, butCodes...)
	// A review is a question, though it is posted.
	maps.DeleteFunc(writes, func(request string, _ int) bool { return strings.HasSuffix(request, "reviews/") })
	return writes
}

// WritesAndReviews adds the hub's access reviews to its Writes.
func (f *Fleet) WritesAndReviews(tb testing.TB) Writes { return f.posts(tb, "hub") }

func (f *Fleet) posts(tb testing.TB, cluster string, butCodes ...string) Writes {
	tb.Helper()
	api, err := discovery.NewDiscoveryClientForConfig(f.Config(tb, cluster))
	Check(tb, err)
	text, err := api.RESTClient().Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").DoRaw(tb.Context())
	Check(tb, err)
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(text))
	Check(tb, err)

	writes := Writes{}
	for _, metric := range families["apiserver_request_total"].GetMetric() {
		labels := map[string]string{}
		for _, label := range metric.GetLabel() {
			labels[label.GetName()] = label.GetValue()
		}
		if !slices.Contains([]string{"GET", "LIST", "WATCH", "CONNECT"}, labels["verb"]) && !slices.Contains(butCodes, labels["code"]) {
			writes[labels["verb"]+" "+labels["resource"]+"/"+labels["subresource"]] += int(metric.GetCounter().GetValue())
		}
	}
	return writes
}

// Since leaves out earlier writes, and leases.
func (w Writes) Since(earlier Writes) Writes {
	recent := Writes{}
	for request, count := range w {
		recent[request] = count - earlier[request]
	}
	maps.DeleteFunc(recent, func(request string, count int) bool { return count == 0 || strings.HasSuffix(request, " leases/") })
	return recent
}

// Total adds the writes up.
func (w Writes) Total() int {
	total := 0
	for _, count := range w {
		total += count
	}
	return total
}
