package views

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/utils/ptr"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	"sealift.dev/sealift/internal/member"
	"sealift.dev/sealift/internal/workload"
)

// stream passes a connection through to one rank's pod, as exec and port-forward need. The member sees the hub's credential, and nothing of the user's.
func (s *server) stream(subresource string, parameters ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		link, pod, err := s.target(r, subresource)
		if err != nil {
			s.fail(w, r, err)
			return
		}
		to, query := link.Client.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource(subresource).URL(), url.Values{}
		for _, name := range parameters {
			query[name] = r.URL.Query()[name]
		}
		if subresource == viewsv1alpha1.ExecSubresource && query.Get("container") == "" {
			query.Set("container", pod.Spec.Containers[0].Name)
		}
		to.RawQuery = query.Encode()
		(&httputil.ReverseProxy{
			Transport: link.Upgrader,
			Rewrite: func(p *httputil.ProxyRequest) {
				p.Out.URL, p.Out.Host = to, ""
				maps.DeleteFunc(p.Out.Header, func(name string, _ []string) bool {
					return name != "Connection" && name != "Upgrade" && name != httpstream.HeaderProtocolVersion && !strings.HasPrefix(name, "Sec-Websocket-")
				})
			},
			ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
				s.fail(w, r, fmt.Errorf("member %s: %w", link.Name, err))
			},
		}).ServeHTTP(w, r)
	}
}

func (s *server) target(r *http.Request, subresource string) (*member.Link, *corev1.Pod, error) {
	ctx, key := r.Context(), keyOf(r)
	right := authorizer.AttributesRecord{Verb: "create", APIGroup: viewsv1alpha1.GroupName, Resource: viewsv1alpha1.GangResource, Subresource: subresource, Namespace: key.Namespace, Name: key.Name}
	if !s.may(ctx, right) {
		return nil, nil, apierrors.NewForbidden(schema.GroupResource{Group: right.APIGroup, Resource: right.Resource + "/" + subresource}, key.Name, errors.New("it takes the right to create"))
	}
	rank, err := wholeNumber(r.URL.Query(), viewsv1alpha1.Rank)
	j, readErr := readJob(ctx, s.Live, key)
	if err = cmp.Or(err, readErr); err != nil {
		return nil, nil, err
	}
	attempts := j.attempts()
	if len(attempts) == 0 || attempts[len(attempts)-1].Ending != "" {
		return nil, nil, apierrors.NewBadRequest(fmt.Sprintf(`%s is not running; "sealift why %[1]s" says how it stands`, j.Name))
	}
	attempt := attempts[len(attempts)-1]
	state := s.Members.State(attempt.Member)
	if state.Link == nil {
		return nil, nil, apierrors.NewBadRequest("its pods are on member " + attempt.Member + ", which the hub does not reach now")
	}
	// Whoever may create pods on a member could give one the attempt's label.
	pods := slices.DeleteFunc(state.Link.PodsOf(sealiftv1alpha1.AttemptID(j.UID, attempt.Number)), func(pod *corev1.Pod) bool { return pod.Namespace != j.Namespace })
	for _, pod := range workload.OfRank(pods, int(ptr.Deref(rank, 0))) {
		if pod.Status.Phase == corev1.PodRunning {
			return state.Link, pod, nil
		}
	}
	return nil, nil, apierrors.NewBadRequest(fmt.Sprintf("rank %d of %s is not running; it has ranks 0 to %d", ptr.Deref(rank, 0), j.Name, j.ranks()-1))
}
