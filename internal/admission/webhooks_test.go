package admission

import (
	"errors"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"sealift.dev/sealift/test/build"
)

func TestACheckThatCouldNotBeMadeIsNoVerdict(t *testing.T) {
	answer := func(errs ...*field.Error) error {
		return &apierrors.StatusError{ErrStatus: *respond(build.Wrapper("train"), errs).Result}
	}
	unsound := field.Required(field.NewPath("spec"), "")
	if err := answer(unsound); !apierrors.IsInvalid(err) {
		t.Errorf("an unsound job gets %v", err)
	}
	err := answer(unsound, field.InternalError(field.NewPath("metadata"), errors.New("connection reset")))
	if _, again := apierrors.SuggestsClientDelay(err); !again || !apierrors.IsServiceUnavailable(err) || !strings.Contains(err.Error(), "connection reset") {
		t.Errorf("a job that could not be checked gets %v", err)
	}
}
