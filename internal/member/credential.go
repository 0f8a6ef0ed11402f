package member

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// tokenLife is what a token is asked for. An API server may give less.
const tokenLife = 365 * 24 * time.Hour

// Account names a hub's ServiceAccount on its members, and the ClusterRole there that owns all that joining made.
// Each hub has its own, so one that leaves a member takes nothing from another.
func Account(hub string) string { return accountPrefix + hub[:min(len(hub), 8)] }

const accountPrefix = "sealift-hub-"

// checkAccount refuses a credential that was made for a hub with another identity. Only its rights name its account.
// A hub that was restored without its identity would take all its own work for someone else's, and run it again.
func checkAccount(rights []rbacv1.PolicyRule, hub string) error {
	var accounts []string
	for _, rule := range rights {
		if slices.Contains(rule.Resources, "serviceaccounts/token") {
			accounts = append(accounts, rule.ResourceNames...)
		}
	}
	other := slices.IndexFunc(accounts, func(name string) bool { return strings.HasPrefix(name, accountPrefix) })
	if other < 0 || slices.Contains(accounts, Account(hub)) {
		return nil
	}
	return credentialError("it is for " + accounts[other] + ", and this hub is " + Account(hub) + "; after a restore, bring back the ConfigMap hub-identity instead, and restart the hub")
}

// Token is one of a ServiceAccount's.
type Token struct {
	Value           string
	Issued, Expires time.Time
}

// Mint returns a new token for one of Sealift's ServiceAccounts.
func Mint(ctx context.Context, cluster kubernetes.Interface, namespace, account string) (Token, error) {
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenLife.Seconds()))}}
	issued := time.Now()
	granted, err := cluster.CoreV1().ServiceAccounts(namespace).CreateToken(ctx, account, request, metav1.CreateOptions{})
	if err != nil {
		return Token{}, fmt.Errorf("requesting a token for %s: %w", account, err)
	}
	return Token{Value: granted.Status.Token, Issued: issued, Expires: granted.Status.ExpirationTimestamp.Time}, nil
}

// PutInto stores the token in a member's Secret, to be renewed half way through the life that it was granted.
func (t Token) PutInto(secret *corev1.Secret) {
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	secret.Data[sealiftv1alpha1.SecretTokenKey] = []byte(t.Value)
	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, sealiftv1alpha1.ExpiresAnnotation, t.Expires.UTC().Format(time.RFC3339))
	// The floor keeps a member whose clock is far behind from being asked without end.
	renew := t.Issued.Add(max(t.Expires.Sub(t.Issued)/2, time.Minute))
	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, sealiftv1alpha1.RenewAfterAnnotation, renew.UTC().Format(time.RFC3339))
}

// TokenTimes reads what PutInto has stored. Both are zero for a token that someone made by hand.
func TokenTimes(secret metav1.Object) (due, expires time.Time) {
	due, _ = time.Parse(time.RFC3339, secret.GetAnnotations()[sealiftv1alpha1.RenewAfterAnnotation])
	expires, _ = time.Parse(time.RFC3339, secret.GetAnnotations()[sealiftv1alpha1.ExpiresAnnotation])
	return due, expires
}
