package stored

import (
	"slices"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// updateService does what the server does to a Service's spec on an update: it keeps
// what it allocated, and drops what only the old type took, unless the update changes it.
func updateService(spec, old *goStruct) {
	if spec.Get("type").IsUnknown() || old.Get("type").IsUnknown() {
		return
	}
	for _, group := range [...]struct {
		isNeeded  func(*goStruct) bool
		keys      []string
		allocated bool
	}{
		{needsClusterIP, []string{"clusterIP", "clusterIPs"}, true},
		{needsClusterIP, []string{"ipFamilies", "ipFamilyPolicy"}, true},
		{needsClusterIP, []string{"internalTrafficPolicy"}, false},
		{needsHealthCheckPort, []string{"healthCheckNodePort"}, true},
		{isLoadBalancer, []string{"allocateLoadBalancerNodePorts", "loadBalancerClass"}, false},
		{isReachableFromOutside, []string{"externalTrafficPolicy"}, false},
	} {
		for _, key := range group.keys {
			switch {
			case !group.isNeeded(old) || !old.isSet(key):
			case !group.isNeeded(spec) && tree.Equal(spec.Get(key), old.Get(key)):
				spec.Value = spec.Without(key)
			case group.isNeeded(spec) && group.allocated:
				spec.fill(key, old.Get(key).Unplaced())
			}
		}
	}
	if !tree.Equal(spec.Get("clusterIP"), old.Get("clusterIP")) && tree.Equal(spec.Get("clusterIPs"), old.Get("clusterIPs")) {
		spec.Value = spec.Without("clusterIPs") // it follows clusterIP again
	}
	if spec.Get("ipFamilyPolicy").Text() == "SingleStack" {
		dropSecondFamily(spec, old)
	}
	if needsNodePorts(old) {
		updateNodePorts(spec, old)
	}
}

func dropSecondFamily(spec, old *goStruct) {
	for _, key := range [...]string{"clusterIPs", "ipFamilies"} {
		if list := spec.Get(key); list.Len() > 1 && old.Get("ipFamilyPolicy").Text() != "SingleStack" && tree.Equal(list, old.Get(key)) {
			spec.set(key, tree.NewList(list.Items()[:1], list.Pos()))
		}
	}
}

func updateNodePorts(spec, old *goStruct) {
	byName, held, asked := map[string]*tree.Value{}, map[float64]bool{}, map[float64]bool{}
	for _, port := range old.Get("ports").Items() {
		byName[port.Get("name").Text()], held[port.Get("nodePort").Float()] = port.Get("nodePort"), true
	}
	for _, port := range spec.Get("ports").Items() {
		asked[port.Get("nodePort").Float()] = true
	}
	asksForAnother := slices.ContainsFunc(spec.Get("ports").Items(), func(port *tree.Value) bool {
		return port.Get("nodePort").Float() != 0 && !held[port.Get("nodePort").Float()]
	})
	isNeeded := needsNodePorts(spec)
	spec.editEach("ports", func(port *goStruct) {
		if kept := byName[port.Get("name").Text()]; isNeeded && kept != nil && !asked[kept.Float()] {
			port.fill("nodePort", kept.Unplaced())
		} else if !isNeeded && !asksForAnother {
			port.Value = port.Without("nodePort")
		}
	})
}

func needsClusterIP(spec *goStruct) bool { return spec.get("type").Text() != "ExternalName" }

func isLoadBalancer(spec *goStruct) bool { return spec.get("type").Text() == "LoadBalancer" }

func needsNodePorts(spec *goStruct) bool {
	return spec.get("type").Text() == "NodePort" || isLoadBalancer(spec)
}

func needsHealthCheckPort(spec *goStruct) bool {
	return isLoadBalancer(spec) && spec.Get("externalTrafficPolicy").Text() == "Local"
}
