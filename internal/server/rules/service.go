package rules

import (
	"math"
	"strconv"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

const (
	topologyModeAnnotation  = "service.kubernetes.io/topology-mode"
	topologyHintsAnnotation = "service.kubernetes.io/topology-aware-hints"
)

func serviceRules(t table) {
	t.add("core.v1.Service", required("spec"), whole(serviceAnnotations))
	t.add("core.v1.ServiceSpec",
		optional("ports", unique("name"), namedPorts,
			uniqueBy("port and protocol", portAndProtocol("port")), uniqueBy("nodePort and protocol", portAndProtocol("nodePort"))),
		optional("selector", labels),
		optional("clusterIP", unlessStored(clusterIP)),
		optional("clusterIPs", maxItems(2), each(unlessStored(clusterIP))),
		optional("ipFamilies", each(oneOf("IPv4", "IPv6")), unique()),
		optional("externalIPs", each(unlessStored(routableAddress))),
		optional("healthCheckNodePort", portNumber),
		optional("loadBalancerClass", qualifiedName),
		optional("loadBalancerSourceRanges", each(unlessStored(func(c cursor) { c.expectCIDR(strings.TrimSpace(c.text())) }))),
		optional("trafficDistribution", func(c cursor) {
			if c.enabled(features.PreferSameTrafficDistribution) {
				c.among("PreferClose", "PreferSameZone", "PreferSameNode")
			} else {
				c.among("PreferClose")
			}
		}),
		whole(serviceType), whole(externalTraffic), whole(clusterIPs), whole(func(spec cursor) {
			if spec.get("sessionAffinity").text() == "ClientIP" {
				spec.get("sessionAffinityConfig", "clientIP").may("timeoutSeconds", between(1, 86400))
			}
		}))
	t.add("core.v1.ServicePort", required("port", portNumber), optional("name", dnsLabel), optional("targetPort", targetPort),
		optional("nodePort", nodePort), optional("appProtocol", qualifiedName))
}

func targetPort(c cursor) {
	if !c.isText() || c.text() != "" { // an empty name takes the default too
		portNumberOrName(c)
	}
}

// nodePort only warns in a file: the range is checked when a port is allocated, which a dry run leaves out.
func nodePort(c cursor) {
	switch n := c.int(); {
	case c.collector.Operation == findings.Apply:
		portNumber(c)
	case n < 1 || n > math.MaxUint16:
		c.collector.Warnf(diag.CodeValue, "is %s, which is no port: a dry run accepts it, but the Service cannot be created", c.show()).Below(c.path()...)
	}
}

func namedPorts(ports cursor) {
	if ports.len() > 1 {
		ports.each(func(port cursor) { port.get("name").require("when there are several ports") })
	}
}

func portAndProtocol(field string) func(cursor) string {
	return func(port cursor) string {
		if number := port.get(field).int(); number != 0 {
			return strconv.FormatInt(number, 10) + port.orDefault("protocol").text()
		}
		return ""
	}
}

func clusterIP(c cursor) {
	if c.text() != "None" {
		ipAddress(c)
	}
}

func serviceType(spec cursor) {
	kind, address := spec.orDefault("type").text(), spec.get("clusterIP")
	if kind != "LoadBalancer" {
		for _, field := range [...]string{"loadBalancerSourceRanges", "loadBalancerClass", "allocateLoadBalancerNodePorts"} {
			spec.get(field).forbid(`unless type is "LoadBalancer"`)
		}
	}
	switch kind {
	case "ExternalName":
		for _, field := range [...]string{"clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"} {
			spec.get(field).forbid(`when type is "ExternalName"`)
		}
		spec.need("externalName", func(c cursor) { c.expect(isSubdomain(strings.TrimSuffix(c.text(), ".")), subdomainFormat().expected) })
		return
	case "ClusterIP":
		spec.get("ports").each(func(port cursor) { port.get("nodePort").forbid(`unless type is "NodePort" or "LoadBalancer"`) })
	default:
		address.expect(address.text() != "None", `an address, or left out, unless type is "ClusterIP"`)
	}
	if address.text() != "None" {
		spec.get("ports").require(`unless clusterIP is "None" or type is "ExternalName"`)
	}
}

func needsHealthCheck(spec cursor) bool {
	return spec.get("type").text() == "LoadBalancer" && spec.get("externalTrafficPolicy").text() == "Local"
}

func externalTraffic(spec cursor) {
	kind, policy := spec.orDefault("type").text(), spec.get("externalTrafficPolicy")
	if kind == "ExternalName" || kind == "ClusterIP" && !spec.get("externalIPs").isSet() {
		policy.forbid(`unless type is "NodePort" or "LoadBalancer", or there are externalIPs`)
	}
	if !needsHealthCheck(spec) {
		spec.get("healthCheckNodePort").forbid(`unless type is "LoadBalancer" and externalTrafficPolicy is "Local"`)
	}
	spec.may("healthCheckNodePort", func(c cursor) {
		for _, port := range spec.get("ports").items() {
			c.expect(c.int() != port.get("nodePort").int(), "another port than the Service's nodePorts")
		}
	})
}

func clusterIPs(spec cursor) {
	first, addresses, families := spec.get("clusterIP"), spec.get("clusterIPs"), spec.get("ipFamilies")
	if addresses.isSet() {
		first.expect(first.text() == addresses.item(0).text(), "the same as the first of clusterIPs")
	}
	if addresses.len() == 2 {
		one, other := addresses.item(0).ip(), addresses.item(1).ip()
		addresses.expect(one != nil && other != nil && (one.To4() == nil) != (other.To4() == nil), "one address, or one of each IP family")
	}
	for i, address := range [...]cursor{first, addresses.item(1)} {
		if family := families.item(i); address.isSet() && address.text() != "None" && family.isSet() {
			family.expect((family.text() == "IPv4") == (address.ip().To4() != nil), "the family of the cluster IP in the same place")
		}
	}
	policy := spec.get("ipFamilyPolicy")
	selectsNothing := first.text() == "None" && !spec.get("selector").isSet()
	if (addresses.len() == 2 || families.len() == 2) && (policy.text() == "SingleStack" || !policy.isSet() && !selectsNothing) {
		policy.must(`"PreferDualStack" or "RequireDualStack" with two IP families`)
	}
}

func serviceAnnotations(service cursor) {
	annotations := service.get("metadata", "annotations")
	if ranges := annotations.get("service.beta.kubernetes.io/load-balancer-source-ranges"); ranges.exists() &&
		!service.get("spec", "loadBalancerSourceRanges").isSet() {
		if service.get("spec", "type").text() != "LoadBalancer" {
			ranges.errorf(`must not be set unless spec.type is "LoadBalancer"`)
		} else if text := strings.TrimSpace(ranges.text()); text != "" {
			for part := range strings.SplitSeq(text, ",") {
				ranges.waivable(text, func(c cursor) { c.expectCIDR(strings.TrimSpace(part)) })
			}
		}
	}
	mode, hints := annotations.get(topologyModeAnnotation), annotations.get(topologyHintsAnnotation)
	if mode.exists() && hints.exists() {
		hints.expect(hints.text() == mode.text(), "the same as the annotation "+topologyModeAnnotation)
	}
}
