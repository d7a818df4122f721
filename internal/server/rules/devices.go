package rules

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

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
		optional("constraints", maxItems(maxDeviceItems)), optional("config", maxItems(maxDeviceItems)), whole(requestReferences),
		whole(usedDerivedAttributes))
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
	t.add(group+"ExactDeviceRequest "+group+"DeviceSubRequest", optional("derivedAttributes", maxItems(maxDeviceItems), unique("name")))
	t.add(group+"DeviceDerivedAttribute", required("name", attributeWithDomain), required("expression", maxLength(10<<10)))
	t.add(group+"CapacityRequirements",
		optional("requests", maxItems(maxDeviceItems), keys(attributeName), each(nonNegativeAmount)).from(capacityRequests))
	t.add(group+"DeviceToleration", optional("key", qualifiedName), whole(tolerationValue))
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

// usedDerivedAttributes checks that a constraint on a request reads each attribute that the request derives.
func usedDerivedAttributes(claim cursor) {
	var used textSet // of a request's name, which is empty for all, a space and an attribute
	for _, constraint := range claim.get("constraints").items() {
		attribute := constraint.get("matchAttribute")
		if !attribute.isSet() {
			attribute = constraint.get("distinctAttribute")
		}
		for i := range max(constraint.get("requests").len(), 1) {
			used.repeats(constraint.get("requests").item(i).text() + " " + attribute.text())
		}
	}
	claim.get("requests").each(func(request cursor) {
		name := request.get("name").text()
		isUsed := func(alternative string) check {
			return below("derivedAttributes.name", func(c cursor) {
				c.expect(used.has(" "+c.text()) || used.has(name+" "+c.text()) || used.has(name+"/"+alternative+" "+c.text()),
					"an attribute that one of the constraints on this request names")
			})
		}
		request.may("exactly", isUsed(""))
		request.get("firstAvailable").each(func(alternative cursor) { isUsed(alternative.get("name").text())(alternative) })
	})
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
