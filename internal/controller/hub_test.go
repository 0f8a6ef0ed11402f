package controller

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// What a hub finds at its start may never have been seen by the hub before it, so newer events must not keep it waiting.
func TestWhatWasThereAtTheStartKeepsItsTurn(t *testing.T) {
	names, turns := []string{"old", "new", "newer"}, make(chan string, 3)
	options := Options(1)
	options.SkipNameValidation = new(true)
	options.Reconciler = reconcile.Func(func(_ context.Context, request reconcile.Request) (reconcile.Result, error) {
		turns <- request.Name
		return reconcile.Result{}, nil
	})
	workers, err := controller.NewUnmanaged("turns", options)
	if err == nil {
		err = workers.Watch(source.Func(func(ctx context.Context, queue Queue) error {
			for _, name := range names {
				object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}
				new(handler.EnqueueRequestForObject).Create(ctx, event.CreateEvent{Object: object, IsInInitialList: name == "old"}, queue)
			}
			return nil
		}))
	}
	if err != nil {
		t.Fatal(err)
	}
	go workers.Start(t.Context()) //nolint:errcheck // It fails only if its source does.

	if diff := cmp.Diff(names, []string{<-turns, <-turns, <-turns}); diff != "" {
		t.Errorf("turns (-want +got):\n%s", diff)
	}
}
