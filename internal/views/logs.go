package views

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	"sealift.dev/sealift/internal/keptlog"
	"sealift.dev/sealift/internal/member"
)

const (
	// drainFor is how long the streams of a job that has ended may be silent before they are cut.
	drainFor = 2 * time.Second
	// longestLine bounds the memory that one stream takes. A longer line is broken up.
	longestLine = 64 << 10
)

func (s *server) logs(w http.ResponseWriter, r *http.Request) {
	out := &lineWriter{to: w}
	if err := s.writeLogs(r, out); err != nil && !out.begun {
		s.fail(w, r, err)
	} else if err != nil {
		out.write([]byte("[sealift] "), []byte(err.Error()))
	}
}

func (s *server) writeLogs(r *http.Request, out *lineWriter) error {
	ctx, query := r.Context(), r.URL.Query()
	filter, filterErr := filterOf(query)
	j, err := readJob(ctx, s.Live, keyOf(r))
	if err = cmp.Or(filterErr, err); err != nil {
		return err
	}
	if ranks := j.ranks(); filter.rank != nil && ranks > 0 && *filter.rank >= ranks {
		return apierrors.NewBadRequest(fmt.Sprintf("%s has no rank %d; it has 0 to %d", j.Name, *filter.rank, ranks-1))
	}
	attempts := j.attempts()
	at := len(attempts) - 1
	if text := query.Get(viewsv1alpha1.LogAttempt); text != "" {
		at = slices.IndexFunc(attempts, func(a sealiftv1alpha1.Attempt) bool { return strconv.Itoa(int(a.Number)) == text })
		if at < 0 && len(attempts) > 0 {
			return apierrors.NewBadRequest(fmt.Sprintf("%s has no attempt %s on record; it has %d to %d", j.Name, text, attempts[0].Number, attempts[len(attempts)-1].Number))
		}
	}
	following := query.Get(viewsv1alpha1.LogFollow) == "true" && !j.Status.Phase.Final()
	switch {
	case following && (query.Get(viewsv1alpha1.LogAttempt) == "" || (at >= 0 && attempts[at].Ending == "")):
		return s.follow(ctx, j, query.Get(viewsv1alpha1.LogAttempt) != "", filter, out)
	case at < 0 && j.Status.Phase.Final():
		return apierrors.NewBadRequest(j.Name + " has ended, and has no attempt on record")
	case at < 0:
		return apierrors.NewBadRequest(fmt.Sprintf(`%s has not started, so it has no logs; "sealift why %[1]s" says what it waits for`, j.Name))
	}
	return s.dump(ctx, j, attempts[at], filter, out)
}

// dump writes an attempt's logs rank by rank or, once its pods have gone, the lines that were kept.
func (s *server) dump(ctx context.Context, j job, attempt sealiftv1alpha1.Attempt, filter logFilter, out *lineWriter) error {
	state := s.Members.State(attempt.Member)
	// The pods of an attempt that did not succeed are on their way out, and only some may be left.
	leaving := attempt.Ending != "" && attempt.Ending != sealiftv1alpha1.EndingSucceeded && !s.isKept(ctx, j, attempt)
	var pods []*corev1.Pod
	if state.Link != nil {
		pods = state.Link.PodsOf(sealiftv1alpha1.AttemptID(j.UID, attempt.Number))
	}
	if len(pods) == 0 || leaving {
		kept, err := keptlog.Get(ctx, s.Live, j.UID, attempt.Number)
		if err != nil {
			return err
		}
		if kept != nil {
			out.write(nil, filter.kept(kept, attempt.Ended.Time))
			return nil
		}
	}
	for _, pod := range filter.pods(pods) {
		for _, source := range member.LogSources(pod) {
			copyLog(ctx, state.Link, source, filter.PodLogOptions, out)
		}
	}
	switch {
	case state.Err != nil:
		return apierrors.NewBadRequest("the logs are on member " + attempt.Member + ": " + state.Problem())
	case s.Health(ctx, attempt.Member).Removed:
		return apierrors.NewBadRequest(fmt.Sprintf("member %s has left the fleet, and no log of attempt %d was kept", attempt.Member, attempt.Number))
	case state.Link == nil:
		return errors.New("the hub is connecting to member " + attempt.Member)
	case len(pods) == 0 && attempt.Ending != "":
		return apierrors.NewBadRequest(fmt.Sprintf("the pods of attempt %d have gone; they printed nothing, or their node did not answer", attempt.Number))
	}
	return nil
}

// isKept reports whether an ended attempt's Work stays, as it does during a debug hold.
func (s *server) isKept(ctx context.Context, j job, attempt sealiftv1alpha1.Attempt) bool {
	works, _ := s.WorksOf(ctx, client.ObjectKeyFromObject(j.binding))
	return attempt.Number == j.binding.Attempt && len(works) > 0 && works[0].DeletionTimestamp == nil
}

// copyLog says in the stream itself if one container's log cannot be read, and goes on with the others.
func copyLog(ctx context.Context, link *member.Link, source member.LogSource, options corev1.PodLogOptions, out *lineWriter) {
	prefix := []byte(source.Prefix())
	stream, err := link.Log(ctx, source, options)
	if err != nil {
		if ctx.Err() == nil {
			out.write(prefix, unreadable(err))
		}
		return
	}
	defer stream.Close()
	lines := bufio.NewReaderSize(stream, longestLine)
	for {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		out.write(prefix, line)
	}
}

// unreadable quotes a member's words, since nothing in a log is spelt out on its way to the terminal.
func unreadable(err error) []byte {
	return fmt.Appendf(nil, "(sealift cannot read this log: %q)", err)
}
