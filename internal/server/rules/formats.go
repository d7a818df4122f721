package rules

import (
	"net"
	"path"
	"strings"

	segment "k8s.io/apimachinery/pkg/api/validation/path"
	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"

	"github.com/morphcheck/morphcheck/internal/server/features"
)

// apimachinery has the last word on names. The byte loops here only spare its
// regular expressions the usual, valid ones.

func isLower(b byte) bool        { return b >= 'a' && b <= 'z' }
func isLowerOrDigit(b byte) bool { return isLower(b) || b >= '0' && b <= '9' }
func isAlphanumeric(b byte) bool { return isLowerOrDigit(b) || b >= 'A' && b <= 'Z' }

// plainWord reports whether a text of at most 63 bytes is made of letters,
// with the marks allowed between them.
func plainWord(text string, letter func(byte) bool, marks string) bool {
	if text == "" || len(text) > validation.DNS1123LabelMaxLength || !letter(text[0]) || !letter(text[len(text)-1]) {
		return false
	}
	for i := range len(text) {
		if !letter(text[i]) && strings.IndexByte(marks, text[i]) < 0 {
			return false
		}
	}
	return true
}

func plainDomain(text string) bool {
	for label := range strings.SplitSeq(text, ".") {
		if !plainWord(label, isLowerOrDigit, "-") {
			return false
		}
	}
	return len(text) <= validation.DNS1123SubdomainMaxLength
}

func plainValue(text string) bool { return plainWord(text, isAlphanumeric, "-_.") }

func isDNSLabel(text string) bool {
	return plainWord(text, isLowerOrDigit, "-") || len(validation.IsDNS1123Label(text)) == 0
}

func isDNS1035Label(text string) bool { return isDNSLabel(text) && isLower(text[0]) }

func isSubdomain(text string) bool {
	return plainDomain(text) || len(validation.IsDNS1123Subdomain(text)) == 0
}

func isQualifiedName(text string) bool {
	prefix, name, prefixed := strings.Cut(text, "/")
	return prefixed && plainDomain(prefix) && plainValue(name) || plainValue(text) || len(validation.IsQualifiedName(text)) == 0
}

func isLabelValue(text string) bool {
	return text == "" || plainValue(text) || len(validation.IsValidLabelValue(text)) == 0
}

// format is a sort of name.
type format struct {
	valid    func(string) bool
	expected string
}

// check suggests the lower-case spelling of a wrong name, where that would do.
func (f format) check(c cursor) {
	text := c.text()
	if f.valid(text) {
		return
	}
	finding := c.must(f.expected)
	if fixed := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), "_", "-"); f.valid(fixed) && !c.value.IsSensitive() {
		finding.Suggest(fixed)
	}
}

func dnsLabelFormat() format {
	return format{isDNSLabel, `a DNS label: at most 63 lower-case letters, digits and "-", with a letter or digit at each end`}
}

func dns1035LabelFormat() format {
	return format{isDNS1035Label, `a name of at most 63 lower-case letters, digits and "-" that starts with a letter and does not end with "-"`}
}

func subdomainFormat() format {
	return format{isSubdomain, `a DNS subdomain: at most 253 lower-case letters, digits, "-" and ".", each part with a letter or digit at its ends`}
}

func pathSegmentFormat() format {
	return format{func(text string) bool { return len(segment.IsValidPathSegmentName(text)) == 0 }, `a name without "/" and "%", other than "." and ".."`}
}

func (r *run) serviceNameFormat() format {
	if r.enabled(features.RelaxedServiceNameValidation) {
		return dnsLabelFormat()
	}
	return dns1035LabelFormat()
}

func dnsLabel(c cursor)     { dnsLabelFormat().check(c) }
func dns1035Label(c cursor) { dns1035LabelFormat().check(c) }
func subdomain(c cursor)    { subdomainFormat().check(c) }
func pathSegment(c cursor)  { pathSegmentFormat().check(c) }
func serviceName(c cursor)  { c.serviceNameFormat().check(c) }

const qualifiedText = `a name of at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end, ` +
	`after an optional lower-case prefix such as "example.com/"`

func qualifiedName(c cursor) { c.expect(isQualifiedName(c.text()), qualifiedText) }

// asPrefix returns the name that the server judges in place of a prefix that ends in "-".
func asPrefix(text string) string {
	if len(text) > 1 && strings.HasSuffix(text, "-") {
		return text[:len(text)-2] + "a"
	}
	return text
}

func caselessQualifiedName(c cursor) {
	c.expect(isQualifiedName(strings.ToLower(c.text())), qualifiedText)
}

func labelValue(c cursor) {
	c.expect(isLabelValue(c.text()), `a label value: at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end`)
}

func pathSegmentPrefix(c cursor) {
	c.expect(len(segment.IsValidPathSegmentPrefix(c.text())) == 0, `a name without "/" and "%"`)
}

func domainPrefixedPath(c cursor) {
	c.expect(len(validation.IsDomainPrefixedPath(nil, c.text())) == 0, `a path after a domain, such as "example.com/controller"`)
}

func groupVersion(c cursor) {
	c.expect(strings.Count(c.text(), "/") <= 1, `a version, or a group and version such as "apps/v1"`)
}

func kindName(c cursor) {
	c.expect(isDNS1035Label(strings.ToLower(c.text())), `a kind: at most 63 letters, digits and "-", starting with a letter`)
}

func dataKey(c cursor) {
	c.expect(plainValue(c.text()) || len(validation.IsConfigMapKey(c.text())) == 0,
		`at most 253 letters, digits, "-", "_" and ".", other than "." and not starting with ".."`)
}

func portName(c cursor) {
	text := c.text()
	plain := len(text) <= 15 && plainWord(text, isLowerOrDigit, "-") && isLower(text[0]) && !strings.Contains(text, "--")
	if plain || len(validation.IsValidPortName(text)) == 0 {
		return
	}
	finding := c.must(`a port name: at most 15 lower-case letters, digits and single inner "-", with at least one letter`)
	if text != "" && strings.Trim(text, "0123456789") == "" {
		finding.WithHelp("for a port number, remove the quotes")
	}
}

func portNumberOrName(c cursor) {
	if c.isText() {
		portName(c)
	} else {
		portNumber(c)
	}
}

func trimmed(c cursor) {
	c.expect(strings.TrimSpace(c.text()) == c.text(), "free of spaces at its ends")
}

func notBlank(c cursor) { c.expect(strings.TrimSpace(c.text()) != "", "more than spaces") }

func noBacksteps(c cursor) {
	for part := range strings.SplitSeq(c.text(), "/") {
		c.expect(part != "..", `a path without ".."`)
	}
}

func absolutePath(c cursor) { c.expect(path.IsAbs(c.text()), `an absolute path, starting with "/"`) }

func relativePath(c cursor) {
	c.expect(!path.IsAbs(c.text()), "a relative path")
	noBacksteps(c)
}

// volumeFile is the path of a file that the kubelet writes, which keeps ".." names for itself.
func volumeFile(c cursor) {
	relativePath(c)
	c.expect(!strings.HasPrefix(c.text(), ".."), `a path that does not start with ".."`)
}

func (c cursor) ip() net.IP { return netutils.ParseIPSloppy(c.text()) }

func (c cursor) network() *net.IPNet {
	_, network, _ := netutils.ParseCIDRSloppy(c.text()) // nil for a text that cidr reports
	return network
}

func ipAddress(c cursor) {
	c.expect(c.ip() != nil, "an IP address, such as 10.0.0.1 or 2001:db8::1")
	if c.enabled(features.StrictIPCIDRValidation) {
		c.expect(len(validation.IsValidIPForLegacyField(nil, c.text(), true, nil)) == 0,
			"an IP address with no leading zeros, and not IPv4 written as IPv6")
	}
}

func routableAddress(c cursor) {
	ipAddress(c)
	ip := c.ip()
	special := ip.IsUnspecified() || ip.IsLoopback() || ip.IsLinkLocalUnicast() || ip.IsLinkLocalMulticast()
	c.expect(!special, "an address that is not unspecified, loopback or link-local")
}

func cidr(c cursor) { c.expectCIDR(c.text()) }

func (c cursor) expectCIDR(text string) {
	switch {
	case len(validation.IsValidCIDRForLegacyField(nil, text, false, nil)) > 0:
		c.must("a CIDR range, such as 10.0.0.0/8 or 2001:db8::/64")
	case c.enabled(features.StrictIPCIDRValidation) && len(validation.IsValidCIDRForLegacyField(nil, text, true, nil)) > 0:
		c.must("a CIDR range with no leading zeros, and no bits set beyond its prefix length")
	}
}
