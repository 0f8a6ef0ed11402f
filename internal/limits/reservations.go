package limits

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// ReservationLife outlasts any request to an API server.
const ReservationLife = 90 * time.Second

// Reservation counts a write to a Cluster from its admission until it is stored, or never can be.
type Reservation struct {
	Footprint
	UID types.UID `json:"uid"`
	// From is the resource version that the write replaces; empty for a new Cluster.
	From    string    `json:"from,omitempty"`
	Expires time.Time `json:"expires"`
}

// Pending keeps the reservations that still count. stored has each Cluster's resource version, read after the reservations were.
func Pending(all []Reservation, stored map[types.UID]string, now time.Time) []Reservation {
	return slices.DeleteFunc(slices.Clone(all), func(r Reservation) bool { return stored[r.UID] != r.From || !now.Before(r.Expires) })
}
