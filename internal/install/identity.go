package install

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// Identity gives the ID that tells a hub from any other. It is made when first asked for, and a backup of the hub keeps it.
func Identity(ctx context.Context, hub client.Client) (string, error) {
	const key = "id"
	stored := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: sealiftv1alpha1.SystemNamespace, Name: "hub-identity"}}
	err := hub.Get(ctx, client.ObjectKeyFromObject(stored), stored)
	if apierrors.IsNotFound(err) {
		stored.Data, stored.Immutable = map[string]string{key: string(uuid.NewUUID())}, new(true)
		if err = hub.Create(ctx, stored); apierrors.IsAlreadyExists(err) {
			return Identity(ctx, hub)
		}
	}
	if err != nil {
		return "", fmt.Errorf("reading the hub's identity: %w", err)
	}
	return stored.Data[key], nil
}
