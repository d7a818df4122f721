package rules

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/morphcheck/morphcheck/internal/kinds/exclusive"
)

const ingressClassAnnotation = "kubernetes.io/ingress.class"

func networkingRules(t table) {
	t.add("networking.v1.Ingress", required("spec"), whole(func(c cursor) {
		annotation, class := c.get("metadata", "annotations", ingressClassAnnotation), c.get("spec", "ingressClassName")
		if annotation.exists() && class.isSet() {
			annotation.expect(annotation.text() == class.text(), "the same as spec.ingressClassName")
		}
	}).onCreate())
	t.add("networking.v1.IngressSpec", optional("ingressClassName", subdomain), whole(func(c cursor) { atLeastOneOf(c, "rules", "defaultBackend") }))
	t.add("networking.v1.IngressRule", optional("host", ingressHost, func(c cursor) { c.expect(c.ip() == nil, "a DNS name, not an IP address") }))
	t.add("networking.v1.IngressTLS", optional("hosts", each(ingressHost)), optional("secretName", waivable("name of a Secret", subdomain)))
	t.add("networking.v1.HTTPIngressRuleValue", required("paths"))
	t.add("networking.v1.HTTPIngressPath", required("pathType"), required("backend"), whole(ingressPath))
	t.add("networking.v1.IngressBackend", optional("resource", typedReference), whole(exactlyOne(exclusive.Fields("IngressBackend")...)))
	t.add("networking.v1.IngressServiceBackend", required("name", dnsLabel, waivable("name of a Service", serviceName)), required("port"))
	t.add("networking.v1.ServiceBackendPort", optional("name", portName), optional("number", portNumber), whole(exactlyOne(exclusive.Fields("ServiceBackendPort")...)))

	t.add("networking.v1.IngressClass", required("spec"))
	t.add("networking.v1.IngressClassSpec", required("controller", maxLength(250), domainPrefixedPath), optional("parameters", typedReference))
	t.add("networking.v1.IngressClassParametersReference", optional("scope", oneOf("Cluster", "Namespace")), optional("namespace", dnsLabel),
		whole(union("scope", "Namespace", "namespace")))

	t.add("networking.v1.NetworkPolicySpec", optional("podSelector", labelSelector), optional("policyTypes", maxItems(2)))
	t.add("networking.v1.NetworkPolicyPort", optional("port", portNumberOrName), optional("endPort", portNumber), whole(portRange))
	t.add("networking.v1.NetworkPolicyPeer", optional("podSelector", labelSelector), optional("namespaceSelector", labelSelector),
		whole(atMostOne("ipBlock", "podSelector"), atMostOne("ipBlock", "namespaceSelector"),
			func(c cursor) { atLeastOneOf(c, "podSelector", "namespaceSelector", "ipBlock") }))
	t.add("networking.v1.IPBlock", required("cidr", cidr), optional("except", each(cidr)), whole(exceptedRanges))

	t.add("networking.v1.IPAddress", required("spec", with("parentRef")))
	t.add("networking.v1.ParentReference", optional("group", subdomain), required("resource", pathSegment), required("name", pathSegment),
		optional("namespace", pathSegment))
	t.add("networking.v1.ServiceCIDR", required("spec", with("cidrs", each(func(c cursor) {
		c.expect(len(validation.IsValidCIDR(nil, c.text())) == 0, "a CIDR range in the standard spelling, with no bits set beyond its prefix length")
	}), onePerFamily)))
}

func ingressHost(c cursor) {
	if strings.Contains(c.text(), "*") {
		c.expect(len(validation.IsWildcardDNS1123Subdomain(c.text())) == 0, `a DNS name whose only wildcard is a leading "*."`)
	} else {
		subdomain(c)
	}
}

func typedReference(c cursor) {
	c.may("apiGroup", subdomain)
	c.need("kind", pathSegment)
	c.need("name", pathSegment)
}

func ingressPath(c cursor) {
	path := c.get("path")
	if c.get("pathType").text() == "ImplementationSpecific" {
		c.may("path", absolutePath)
		return
	}
	absolutePath(path)
	for _, part := range [...]string{"//", "/./", "/../", "%2f", "%2F"} {
		text := path.text()
		found := strings.Contains(text, part) || strings.HasSuffix(text, "/.") || strings.HasSuffix(text, "/..")
		path.expect(!found, `a path without "//", "%2F", and "." or ".." as a part`)
	}
}

func portRange(c cursor) {
	port, end := c.get("port"), c.get("endPort")
	if !port.isSet() || port.isText() {
		end.forbid("unless port is a number")
	} else if end.isSet() && end.int() < port.int() {
		end.must("at least the port, " + port.show())
	}
}

func exceptedRanges(block cursor) {
	block.get("except").each(func(c cursor) {
		outer, inner := block.get("cidr").network(), c.network()
		if outer == nil || inner == nil {
			return
		}
		outerBits, _ := outer.Mask.Size()
		innerBits, _ := inner.Mask.Size()
		c.expect(outer.Contains(inner.IP) && innerBits > outerBits, "a smaller range inside cidr")
	})
}
