package rules

import (
	"math"
	"strings"
)

func clusterRules(t table) {
	t.add("core.v1.ServiceAccount") // its metadata is all that the server checks
	t.add("io.k8s.apimachinery.pkg.apis.meta.v1.ManagedFieldsEntry", whole(fieldSet))
	t.add("core.v1.NamespaceSpec", optional("finalizers", each(qualifiedName, standardFinalizer)).onCreate())
	t.add("scheduling.v1.PriorityClass", whole(priorityClass).onCreate())
	t.add("node.v1.RuntimeClass", required("handler", dnsLabel))
	t.add("node.v1.Scheduling", optional("nodeSelector", labels),
		optional("tolerations", uniqueBy("key, operator, value and effect", tolerationIdentity)))
	t.add("coordination.v1.LeaseSpec", optional("leaseDurationSeconds", positive), optional("leaseTransitions", nonNegative),
		optional("strategy", qualifiedName, func(c cursor) {
			if !strings.Contains(c.text(), "/") {
				c.among("OldestEmulationVersion")
			}
		}),
		whole(func(spec cursor) {
			if spec.get("preferredHolder").text() != "" {
				spec.get("strategy").require("with a preferredHolder")
			}
		}))
	t.add("storagemigration.v1.StorageVersionMigration",
		required("spec", with("resource", with("resource", dns1035Label), within("group", subdomain))))

	const aggregator = "io.k8s.kube-aggregator.pkg.apis.apiregistration.v1."
	t.add(aggregator+"APIService", required("spec"), whole(apiServiceName))
	t.add(aggregator+"APIServiceSpec", required("version", dns1035Label), optional("group", subdomain),
		required("groupPriorityMinimum", between(1, 20000)), required("versionPriority", between(1, 1000)), whole(apiServiceSpec))
	t.add(aggregator+"ServiceReference", required("name"), required("namespace"), optional("port", portNumber))
}

func priorityClass(class cursor) {
	const highestForUsers, systemCritical = 1_000_000_000, 2_000_000_000
	value := class.get("value")
	switch name, field := class.objectName(); {
	case strings.HasPrefix(name, "system-") && class.get("globalDefault").isTrue():
		class.get("globalDefault").must("false for a system class")
	case name == "system-cluster-critical":
		value.expect(value.int() == systemCritical, "2000000000 for this system class")
	case name == "system-node-critical":
		value.expect(value.int() == systemCritical+1000, "2000001000 for this system class")
	case strings.HasPrefix(name, "system-"):
		field.must(`a name that does not start with "system-", which is reserved`)
	default:
		value.between(math.MinInt32, highestForUsers)
	}
}

func apiServiceName(c cursor) {
	c.get("metadata", "generateName").forbid("on an APIService, whose name is fixed")
	name := c.get("metadata", "name")
	name.expect(name.text() == c.get("spec", "version").text()+"."+c.get("spec", "group").text(), "spec.version, a dot and spec.group")
}

func apiServiceSpec(spec cursor) {
	if version := spec.value.Get("version"); version.IsNull() && !spec.value.IsOpen() || spec.get("version").text() != "v1" {
		spec.need("group")
	}
	if !spec.get("service").isSet() {
		spec.get("caBundle").forbid("without a service")
		spec.get("insecureSkipTLSVerify").forbid("without a service")
	} else if spec.get("caBundle").isSet() {
		spec.get("insecureSkipTLSVerify").forbid("together with caBundle")
	}
}
