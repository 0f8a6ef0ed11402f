package soak

import (
	"context"
	"math/rand/v2"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"sealift.dev/sealift/test/testfleet"
)

// sleep reports whether the whole time passed before ctx ended.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

func between(random *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(random.Int64N(int64(most-least)))
}

// insist repeats a request through the faults, unless it is malformed.
func insist(ctx context.Context, request func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, testfleet.Patience)
	defer cancel()
	for {
		if err := request(ctx); err == nil || apierrors.IsInvalid(err) || !sleep(ctx, time.Second) {
			return err
		}
	}
}

// dwindle waits for a count to reach zero, for as long as it keeps falling.
func dwindle(ctx context.Context, count func() int) {
	for least, fell := count(), time.Now(); least > 0 && time.Since(fell) < testfleet.Patience && sleep(ctx, time.Second); {
		if now := count(); now < least {
			least, fell = now, time.Now()
		}
	}
}
