package controller

import (
	"errors"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// LandsWithin is how long an API server may go on with a request that has had no answer.
const LandsWithin = time.Minute

// MayLand reports whether a write that has failed may yet be stored. Only the API server's refusal rules that out.
func MayLand(err error) bool {
	var answer apierrors.APIStatus
	if !errors.As(err, &answer) {
		return err != nil
	}
	code := answer.Status().Code
	return code < http.StatusBadRequest || code >= http.StatusInternalServerError || code == http.StatusRequestTimeout
}
