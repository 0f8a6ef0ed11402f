package ui

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"k8s.io/client-go/rest"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	"sealift.dev/sealift/internal/usage"
)

// part is something that a page can show. web/types.js has the shape of each.
type part struct {
	read    func(*feed, context.Context) (json.RawMessage, error)
	sources []source
	// every is how often it is read with no news from its sources.
	every time.Duration
}

const (
	pulsePart    = "pulse"
	pulseTimeout = 8 * time.Second
	// The clocks for what changes with a member's pods, for what changes with time, and for what has a watch.
	often     = 3 * time.Second
	sometimes = 10 * time.Second
	seldom    = 30 * time.Second
)

var parts = map[string]part{
	pulsePart:     {read: (*feed).pulse, every: often},
	"members":     {shaped((*feed).members), []source{memberSource}, seldom},
	"nodes":       {(*feed).nodes, []source{memberSource, queueSource}, sometimes},
	"jobs":        {(*feed).jobs, []source{jobSource}, sometimes},
	"arrays":      {shaped((*feed).arrays), []source{arraySource}, seldom},
	"array":       {shaped((*feed).array), []source{arraySource}, seldom},
	"indexes":     {(*feed).indexes, []source{arraySource}, often},
	"arrayRights": {read: shaped((*feed).arrayRights), every: seldom},
	"job":         {shaped((*feed).job), []source{jobSource}, sometimes},
	"gang":        {(*feed).gang, []source{jobSource}, often},
	"rights":      {read: shaped((*feed).jobRights), every: seldom},
	"queues":      {shaped((*feed).queues), []source{queueSource}, seldom},
	"month":       {read: (*feed).month, every: seldom},
	"usage":       {read: shaped((*feed).usage), every: sometimes},
	"clusters":    {(*feed).clusters, []source{memberSource}, often},
	"limits":      {(*feed).limits, []source{memberSource}, sometimes},
	"resources":   {shaped((*feed).resources), []source{resourceSource}, seldom},
	"resourceLog": {(*feed).resourceLog, []source{resourceSource}, often},
}

// shaped is for the parts that are not a view just as the hub gives it.
func shaped[T any](read func(*feed, context.Context) (T, error)) func(*feed, context.Context) (json.RawMessage, error) {
	return func(f *feed, ctx context.Context) (json.RawMessage, error) {
		value, err := read(f, ctx)
		if err != nil {
			return nil, err
		}
		return json.Marshal(value)
	}
}

// each is never nil, so that a page always gets a list.
func each[From, To any](all []From, convert func(*From) To) []To {
	converted := make([]To, len(all))
	for i := range all {
		converted[i] = convert(&all[i])
	}
	return converted
}

// view begins a request, for all namespaces if that is empty.
func (f *feed) view(namespace string) *rest.Request {
	return f.hub.Raw.Get().AbsPath("apis", viewsv1alpha1.GroupVersion.String()).NamespaceIfScoped(namespace, namespace != "").MaxRetries(0)
}

// passing hands some of the page's parameters on.
func (f *feed) passing(request *rest.Request, names ...string) *rest.Request {
	for _, name := range names {
		if value := f.query.Get(name); value != "" {
			request.Param(name, value)
		}
	}
	return request
}

// fetch keeps the hub's own words for an error, which Raw alone would not.
func fetch(ctx context.Context, request *rest.Request) (json.RawMessage, error) {
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	return result.Raw()
}

// pulse shows that the API server and the hub behind it both answer, since a watch cannot tell quiet from dead.
func (f *feed) pulse(ctx context.Context) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, pulseTimeout)
	defer cancel()
	if _, err := fetch(ctx, f.view("")); err != nil {
		return nil, err
	}
	return json.Marshal(time.Now())
}

func (f *feed) nodes(ctx context.Context) (json.RawMessage, error) {
	return fetch(ctx, f.view("").Resource(viewsv1alpha1.NodeMapResource))
}

// pageOfJobs begins a request for the rows that the page asks for.
func (f *feed) pageOfJobs() *rest.Request {
	request := f.view(f.namespace).Resource(viewsv1alpha1.JobSummaryResource).Param(viewsv1alpha1.JobsRows, cmp.Or(f.query.Get(viewsv1alpha1.JobsRows), "0"))
	return f.passing(request, viewsv1alpha1.JobsSearch, viewsv1alpha1.JobsState, viewsv1alpha1.JobsQueue, viewsv1alpha1.JobsMember, viewsv1alpha1.JobsSort, viewsv1alpha1.JobsSkip)
}

func (f *feed) jobs(ctx context.Context) (json.RawMessage, error) { return fetch(ctx, f.pageOfJobs()) }

func (f *feed) indexes(ctx context.Context) (json.RawMessage, error) {
	return fetch(ctx, f.pageOfJobs().Param("labelSelector", sealiftv1alpha1.ArrayLabel+"="+f.name))
}

func (f *feed) gang(ctx context.Context) (json.RawMessage, error) {
	return fetch(ctx, f.view(f.namespace).Resource(viewsv1alpha1.GangResource).Name(f.name))
}

// month is what the queues' budgets are judged by.
func (f *feed) month(ctx context.Context) (json.RawMessage, error) {
	return fetch(ctx, f.view("").Resource(viewsv1alpha1.UsageResource).Param(viewsv1alpha1.UsageSince, usage.MonthOf(time.Now()).Format(time.RFC3339)))
}

func (f *feed) clusters(ctx context.Context) (json.RawMessage, error) {
	return fetch(ctx, f.view("").Resource(viewsv1alpha1.ClusterSummaryResource))
}

func (f *feed) limits(ctx context.Context) (json.RawMessage, error) {
	return fetch(ctx, f.view(cmp.Or(f.namespace, f.hub.Namespace)).Resource(viewsv1alpha1.WorkspaceLimitsResource).Name(viewsv1alpha1.OwnWorkspace))
}

func (f *feed) resourceLog(ctx context.Context) (json.RawMessage, error) {
	return fetch(ctx, f.view(f.namespace).Resource(viewsv1alpha1.ResourceLogResource).Name(f.name))
}
