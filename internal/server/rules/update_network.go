package rules

func networkUpdates(t updateTable) {
	bothSides := func(test func(spec cursor) bool) func(change) bool {
		return func(root change) bool { return test(root.get("spec")) && test(root.was.get("spec")) }
	}
	hasAddress := bothSides(func(spec cursor) bool { return spec.get("type").text() != "ExternalName" })
	const unlessExternal = `unless type is or becomes "ExternalName"`
	t.add("core.v1.Service",
		restricted("spec.clusterIP", "", movedAddress).when(unlessExternal, hasAddress),
		restricted("spec.clusterIPs", "", func(list change) (change, bool) {
			if _, moved := movedAddress(list.rootChange().at("spec", "clusterIP")); moved {
				return list, false
			}
			return changedStack(list)
		}).when("but for a second address, "+unlessExternal, hasAddress),
		restricted("spec.ipFamilies", "", changedStack).when("but for a second family, unless the Service has no cluster IP", bothSides(func(spec cursor) bool {
			return spec.get("type").text() != "ExternalName" && spec.get("clusterIP").text() != "None"
		})),
		immutable("spec.loadBalancerClass").when(`while type is "LoadBalancer"`, bothSides(func(spec cursor) bool {
			return spec.get("type").text() == "LoadBalancer"
		})),
		immutable("spec.healthCheckNodePort").when("while it is in use", bothSides(func(spec cursor) bool {
			return needsHealthCheck(spec) && spec.get("healthCheckNodePort").isSet()
		})))
	t.add("discovery.v1.EndpointSlice", immutable("addressType"))
	t.add("networking.v1.IngressClass", immutable("spec.controller"))
	t.add("networking.v1.IPAddress", immutable("spec.parentRef"))
	t.add("networking.v1.ServiceCIDR", restricted("spec.cidrs", "but for a second range", onlyExtended))
}

// movedAddress finds another cluster IP than the stored one. Where the stored
// manifest names none, the server has allocated one: any address may be it, but "None" is not.
func movedAddress(address change) (change, bool) {
	if !address.was.isSet() {
		return address, address.text() == "None"
	}
	return address, address.isSet() && address.text() != address.was.text()
}

// changedStack compares a Service's addresses or families. The second may come, and
// may go if the Service becomes single-stack.
func changedStack(list change) (change, bool) {
	if !list.isSet() {
		return list, false // the server keeps them
	}
	if list.len() < list.was.len() && list.root().get("spec", "ipFamilyPolicy").text() == "SingleStack" {
		return list.atItem(0).firstDifference(nil)
	}
	return onlyExtended(list)
}
