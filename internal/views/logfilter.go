package views

import (
	"bytes"
	"cmp"
	"math"
	"net/url"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	"sealift.dev/sealift/internal/workload"
)

// logFilter is which lines are wanted. Its zero value is all.
type logFilter struct {
	corev1.PodLogOptions
	rank *int64
}

func filterOf(query url.Values) (f logFilter, err error) {
	var errs [3]error
	var since time.Time
	f.rank, errs[0] = wholeNumber(query, viewsv1alpha1.Rank)
	f.TailLines, errs[1] = wholeNumber(query, viewsv1alpha1.LogTail)
	if since, errs[2] = moment(query, viewsv1alpha1.LogSince); !since.IsZero() {
		f.SinceTime = new(metav1.NewTime(since))
	}
	return f, cmp.Or(errs[:]...)
}

func (f logFilter) pods(all []*corev1.Pod) []*corev1.Pod {
	if f.rank == nil {
		return all
	}
	return workload.OfRank(all, int(*f.rank))
}

// kept can only be cut short: its lines have no times, and are of one pod.
func (f logFilter) kept(log []byte, ended time.Time) []byte {
	lines := slices.Collect(bytes.Lines(log))
	if f.SinceTime != nil && ended.Before(f.SinceTime.Time) {
		return nil
	}
	lines = lines[max(int64(len(lines))-ptr.Deref(f.TailLines, math.MaxInt32), 0):]
	if f.rank != nil {
		lines = slices.Insert(lines, 0, []byte("[sealift] its pods have gone, and only this one's last lines were kept\n"))
	}
	return bytes.Join(lines, nil)
}
