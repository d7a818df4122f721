package rules

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// deviceSliceRules are those of the devices that a driver publishes, and of their taints.
func deviceSliceRules(t table) {
	const group = "resource.v1."
	t.add(group+"ResourceSlice "+group+"DeviceTaintRule", required("spec"))
	t.add(group+"ResourceSliceSpec "+group+"Device", optional("nodeName", subdomain), optional("allNodes", trueIfSet))
	oneTerm := whole(within("nodeSelector", within("nodeSelectorTerms", maxItems(1))))
	t.add(group+"ResourceSliceSpec", required("driver", csiDriverName), required("pool"), oneTerm, optional("perDeviceNodeSelection", trueIfSet),
		optional("devices", maxItems(128), unique("name")), optional("sharedCounters", unique("name")),
		optional("skipNodeOperations", unique(), skippedOperations), optional("partitionTypeAttribute", attributeWithDomain),
		whole(exactlyOne("nodeName", "nodeSelector", "allNodes", "perDeviceNodeSelection")), whole(deviceNodes),
		whole(devicesOrCounters).from(separateCounterSlices), whole(counterLimits).from(separateCounterSlices), whole(partitionTypes))
	t.add(group+"ResourcePool", required("name", poolName), required("resourceSliceCount", positive), optional("generation", nonNegative))
	t.add(group+"Device", required("name", dnsLabel), optional("attributes", keys(attributeName), each(deviceAttribute)),
		optional("capacity", keys(attributeName)), optional("consumesCounters", unique("counterSet")), optional("taints", maxItems(16)),
		oneTerm.from(oneTermForADevice), whole(attributeCount), whole(bindingConditions), whole(requestPolicies), whole(nodeResources))
	t.add(group+"CounterSet", required("name", dnsLabel), optional("counters", each(sharedCounter)).from(counterAmounts))
	t.add(group+"DeviceCounterConsumption", required("counterSet", dnsLabel), optional("compatibilityGroups", maxItems(2), each(dnsLabel), unique()),
		optional("counters", each(consumedCounter)).from(counterAmounts))
	t.add(group+"CounterSet "+group+"DeviceCounterConsumption", required("counters", maxItems(maxDeviceItems), keys(dnsLabel)))

	t.add(group+"DeviceTaintRuleSpec", required("taint"))
	t.add(group+"DeviceTaintSelector", optional("driver", csiDriverName), optional("pool", poolName), optional("device", dnsLabel),
		optional("all", trueIfSet), whole(atMostOne("all", "driver"), atMostOne("all", "pool"), atMostOne("all", "device")))
	t.add(group+"DeviceTaint", required("key", qualifiedName), optional("value", labelValue), required("effect"))
}

func skippedOperations(list cursor) {
	if list.has("NodePrepareResources") && !list.has("NodeUnprepareResources") && !list.has("*") {
		list.errorf(`has "NodePrepareResources", so it must have "NodeUnprepareResources" too`)
	}
}

func devicesOrCounters(spec cursor) {
	if spec.get("devices").value.Kind() == tree.List {
		spec.get("sharedCounters").forbidEvenEmpty(`together with "devices"`)
	}
}

// counterLimits checks the lists that are kept short since they make allocation slow.
func counterLimits(spec cursor) {
	const maxComplexDevices = 64
	spec.may("sharedCounters", maxItems(8))
	devices := spec.get("devices")
	devices.each(within("consumesCounters", maxItems(2)))
	if devices.value.Len() > maxComplexDevices && slices.ContainsFunc(devices.value.Items(), isComplexDevice) {
		devices.errorf("has %d items, but must have at most %d if a device has taints, consumesCounters or a list as an attribute",
			devices.value.Len(), maxComplexDevices)
	}
}

func isComplexDevice(device *tree.Value) bool {
	return device.Get("taints").Len()+device.Get("consumesCounters").Len() > 0 ||
		slices.ContainsFunc(device.Get("attributes").Fields(), func(attribute tree.Field) bool { return listedValues(attribute.Value) > 0 })
}

// listedValues is 0 for an attribute that is no list.
func listedValues(attribute *tree.Value) (count int) {
	for _, field := range attribute.Fields() {
		count += len(field.Value.Items())
	}
	return count
}

func attributeCount(device cursor) {
	const maxValues = 48
	attributes, values := device.get("attributes").value, 0
	if count := attributes.Len() + device.get("capacity").value.Len(); count > maxDeviceItems {
		device.errorf("has %d attributes and capacities, but must have at most %d", count, maxDeviceItems)
	}
	for _, attribute := range attributes.Fields() {
		values += max(listedValues(attribute.Value), 1)
	}
	if values > maxValues {
		device.errorf("has %d values in its attributes, but must have at most %d", values, maxValues)
	}
}

// deviceAttribute is no row of its own, since the walk does not enter maps.
func deviceAttribute(c cursor) {
	const maxValueLength = 64
	text, version := maxLength(maxValueLength), []check{maxLength(maxValueLength), semanticVersion}
	c.may("string", text)
	c.may("strings", each(text))
	c.may("version", version...)
	c.may("versions", each(version...))
	if !c.enabled(features.DRAListTypeAttributes) {
		exactlyOne("int", "bool", "string", "version")(c)
		return
	}
	c.try(each(func(list cursor) {
		if list.value.Kind() == tree.List && list.len() == 0 {
			list.errorf("must not be empty")
		}
	}), exactlyOne("int", "bool", "string", "version", "ints", "bools", "strings", "versions"))
}

// semanticVersions is the grammar of semver.org, with the build's metadata outside the first group.
var semanticVersions = sync.OnceValue(func() *regexp.Regexp {
	const number, stage = `(?:0|[1-9]\d*)`, `(?:0|[1-9]\d*|\d*[a-zA-Z-][\da-zA-Z-]*)`
	return regexp.MustCompile(`^(` + number + `\.` + number + `\.` + number + `)(?:-(` + stage + `(?:\.` + stage + `)*))?(?:\+[\da-zA-Z-]+(?:\.[\da-zA-Z-]+)*)?$`)
})

func semanticVersion(c cursor) {
	const maxDigits = 18
	parts := semanticVersions().FindStringSubmatch(c.text())
	if parts == nil {
		c.must(`a semantic version, such as "1.2.3"`)
		return
	}
	for part := range strings.SplitSeq(parts[1]+"."+parts[2], ".") {
		isLong := len(part) > maxDigits && strings.Trim(part, "0123456789") == ""
		c.expect(!isLong || !c.since(shortVersionNumbers), "a version whose numbers have at most 18 digits")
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

// partitionTypes checks that each device that consumes counters has the attribute that the slice names.
func partitionTypes(spec cursor) {
	name := spec.get("partitionTypeAttribute")
	if !name.isSet() {
		return
	}
	consumers := 0
	for _, device := range spec.get("devices").items() {
		if !device.get("consumesCounters").isSet() {
			continue
		}
		consumers++
		attribute := device.get("attributes", name.text())
		if !attribute.exists() {
			attribute = device.get("attributes", strings.TrimPrefix(name.text(), spec.get("driver").text()+"/"))
		}
		if !attribute.get("string").isSet() {
			device.get("attributes").errorf("must have a string as %s, which partitionTypeAttribute names", name.show())
		}
	}
	if consumers == 0 {
		name.forbid("unless a device consumes counters")
	}
}

// nodeResources checks how much of a node's own resources a device stands for.
func nodeResources(device cursor) {
	device.get("nodeAllocatableResources").each(func(entry cursor) {
		if !strings.HasPrefix(entry.name(), hugePages) {
			entry.key().among("cpu", "memory", "ephemeral-storage")
		}
		entry.may("overhead", each(nonNegativeAmount), func(c cursor) { atLeastOneOf(c, "perPod", "perContainer") })
		entry.may("mapping", exactlyOne("capacityKey", "deviceMultiplier"), within("deviceMultiplier", positiveAmount), func(mapping cursor) {
			if key := mapping.get("capacityKey"); key.isSet() {
				key.expect(device.get("capacity", key.text()).exists(), "the name of one of the device's capacities")
				mapping.need("capacityMultiplier", positiveAmount)
			} else {
				mapping.get("capacityMultiplier").forbid("without a capacityKey")
			}
		})
		atLeastOneOf(entry, "mapping", "overhead")
	})
}
