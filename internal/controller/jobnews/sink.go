package jobnews

import (
	"context"

	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/client-go/tools/events"

	"sealift.dev/sealift/internal/controller/rush"
)

// writers bounds the requests for the Events that a rush has held back.
const writers = 4

// patientSink stores an Event with good news after its namespace's rush. The Event keeps the time at which it happened.
type patientSink struct {
	events.EventSink

	rush    *rush.Tracker
	writing chan struct{}
}

func (s patientSink) Create(ctx context.Context, event *eventsv1.Event) (*eventsv1.Event, error) {
	// The broadcaster holds its lock while it stores a series.
	if event.Series == nil && (event.Reason == placed || event.Reason == succeeded) && s.rush.Await(ctx, event.Namespace) {
		s.writing <- struct{}{}
		defer func() { <-s.writing }()
	}
	return s.EventSink.Create(ctx, event)
}
