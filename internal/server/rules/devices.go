package rules

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// maxDeviceItems is the length of most lists and maps of dynamic resource allocation.
const maxDeviceItems = 32

// deviceClaimRules leave the selectors' expressions to package celcheck.
func deviceClaimRules(t table) {
	const group = "resource.v1."
	t.add(group+"DeviceClassSpec", optional("selectors", maxItems(maxDeviceItems)), optional("config", maxItems(maxDeviceItems)),
		optional("extendedResourceName", func(c cursor) {
			c.expect(isExtended(c.text()), `a name with a prefix, such as "example.com/gpu"`)
		}, containerResourceName))
	t.add(group+"DeviceSelector", required("cel"))
	t.add(group+"CELDeviceSelector", required("expression", notBlank, maxLength(10<<10)))
	t.add(group+"DeviceClassConfiguration "+group+"DeviceClaimConfiguration", required("opaque"))
	t.add(group+"OpaqueDeviceConfiguration", required("driver", csiDriverName), whole(opaqueParameters))

	t.add(group+"ResourceClaimTemplateSpec", optional("metadata", templateMetadata, onlyLabelsAndAnnotations))
	t.add(group+"DeviceClaim", optional("requests", maxItems(maxDeviceItems), unique("name")),
		optional("constraints", maxItems(maxDeviceItems)), optional("config", maxItems(maxDeviceItems)), whole(requestReferences))
	t.add(group+"DeviceRequest", required("name", dnsLabel), optional("firstAvailable", maxItems(8), unique("name")),
		whole(exactlyOne("exactly", "firstAvailable")))
	t.add(group+"DeviceSubRequest", required("name", dnsLabel))
	t.add(group+"ExactDeviceRequest "+group+"DeviceSubRequest", required("deviceClassName", subdomain),
		optional("selectors", maxItems(maxDeviceItems)), optional("allocationMode", oneOf("ExactCount", "All")), optional("count", positive),
		whole(func(c cursor) {
			if c.get("allocationMode").text() == "All" {
				c.get("count").forbid(`when allocationMode is "All"`)
			}
		}))
	t.add(group+"DeviceConstraint "+group+"DeviceClaimConfiguration", optional("requests", maxItems(maxDeviceItems), unique()))
	t.add(group+"DeviceConstraint", optional("matchAttribute", attributeWithDomain), optional("distinctAttribute", attributeWithDomain),
		whole(func(c cursor) {
			if c.enabled(features.DRAConsumableCapacity) || c.get("distinctAttribute").isSet() {
				atLeastOneOf(c, "matchAttribute", "distinctAttribute")
			} else {
				c.need("matchAttribute")
			}
		}))
	t.add(group+"DeviceToleration", optional("key", qualifiedName), whole(tolerationValue))
}

func deviceSliceRules(t table) {
	const group = "resource.v1."
	t.add(group+"ResourceSlice "+group+"DeviceTaintRule", required("spec"))
	t.add(group+"ResourceSliceSpec "+group+"Device", optional("nodeName", subdomain), optional("allNodes", trueIfSet))
	t.add(group+"ResourceSliceSpec", required("driver", csiDriverName), required("pool"),
		optional("nodeSelector", within("nodeSelectorTerms", maxItems(1))), optional("perDeviceNodeSelection", trueIfSet),
		optional("devices", maxItems(128), unique("name")), optional("sharedCounters", unique("name")),
		whole(exactlyOne("nodeName", "nodeSelector", "allNodes", "perDeviceNodeSelection")), whole(deviceNodes),
		whole(atMostOne("devices", "sharedCounters")).from(separateCounterSlices))
	t.add(group+"ResourcePool", required("name", poolName), required("resourceSliceCount", positive), optional("generation", nonNegative))
	t.add(group+"Device", required("name", dnsLabel), optional("attributes", keys(attributeName), each(deviceAttribute)),
		optional("capacity", keys(attributeName)), optional("consumesCounters", unique("counterSet")),
		whole(func(c cursor) {
			if count := c.get("attributes").value.Len() + c.get("capacity").value.Len(); count > maxDeviceItems {
				c.errorf("has %d attributes and capacities, but must have at most %d", count, maxDeviceItems)
			}
		}),
		whole(bindingConditions), whole(requestPolicies))
	t.add(group+"CounterSet", required("name", dnsLabel))
	t.add(group+"DeviceCounterConsumption", required("counterSet", dnsLabel))
	t.add(group+"CounterSet "+group+"DeviceCounterConsumption", required("counters", maxItems(maxDeviceItems), keys(dnsLabel)))

	t.add(group+"DeviceTaintRuleSpec", required("taint"))
	t.add(group+"DeviceTaintSelector", optional("driver", csiDriverName), optional("pool", poolName), optional("device", dnsLabel))
	t.add(group+"DeviceTaint", required("key", qualifiedName), optional("value", labelValue), required("effect"))
}

func trueIfSet(c cursor) { c.expect(c.isTrue(), "true, or left out") }

func opaqueParameters(configuration cursor) {
	const limit = 10 << 10
	switch c := configuration.get("parameters"); {
	case c.read().IsNull():
		c.missing("")
	case c.value.Kind() != tree.Object:
		c.must("an object")
	case c.value.JSONSize() > limit:
		c.errorf("is %d bytes as JSON, but must be at most %d", c.value.JSONSize(), limit)
	}
}

func requestReferences(claim cursor) {
	var names textSet
	for _, request := range claim.get("requests").items() {
		name := request.get("name").text()
		names.repeats(name)
		for _, alternative := range request.get("firstAvailable").items() {
			names.repeats(name + "/" + alternative.get("name").text())
		}
	}
	for _, list := range [...]string{"constraints", "config"} {
		claim.get(list).each(func(item cursor) {
			item.get("requests").each(func(c cursor) { names.refer(c, "the name of one of the claim's requests, or REQUEST/SUBREQUEST") })
		})
	}
}

func attributeName(c cursor) {
	const expected = `at most 32 letters, digits and "_", not starting with a digit, after an optional domain such as "example.com/"`
	domain, name, hasDomain := strings.Cut(c.text(), "/")
	if !hasDomain {
		name = domain
	}
	unchecked := strings.Contains(name, "/") && !c.since(singleSlashNames)
	c.expect(unchecked || (!hasDomain || isDriverName(domain)) && len(name) <= 32 && len(validation.IsCIdentifier(name)) == 0, expected)
}

func attributeWithDomain(c cursor) {
	c.expect(strings.Contains(c.text(), "/"), `a name with its domain, such as "example.com/model"`)
	attributeName(c)
}

func poolName(c cursor) {
	for part := range strings.SplitSeq(c.text(), "/") {
		c.expect(isSubdomain(part) && len(c.text()) <= validation.DNS1123SubdomainMaxLength, `DNS subdomains with "/" between them, of at most 253 characters in all`)
	}
}

// deviceAttribute is no row of its own, since the walk does not enter maps.
func deviceAttribute(c cursor) {
	const maxValueLength = 64
	c.may("string", maxLength(maxValueLength))
	c.may("version", maxLength(maxValueLength), func(c cursor) {
		_, err := version.ParseSemantic(c.text())
		c.expect(err == nil && c.text()[0] != 'v' && strings.TrimSpace(c.text()) == c.text(), `a semantic version, such as "1.2.3"`)
	})
	if c.enabled(features.DRAListTypeAttributes) {
		exactlyOne("int", "bool", "string", "version", "ints", "bools", "strings", "versions")(c)
	} else {
		exactlyOne("int", "bool", "string", "version")(c)
	}
}

func deviceNodes(spec cursor) {
	perDevice := spec.get("perDeviceNodeSelection").isTrue()
	fields := []string{"nodeName", "nodeSelector", "allNodes"}
	spec.get("devices").each(func(device cursor) {
		if perDevice {
			exactlyOne(fields...)(device)
			return
		}
		for _, field := range fields {
			device.get(field).forbid("unless perDeviceNodeSelection is true")
		}
	})
}

func bindingConditions(device cursor) {
	bound, failed := device.get("bindingConditions"), device.get("bindingFailureConditions")
	if !bound.knownSet() && !failed.knownSet() {
		return
	}
	var conditions textSet
	for _, list := range [...]cursor{bound, failed} {
		list.require("with the other list of conditions")
		list.try(maxItems(4), each(qualifiedName))
		conditions.distinct(list)
	}
}

func requestPolicies(device cursor) {
	device.get("capacity").each(func(capacity cursor) {
		capacity.may("requestPolicy", func(policy cursor) {
			if !device.get("allowMultipleAllocations").isTrue() {
				policy.forbid("unless allowMultipleAllocations is true")
			} else if policy.choice([]string{"validValues", "validRange"}) != "" {
				policy.need("default", func(fallback cursor) { requestPolicy(policy, fallback, capacity.get("value")) })
			}
		})
	})
}

func requestPolicy(policy, fallback, capacity cursor) {
	atMost := func(low, high cursor) {
		if low.exists() && high.exists() && low.quantity().Cmp(high.quantity()) > 0 {
			low.must("at most " + high.show())
		}
	}
	policy.may("validRange", with("min"), func(bounds cursor) {
		atMost(bounds.get("min"), fallback)
		atMost(fallback, bounds.get("max"))
		atMost(bounds.get("min"), capacity)
		atMost(bounds.get("max"), capacity)
	})
	policy.may("validValues", maxItems(10), func(values cursor) {
		isValid := false
		for i, value := range values.items() {
			atMost(value, capacity)
			value.expect(i == 0 || value.quantity().Cmp(values.item(i-1).quantity()) > 0, "more than the value before it")
			isValid = isValid || value.quantity().Cmp(fallback.quantity()) == 0
		}
		fallback.expect(isValid, "one of validValues")
	})
}
