package views

import (
	"net/url"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// wholeNumber is nil for a parameter that is absent.
func wholeNumber(query url.Values, name string) (number *int64, err error) {
	if query.Has(name) {
		value, err := strconv.ParseInt(query.Get(name), 10, 32)
		if number = &value; err != nil || value < 0 {
			return nil, apierrors.NewBadRequest(name + " must be a whole number, from 0")
		}
	}
	return number, nil
}

// moment is zero for a parameter that is absent.
func moment(query url.Values, name string) (when time.Time, err error) {
	if query.Has(name) {
		if when, err = time.Parse(time.RFC3339, query.Get(name)); err != nil {
			return when, apierrors.NewBadRequest(name + " must be a time such as 2026-12-01T00:00:00Z")
		}
	}
	return when, nil
}
