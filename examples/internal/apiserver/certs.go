package apiserver

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"
)

// Certs is a self-signed serving certificate for 127.0.0.1.
type Certs struct {
	// Dir holds tls.crt and tls.key.
	Dir string
	// CABundle is the PEM text that a client must trust.
	CABundle []byte
}

// WriteCerts writes a new certificate and its key into dir, which it creates if needed.
// The edits can spoil the certificate before it is signed.
func WriteCerts(dir string, edits ...func(*x509.Certificate)) (Certs, error) {
	cert, key, err := selfSign(edits)
	if err != nil {
		return Certs{}, fmt.Errorf("make a certificate: %w", err)
	}
	certs := Certs{Dir: dir, CABundle: cert}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Certs{}, err
	}
	if err := os.WriteFile(certs.keyFile(), key, 0o600); err != nil {
		return Certs{}, err
	}
	return certs, os.WriteFile(certs.certFile(), cert, 0o600)
}

func (c Certs) certFile() string { return filepath.Join(c.Dir, "tls.crt") }
func (c Certs) keyFile() string  { return filepath.Join(c.Dir, "tls.key") }

func selfSign(edits []func(*x509.Certificate)) (certPEM, keyPEM []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: loopback},
		IPAddresses:           []net.IP{net.ParseIP(loopback)},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().Add(24 * time.Hour),
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	for _, edit := range edits {
		edit(template)
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, nil, err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), nil
}
