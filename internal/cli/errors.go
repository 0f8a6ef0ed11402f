package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// fullDisk is one more line for an error, if the local fleet is in use and has no room. Its servers then only time out.
func (a *app) fullDisk() string {
	if a.home != "" {
		if err := a.home.CheckDisk(); err != nil {
			return "\n" + err.Error()
		}
	}
	return ""
}

// explain adds the next step to an error that any command can meet.
func explain(err error) string {
	if strings.Contains(err.Error(), "may not contain '/'") {
		return `this command takes a job's name; of a propagated KIND/NAME, "sealift why" and "sealift describe" tell, and kubectl does the rest`
	}
	if apierrors.IsNotFound(err) && apierrors.IsUnexpectedServerError(err) {
		return `this cluster is not a Sealift hub; name the hub with --kubeconfig, or start a local fleet with "sealift up"`
	}
	if away, ok := errors.AsType[*awayError](err); ok {
		return away.Error()
	}
	return err.Error()
}

type noJobError client.ObjectKey

func (e noJobError) Error() string {
	return fmt.Sprintf(`there is no job %s in namespace %s; "sealift list -A" shows them all`, e.Name, e.Namespace)
}

// missing puts an API server's NotFound for a job into the user's words.
func missing(key client.ObjectKey, err error) error {
	if absent(err) {
		return noJobError(key)
	}
	return err
}

// exitError ends the program with a job's own code. Its cause may be nil.
type exitError struct {
	code  int
	cause error
}

func (e exitError) Error() string { return fmt.Sprint(e.cause) }

// absent tells an object that does not exist from a kind that the cluster does not serve.
func absent(err error) bool {
	return apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err)
}

func badFlag(name, value, form string) error {
	return fmt.Errorf("--%s %s: %s", name, strconv.Quote(value), form)
}
