package rules

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

func endpointRules(t table) {
	t.add("core.v1.Endpoints", optional("subsets").when(changed("subsets")))
	t.add("core.v1.EndpointSubset", optional("ports", namedPorts), whole(func(c cursor) { atLeastOneOf(c, "addresses", "notReadyAddresses") }))
	t.add("core.v1.EndpointAddress", required("ip", routableAddress), optional("hostname", dnsLabel), optional("nodeName", subdomain))
	t.add("core.v1.EndpointPort", required("port", portNumber), optional("name", dnsLabel), optional("appProtocol", qualifiedName))

	t.add("discovery.v1.EndpointSlice", required("addressType"), optional("endpoints", maxItems(1000)).when(changed("endpoints")),
		optional("ports", maxItems(20000), uniqueBy("name", func(c cursor) string { return "=" + c.get("name").text() })))
	t.add("discovery.v1.Endpoint", required("addresses", maxItems(100), each(sliceAddress)), optional("hostname", dnsLabel), optional("nodeName", subdomain))
	t.add("discovery.v1.EndpointPort", optional("name", orEmpty(dnsLabel)), optional("appProtocol", qualifiedName))
	t.add("discovery.v1.EndpointHints", optional("forZones", maxItems(8), unique("name")),
		optional("forNodes", maxItems(8), unique("name")))
	t.add("discovery.v1.ForZone", optional("name", labelValue))
	t.add("discovery.v1.ForNode", required("name", subdomain))
}

func sliceAddress(c cursor) {
	switch c.root().get("addressType").text() {
	case "IPv4":
		routableAddress(c)
		c.expect(c.ip().To4() != nil, "an IPv4 address, as addressType says")
	case "IPv6":
		routableAddress(c)
		c.expect(strings.Contains(c.text(), ":") && c.ip().To4() == nil, "an IPv6 address, as addressType says")
		if c.since(canonicalSliceAddresses) {
			c.expect(c.ip().String() == c.text(), "in the standard spelling: in lower case, and as short as it can be")
		}
	case "FQDN":
		c.expect(len(validation.IsFullyQualifiedDomainName(nil, c.text())) == 0, `a domain name with at least two parts, such as "example.com"`)
	}
}
