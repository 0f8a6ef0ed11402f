package install

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/member"
)

// Credential is the Secret by which the hub reaches a member.
func Credential(name string, token member.Token, caBundle []byte) *corev1.Secret {
	secret := &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Namespace: sealiftv1alpha1.SystemNamespace, Name: "member-" + name, Labels: map[string]string{sealiftv1alpha1.MemberLabel: name}},
		Data:       map[string][]byte{sealiftv1alpha1.SecretCABundleKey: caBundle},
	}
	token.PutInto(secret)
	return secret
}

// Store makes the hub hold a member and its credential. Fields that others have set on it stay.
func Store(ctx context.Context, hub client.Client, cluster sealiftv1alpha1.MemberCluster, credential *corev1.Secret) error {
	cluster.TypeMeta = metav1.TypeMeta{APIVersion: sealiftv1alpha1.GroupVersion.String(), Kind: "MemberCluster"}
	cluster.Spec.SecretRef.Name = credential.Name
	for _, object := range []client.Object{credential, &cluster} {
		manifest, err := yaml.Marshal(object)
		if err != nil {
			return err
		}
		if err := Apply(ctx, hub, manifest); err != nil {
			return err
		}
	}
	return nil
}
