package member

import (
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"sealift.dev/sealift/internal/failover"
)

// State is how the hub stands with one member. With no Link and no Err, it is connecting for the first time.
type State struct {
	Name   string
	Access Access
	Link   *Link
	// Err is why there is no link. Lost is when the member last answered, and Noticed when the hub gave it up.
	Err           error
	Lost, Noticed time.Time
	// Removed says that the member has left the fleet.
	Removed bool
}

type credentialError string

func (e credentialError) Error() string { return string(e) }

// Rejected reports whether the fault is in the credential, and not in the network or the member.
func (s State) Rejected() bool { return rejected(s.Err) }

func rejected(err error) bool {
	_, bad := errors.AsType[credentialError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return bad || untrusted || apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err)
}

// Problem says why there is no link, in words that stay the same from one try to the next.
func (s State) Problem() string {
	if !s.Rejected() {
		return "the hub cannot reach it"
	}
	// Of an expired certificate, the error gives the present time too.
	cause, _, _ := strings.Cut(s.Err.Error(), ": current time")
	return fmt.Sprintf(`its credential does not work (%s); "sealift member join %s --refresh --member-kubeconfig FILE" replaces it`, cause, s.Name)
}

// WithoutFix is a Problem for a reader who is given other advice.
func WithoutFix(problem string) string {
	cause, _, _ := strings.Cut(problem, `; "sealift member join`)
	return cause
}

// Contact says how the links to one member, and to the whole fleet, stand.
func (r *Registry) Contact(name string) failover.Contact {
	s := r.State(name)
	contact := failover.Contact{Up: s.Link != nil, Failing: s.Err != nil, Rejected: s.Rejected(), LastHeard: s.Lost, Noticed: s.Noticed}
	if !contact.Failing {
		return contact
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	contact.Members = len(r.connections)
	for _, c := range r.connections {
		if other := c.state; other.Err != nil && !other.Rejected() {
			contact.Lost++
		} else if other.Link != nil && other.Link.Since.After(contact.Returned) {
			contact.Returned = other.Link.Since
		}
	}
	return contact
}

// Failing names the members that the hub has tried to reach, and cannot.
func (r *Registry) Failing() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var names []string
	for name, c := range r.connections {
		if c.state.Err != nil {
			names = append(names, name)
		}
	}
	return names
}
