// Package pki makes the local fleet's keys and certificates. An authority is
// made once and kept; what it signs is made anew at each start.
package pki

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const life = 10 * 365 * 24 * time.Hour

// Pair is the files of a certificate and its key.
type Pair struct{ Cert, Key string }

// At names the pair whose files are path.crt and path.key.
func At(path string) Pair { return Pair{Cert: path + ".crt", Key: path + ".key"} }

// Authority signs certificates.
type Authority struct {
	Pair

	certificate *x509.Certificate
	key         crypto.Signer
}

// LoadOrCreate returns the authority whose files are at a path.
func LoadOrCreate(path string) (*Authority, error) {
	pair := At(path)
	if _, err := os.Stat(pair.Cert); errors.Is(err, fs.ErrNotExist) {
		self := &x509.Certificate{
			Subject: pkix.Name{CommonName: "sealift-local-" + filepath.Base(path)},
			IsCA:    true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
		}
		if err := (&Authority{certificate: self}).sign(pair, self); err != nil {
			return nil, err
		}
	}
	loaded, err := tls.LoadX509KeyPair(pair.Cert, pair.Key)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", pair.Cert, err)
	}
	key, _ := loaded.PrivateKey.(crypto.Signer) // Every key that tls loads is one.
	return &Authority{Pair: pair, certificate: loaded.Leaf, key: key}, nil
}

// Server issues a certificate for loopback and some names.
func (a *Authority) Server(pair Pair, names ...string) error {
	return a.sign(pair, &x509.Certificate{
		Subject: pkix.Name{CommonName: "localhost"}, DNSNames: append(names, "localhost"), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	})
}

// Client issues a certificate for a user.
func (a *Authority) Client(pair Pair, user string, groups ...string) error {
	return a.sign(pair, &x509.Certificate{
		Subject:  pkix.Name{CommonName: user, Organization: groups},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	})
}

// Peer issues a certificate that serves on loopback and is a client too, as etcd wants.
func (a *Authority) Peer(pair Pair) error {
	return a.sign(pair, &x509.Certificate{
		Subject: pkix.Name{CommonName: "localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	})
}

// sign writes the key first, so a certificate that exists always has one. An authority with no key signs itself.
func (a *Authority) sign(pair Pair, template *x509.Certificate) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	signer := a.key
	if signer == nil {
		signer = key
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(life)
	der, err := x509.CreateCertificate(rand.Reader, template, a.certificate, key.Public(), signer)
	if err != nil {
		return err
	}
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	if err != nil {
		return err
	}
	certPEM, err := cert.EncodeCertificates(&x509.Certificate{Raw: der})
	if err != nil {
		return err
	}
	if err := write(pair.Key, keyPEM); err != nil {
		return err
	}
	return write(pair.Cert, certPEM)
}

// EnsureKey makes a private key at a path, unless one is there.
func EnsureKey(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	key, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	return write(path, key)
}

// write stores a file whole or not at all, since part of one that is kept would stop every later start.
func write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o600)
}
