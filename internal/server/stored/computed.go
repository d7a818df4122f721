package stored

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// computedDefaults holds the defaults that depend on other fields, or on the kind
// that holds a definition: a Pod has some that a template of one has not. Each
// runs before the constants of its definition, and before those below it.
var computedDefaults = sync.OnceValue(func() map[string]func(*goStruct) {
	return byDefinition(maps.All(map[string]func(*goStruct){
		"apps.v1.DeploymentStrategy apps.v1.DaemonSetUpdateStrategy": rollingUpdate,
		"apps.v1.StatefulSetUpdateStrategy": func(s *goStruct) {
			s.fillFrom("rollingUpdate", func() *tree.Value { return when(!s.isSet("type"), emptyObject()) }, "type")
		},
		"batch.v1.Job":                  job,
		"core.v1.ReplicationController": replicationController,
		"core.v1.Pod":                   func(s *goStruct) { s.edit("spec", podSpecOfPod) },
		"core.v1.PodSpec":               serviceAccountTwins,
		"core.v1.Container core.v1.EphemeralContainer": func(s *goStruct) {
			s.fillFrom("imagePullPolicy", func() *tree.Value { return text(pullPolicy(s.Get("image").Text())) }, "image")
		},
		"core.v1.ImageVolumeSource": func(s *goStruct) {
			s.fillFrom("pullPolicy", func() *tree.Value { return text(pullPolicy(s.Get("reference").Text())) }, "reference")
		},
		"core.v1.Volume":                                 volume,
		"core.v1.ServiceSpec":                            service,
		"core.v1.ServicePort":                            targetPort,
		"core.v1.LimitRangeItem":                         limitRangeItem,
		"core.v1.Namespace":                              namespaceLabel,
		"networking.v1.NetworkPolicySpec":                policyTypes,
		"rbac.v1.Subject":                                subjectGroup,
		"autoscaling.v2.HorizontalPodAutoscalerBehavior": scalingRules,
		"resource.v1.ExactDeviceRequest resource.v1.DeviceSubRequest": func(s *goStruct) {
			s.fillFrom("count", func() *tree.Value { return when(s.get("allocationMode").Text() == "ExactCount", integer(1)) }, "allocationMode")
		},
		"io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.CustomResourceDefinitionNames": func(s *goStruct) {
			s.fillFrom("singular", func() *tree.Value { return text(strings.ToLower(s.Get("kind").Text())) }, "kind")
			s.fillFrom("listKind", func() *tree.Value { return text(s.Get("kind").Text() + "List") }, "kind")
		},
	}))
})

func rollingUpdate(s *goStruct) {
	s.fillFrom("rollingUpdate", func() *tree.Value { return when(s.get("type").Text() == "RollingUpdate", emptyObject()) }, "type")
}

func job(s *goStruct) {
	labelsFromTemplate(s)
	s.edit("spec", func(spec *goStruct) {
		spec.fillFrom("completions", func() *tree.Value { return when(!spec.isSet("parallelism"), integer(1)) }, "parallelism")
		spec.fill("parallelism", integer(1))
		spec.fillFrom("backoffLimit", func() *tree.Value {
			if spec.isSet("backoffLimitPerIndex") {
				return integer(math.MaxInt32)
			}
			return integer(6)
		}, "backoffLimitPerIndex")
		spec.fillFrom("podReplacementPolicy", func() *tree.Value {
			if spec.isSet("podFailurePolicy") {
				return text("Failed")
			}
			return text("TerminatingOrFailed")
		}, "podFailurePolicy")
		spec.fill("completionMode", text("NonIndexed"))
		spec.fill("suspend", boolean(false))
		spec.fill("manualSelector", boolean(false))
	})
}

func labelsFromTemplate(s *goStruct) {
	labels := s.Dig("spec", "template", "metadata", "labels")
	s.edit("metadata", func(metadata *goStruct) { metadata.fill("labels", when(labels.Len() > 0, labels)) })
}

func replicationController(s *goStruct) {
	labelsFromTemplate(s)
	s.edit("spec", func(spec *goStruct) { spec.fill("selector", spec.Dig("template", "metadata", "labels")) })
}

func podSpecOfPod(spec *goStruct) {
	spec.fill("enableServiceLinks", boolean(true))
	if grace := spec.Get("terminationGracePeriodSeconds"); grace.Float() < 0 {
		spec.set("terminationGracePeriodSeconds", integer(1).Replacing(grace))
	}
	for _, list := range [...]string{"containers", "initContainers"} {
		spec.editEach(list, func(container *goStruct) {
			container.edit("resources", func(resources *goStruct) { resources.fillEntries("requests", requestable(resources.Get("limits"))) })
			container.editEach("ports", func(port *goStruct) {
				if onHost := spec.Get("hostNetwork"); onHost.IsUnknown() {
					port.fill("hostPort", onHost)
				} else if onHost.IsTrue() {
					port.fill("hostPort", port.Get("containerPort"))
				}
			})
		})
	}
}

// serviceAccountTwins keeps the deprecated serviceAccount equal to serviceAccountName.
func serviceAccountTwins(s *goStruct) {
	s.fill("serviceAccountName", when(s.isSet("serviceAccount"), s.Get("serviceAccount")))
	if name := s.Get("serviceAccountName"); s.isSet("serviceAccountName") && !tree.Equal(name, s.Get("serviceAccount")) {
		s.set("serviceAccount", name)
	}
}

// imageReference is the grammar of an image's name, with its tag and its digest as groups.
var imageReference = sync.OnceValue(func() *regexp.Regexp {
	const (
		label     = `[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?`
		host      = `(?:` + label + `(?:\.` + label + `)*|\[[a-fA-F0-9:]+\])(?::[0-9]+)?`
		component = `[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*`
	)
	return regexp.MustCompile(`^(?:` + host + `/)?` + component + `(?:/` + component + `)*(?::(\w[\w.-]{0,127}))?(@sha(?:256:[a-f0-9]{64}|384:[a-f0-9]{96}|512:[a-f0-9]{128}))?$`)
})

// pullPolicy is "Always" for the tag "latest", which a name with no tag and no digest
// has too. The server finds no tag in a reference that it cannot parse.
func pullPolicy(image string) string {
	if strings.Contains(image[strings.LastIndexByte(image, '/')+1:], ":") && !strings.Contains(image, ":latest") {
		return "IfNotPresent"
	}
	if parts := imageReference().FindStringSubmatch(image); parts != nil && (parts[1] == "latest" || parts[1]+parts[2] == "") {
		return "Always"
	}
	return "IfNotPresent"
}

func volume(s *goStruct) {
	if !slices.ContainsFunc(s.Fields(), func(field tree.Field) bool { return field.Key != "name" && !field.Value.IsNull() }) {
		s.fill("emptyDir", emptyObject())
	}
}

func service(s *goStruct) {
	switch s.get("sessionAffinity").Text() {
	case "None":
		s.Value = s.Without("sessionAffinityConfig")
	case "ClientIP":
		s.edit("sessionAffinityConfig", func(config *goStruct) { config.fill("clientIP", emptyObject()) })
	}
	kind := s.get("type").Text()
	s.fillFrom("externalTrafficPolicy", func() *tree.Value { return when(isReachableFromOutside(s), text("Cluster")) }, "type", "externalIPs")
	s.fillFrom("internalTrafficPolicy", func() *tree.Value { return when(kind != "ExternalName", text("Cluster")) }, "type")
	s.fillFrom("allocateLoadBalancerNodePorts", func() *tree.Value { return when(kind == "LoadBalancer", boolean(true)) }, "type")
}

func isReachableFromOutside(spec *goStruct) bool {
	kind := spec.get("type").Text()
	return kind == "LoadBalancer" || kind == "NodePort" || kind == "ClusterIP" && spec.isSet("externalIPs")
}

func targetPort(s *goStruct) {
	if target := s.Get("targetPort"); s.isSet("port") && (!s.isSet("targetPort") || target.Kind() == tree.String && target.Text() == "") {
		s.set("targetPort", s.Get("port"))
	}
}

func limitRangeItem(s *goStruct) {
	if s.Get("type").Text() == "Container" {
		s.fillEntries("default", s.Get("max"))
		s.fillEntries("defaultRequest", s.Get("default"))
		s.fillEntries("defaultRequest", s.Get("min"))
	}
}

func namespaceLabel(s *goStruct) {
	s.edit("metadata", func(metadata *goStruct) {
		if metadata.isSet("name") {
			metadata.edit("labels", func(labels *goStruct) { labels.set("kubernetes.io/metadata.name", metadata.Get("name")) })
		}
	})
}

func policyTypes(s *goStruct) {
	s.fillFrom("policyTypes", func() *tree.Value {
		if s.isSet("egress") {
			return textList("Ingress", "Egress")
		}
		return textList("Ingress")
	}, "egress")
}

func subjectGroup(s *goStruct) {
	kind := s.Get("kind").Text()
	s.fillFrom("apiGroup", func() *tree.Value { return when(kind == "User" || kind == "Group", text("rbac.authorization.k8s.io")) }, "kind")
}

// scalingRules fills each direction field by field, since their defaults differ.
func scalingRules(s *goStruct) {
	for _, direction := range constantDefaults()[s.node.Definition].Fields() {
		s.edit(direction.Key, func(rules *goStruct) {
			for _, field := range direction.Value.Fields() {
				if rules.Get(field.Key).Kind() != tree.List { // an empty one stays, and is refused
					rules.fill(field.Key, field.Value)
				}
			}
		})
	}
}
