package rules

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"strings"

	"github.com/morphcheck/morphcheck/internal/server/features"
)

func certificateRules(t table) {
	const group = "certificates.v1."
	// An update keeps the stored spec, whatever it sends.
	t.add(group+"CertificateSigningRequest", required("spec").onCreate())
	t.add(group+"CertificateSigningRequestSpec",
		required("request", signingRequest),
		required("signerName", signerName, func(c cursor) {
			c.expect(c.text() != "kubernetes.io/legacy-unknown", "another signer, since this one is no longer served")
		}),
		required("usages", unique()),
		optional("expirationSeconds", atLeast(600)))

	t.add(group+"ClusterTrustBundle", required("spec"), whole(func(bundle cursor) {
		name, field := bundle.objectName()
		field.expect(isBundleName(name, bundle.get("spec", "signerName").text()),
			`a DNS subdomain, after the signerName with ":" for "/" and one more ":" if there is a signer`)
	}))
	t.add(group+"ClusterTrustBundleSpec", optional("signerName", signerName), required("trustBundle", maxLength(1<<20), trustAnchors))

	t.add(group+"PodCertificateRequest", required("spec"))
	t.add(group+"PodCertificateRequestSpec", required("podName", subdomain), required("serviceAccountName", subdomain), required("nodeName", subdomain),
		required("podUID", maxLength(128)), required("serviceAccountUID", maxLength(128)), required("nodeUID", maxLength(128)),
		optional("unverifiedUserAnnotations", userAnnotations), required("stubPKCS10Request", podKeyRequest))
	t.add(group+"PodCertificateRequestSpec core.v1.PodCertificateProjection", required("signerName", signerName), whole(certificateLifetime))

	t.add("core.v1.PodCertificateProjection", required("keyType", podKeyType), optional("userAnnotations", userAnnotations),
		optional("credentialBundlePath", volumeFile), optional("keyPath", volumeFile), optional("certificateChainPath", volumeFile),
		whole(func(c cursor) { atLeastOneOf(c, "credentialBundlePath", "keyPath", "certificateChainPath") }))
	t.add("core.v1.ClusterTrustBundleProjection", required("path", volumeFile), optional("signerName", signerName),
		optional("labelSelector", labelSelector), optional("name", func(c cursor) {
			c.expect(isSubdomain(c.text()[strings.LastIndexByte(c.text(), ':')+1:]), "the name of a ClusterTrustBundle")
		}),
		whole(exactlyOne("name", "signerName"), atMostOne("name", "labelSelector")))
}

func signerName(c cursor) {
	const maxLength = 571
	domain, path, _ := strings.Cut(c.text(), "/")
	valid := plainDomain(domain) && strings.Contains(domain, ".") && len(c.text()) <= maxLength
	for part := range strings.SplitSeq(path, ".") {
		valid = valid && isSubdomain(part)
	}
	c.expect(valid, `a domain and a name, such as "example.com/signer"`)
}

func isBundleName(name, signer string) bool {
	if signer == "" {
		return isSubdomain(name)
	}
	rest, prefixed := strings.CutPrefix(name, strings.ReplaceAll(signer, "/", ":")+":")
	return prefixed && isSubdomain(rest)
}

func signingRequest(c cursor) {
	block, _ := pem.Decode(decoded(c.text()))
	if block == nil || block.Type != "CERTIFICATE REQUEST" {
		c.errorf(`must hold, in base64, a PEM block of the type "CERTIFICATE REQUEST"`)
		return
	}
	signedRequest(c, block.Bytes)
}

// signedRequest returns nil for a request that it reports, or cannot judge.
func signedRequest(c cursor, der []byte) *x509.CertificateRequest {
	request, err := x509.ParseCertificateRequest(der)
	if err != nil {
		c.errorf("must be a certificate request in PKCS #10")
		return nil
	}
	switch err := request.CheckSignature(); {
	case err == nil:
		return request
	case !errors.Is(err, x509.ErrUnsupportedAlgorithm) || !c.enabled(features.CertificateSigningRequestMLDSA): // which Go may not know
		c.errorf("must be signed with its own key")
	}
	return nil
}

func podKeyRequest(c cursor) {
	const limit = 10 << 10
	der := decoded(c.text())
	if len(der) > limit {
		c.errorf("holds %d bytes, but must hold at most %d", len(der), limit)
		return
	}
	request := signedRequest(c, der)
	if request == nil {
		return
	}
	supported := false
	switch key := request.PublicKey.(type) {
	case ed25519.PublicKey:
		supported = true
	case *ecdsa.PublicKey:
		supported = key.Curve != elliptic.P224()
	case *rsa.PublicKey:
		supported = key.Size()*8 == 3072 || key.Size()*8 == 4096
	default:
		supported = c.enabled(features.PodCertificateMLDSA)
	}
	if !supported {
		c.errorf("must have a key of Ed25519, P-256, P-384, P-521, or RSA with 3072 or 4096 bits")
	}
}

func podKeyType(c cursor) {
	if c.enabled(features.PodCertificateMLDSA) {
		c.among("RSA3072", "RSA4096", "ECDSAP256", "ECDSAP384", "ECDSAP521", "ED25519", "MLDSA44", "MLDSA65", "MLDSA87")
	} else {
		c.among("RSA3072", "RSA4096", "ECDSAP256", "ECDSAP384", "ECDSAP521", "ED25519")
	}
}

func certificateLifetime(c cursor) {
	const hour, day = 60 * 60, 24 * 60 * 60
	longest := int64(91 * day)
	if domain, _, _ := strings.Cut(c.get("signerName").text(), "/"); strings.HasSuffix("."+domain, ".kubernetes.io") {
		longest = day
	}
	c.may("maxExpirationSeconds", between(hour, longest))
}

func userAnnotations(c cursor) {
	annotations(c)
	c.each(func(entry cursor) {
		entry.key().expect(strings.Contains(entry.name(), "/"), `a name with a prefix, such as "example.com/team"`)
	})
}

func trustAnchors(c cursor) {
	var anchors textSet
	for block, rest := pem.Decode([]byte(c.text())); block != nil; block, rest = pem.Decode(rest) {
		certificate, err := x509.ParseCertificate(block.Bytes)
		if block.Type != "CERTIFICATE" || len(block.Headers) > 0 || err != nil || !certificate.IsCA || anchors.repeats(string(block.Bytes)) {
			c.errorf("must hold only certificates of authorities, each once and with no PEM header")
			return
		}
	}
	if anchors.count == 0 {
		c.errorf("must hold a certificate in PEM")
	}
}
