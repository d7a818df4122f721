package features

import (
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// gatedFields lists, for each gate, the fields that a server drops while it is off.
var gatedFields = map[Gate]string{
	"AtomicWriteVolumeUserFields": `core.v1.SecretVolumeSource.defaultUser core.v1.ConfigMapVolumeSource.defaultUser
		core.v1.ProjectedVolumeSource.defaultUser core.v1.DownwardAPIVolumeSource.defaultUser core.v1.KeyToPath.user
		core.v1.DownwardAPIVolumeFile.user core.v1.ServiceAccountTokenProjection.user core.v1.ClusterTrustBundleProjection.user
		core.v1.PodCertificateProjection.user`,
	"CSIControllerGetNodeInfo":      "storage.v1.CSINodeSpec.driverRegistrations",
	"CSIServiceAccountTokenSecrets": "storage.v1.CSIDriverSpec.serviceAccountTokenInSecrets",
	"CgroupNamespacesSupport":       "core.v1.Container.hostCgroupNamespace",
	"CgroupOptions":                 "core.v1.SecurityContext.cgroupOptions",
	"ClusterTrustBundleProjection":  "core.v1.VolumeProjection.clusterTrustBundle",
	ContainerRestartRules:           "core.v1.Container.restartPolicyRules",
	"ContainerStopSignals":          "core.v1.Lifecycle.stopSignal",
	"CoordinatedLeaderElection":     "coordination.v1.LeaseSpec.strategy coordination.v1.LeaseSpec.preferredHolder",
	"DRAAdminAccess":                "resource.v1.ExactDeviceRequest.adminAccess",
	DRAConsumableCapacity: `resource.v1.Device.allowMultipleAllocations resource.v1.DeviceCapacity.requestPolicy
		resource.v1.ExactDeviceRequest.capacity resource.v1.DeviceSubRequest.capacity resource.v1.DeviceConstraint.distinctAttribute`,
	"DRADerivedAttributes":         "resource.v1.ExactDeviceRequest.derivedAttributes resource.v1.DeviceSubRequest.derivedAttributes",
	"DRADeviceBindingConditions":   "resource.v1.Device.bindsToNode resource.v1.Device.bindingConditions resource.v1.Device.bindingFailureConditions",
	"DRADeviceCompatibilityGroups": "resource.v1.DeviceCounterConsumption.compatibilityGroups",
	"DRADeviceTaints":              "resource.v1.Device.taints resource.v1.ExactDeviceRequest.tolerations resource.v1.DeviceSubRequest.tolerations",
	"DRAExtendedResource":          "resource.v1.DeviceClassSpec.extendedResourceName",
	"DRAExtendedResourceCapacity":  "resource.v1.DeviceClassSpec.extendedResourceRequest",
	"DRAListTypeAttributes": `resource.v1.DeviceAttribute.ints resource.v1.DeviceAttribute.bools
		resource.v1.DeviceAttribute.strings resource.v1.DeviceAttribute.versions`,
	"DRANodeAllocatableResources": "resource.v1.Device.nodeAllocatableResources",
	"DRAOptionalNodeOperations":   "resource.v1.ResourceSliceSpec.skipNodeOperations",
	"DRAPartitionableDevices": `resource.v1.ResourceSliceSpec.perDeviceNodeSelection resource.v1.ResourceSliceSpec.sharedCounters
		resource.v1.Device.consumesCounters resource.v1.Device.nodeName resource.v1.Device.nodeSelector resource.v1.Device.allNodes`,
	"DRAPartitionableDevicesType": "resource.v1.ResourceSliceSpec.partitionTypeAttribute",
	"DRAPrioritizedList":          "resource.v1.DeviceRequest.firstAvailable",
	DRASharedConsumableCapacity:   "resource.v1.Counter.consumptionPolicy resource.v1.CounterRequirement.valueFrom",
	"DynamicResourceAllocation":   "core.v1.PodSpec.resourceClaims core.v1.ResourceRequirements.claims",
	"EmptyDirVolumeMode":          "core.v1.EmptyDirVolumeSource.mode",
	EnvFiles:                      "core.v1.EnvVarSource.fileKeyRef",
	"EvictionRequestAPI":          "core.v1.PodSpec.evictionResponders",
	"GRPCContainerProbeTLS":       "core.v1.GRPCAction.mode",
	"GenericWorkload":             "core.v1.PodSpec.schedulingGroup",
	H2CContainerProbe:             "core.v1.HTTPGetAction.protocol",
	"HPAConfigurableTolerance":    "autoscaling.v2.HPAScalingRules.tolerance",
	"HostnameOverride":            "core.v1.PodSpec.hostnameOverride",
	InPlacePodVerticalScaling:     "core.v1.Container.resizePolicy",

	"InPlacePodVerticalScalingSchedulerPreemption": "core.v1.NodeSpec.podPreemptionPolicy",

	"JobBackoffLimitPerIndex":           "batch.v1.JobSpec.backoffLimitPerIndex batch.v1.JobSpec.maxFailedIndexes",
	"JobManagedBy":                      "batch.v1.JobSpec.managedBy",
	"JobPodReplacementPolicy":           "batch.v1.JobSpec.podReplacementPolicy",
	"JobSuccessPolicy":                  "batch.v1.JobSpec.successPolicy",
	"MatchLabelKeysInPodAffinity":       "core.v1.PodAffinityTerm.matchLabelKeys core.v1.PodAffinityTerm.mismatchLabelKeys",
	"MatchLabelKeysInPodTopologySpread": "core.v1.TopologySpreadConstraint.matchLabelKeys",
	MaxUnavailableStatefulSet:           "apps.v1.RollingUpdateStatefulSetStrategy.maxUnavailable",
	MutableCSINodeAllocatableCount:      "storage.v1.CSIDriverSpec.nodeAllocatableUpdatePeriodSeconds",
	NetworkIsolatedPods:                 "core.v1.PodSpec.podNetwork",
	"NodeDeclaredFeatures":              "core.v1.NodeStatus.declaredFeatures",
	"PodCertificateRequest":             "core.v1.VolumeProjection.podCertificate",
	"PodFailurePolicyName":              "batch.v1.PodFailurePolicyRule.name",
	PodLevelResources:                   "core.v1.PodSpec.resources",
	PreferSameTrafficDistribution:       "discovery.v1.EndpointHints.forNodes",
	"RecursiveReadOnlyMounts":           "core.v1.VolumeMount.recursiveReadOnly",
	"SELinuxChangePolicy":               "core.v1.PodSecurityContext.seLinuxChangePolicy",
	"SELinuxMountReadWriteOncePod":      "storage.v1.CSIDriverSpec.seLinuxMount",
	"ServiceTrafficDistribution":        "core.v1.ServiceSpec.trafficDistribution",
	"SupplementalGroupsPolicy":          "core.v1.PodSecurityContext.supplementalGroupsPolicy",
	UserNamespacesSupport:               "core.v1.PodSpec.hostUsers",
	VolumeAttributesClass:               "core.v1.PersistentVolumeSpec.volumeAttributesClassName core.v1.PersistentVolumeClaimSpec.volumeAttributesClassName",
	"VolumeBindMountOptions":            "core.v1.VolumeMount.bindMountOptions",
	VolumeLimitScaling:                  "storage.v1.CSIDriverSpec.preventPodSchedulingIfMissing",
	"WorkloadWithDeployment":            "apps.v1.DeploymentSpec.scheduling",
	"WorkloadWithJob":                   "batch.v1.JobSpec.scheduling",
}

type fieldName struct{ definition, key string }

var gateOfField = sync.OnceValue(func() map[fieldName]Gate {
	gates := map[fieldName]Gate{}
	for gate, fields := range gatedFields {
		for field := range strings.FieldsSeq(fields) {
			dot := strings.LastIndexByte(field, '.')
			gates[fieldName{"io.k8s.api." + field[:dot], field[dot+1:]}] = gate
		}
	}
	return gates
})

// route leads from an object to the gated fields in or below it, so that Drop
// looks at nothing else.
type route map[string]turn

// turn is a field that has a gate, leads to one that has, or both.
type turn struct {
	gate  Gate
	below route
	// inMap is set if below starts at each value of the field.
	inMap bool
}

type kindInRelease struct {
	definition string
	minor      int
}

var routes sync.Map // of kindInRelease

// Before this release, a server kept these fields of a claim even with their gates off.
const claimsDropAll = 35

var overlookedInClaims = []string{"tolerations", "distinctAttribute"}

func routeFrom(node *kinds.Node, minor int) route {
	var r route
	if node == nil || node.Cyclic {
		return nil
	}
	for _, property := range node.Properties {
		next := property.Node
		if element := next.Element(); element != nil {
			next = element
		}
		t := turn{gateOfField()[fieldName{node.Definition, property.Name}], routeFrom(next, minor), property.Node.Values != nil}
		if minor < claimsDropAll && slices.Contains(overlookedInClaims, property.Name) {
			t.gate = ""
		}
		if t.gate != "" || t.below != nil {
			if r == nil {
				r = route{}
			}
			r[property.Name] = t
		}
	}
	return r
}

// Drop returns a resource without the fields whose gate is off, as the server
// has it before it validates. With nothing to drop, it allocates nothing.
func (g Gates) Drop(resource *tree.Value, kind *kinds.Kind) *tree.Value {
	if !kind.Builtin {
		return resource
	}
	key := kindInRelease{kind.Root.Definition, kind.Minor}
	found, known := routes.Load(key)
	if !known {
		found, _ = routes.LoadOrStore(key, routeFrom(kind.Root, kind.Minor))
	}
	r, _ := found.(route)
	return g.dropAlong(r, resource, kind.Minor)
}

func (g Gates) dropAlong(r route, v *tree.Value, minor int) *tree.Value {
	switch {
	case r == nil:
		return v
	case v.Kind() == tree.List:
		return v.MapItems(func(_ int, item *tree.Value) *tree.Value { return g.dropAlong(r, item, minor) })
	case v.Kind() != tree.Object:
		return v
	}
	return v.MapFields(func(field tree.Field) *tree.Value {
		switch t := r[field.Key]; {
		case t.gate == NetworkIsolatedPods && field.Value.Text() != "Default":
			return field.Value // the server refuses it, so that no pod gets a network that it did not ask for
		case t.gate != "" && !g.Enabled(t.gate, minor):
			return nil
		case t.inMap && field.Value.Kind() == tree.Object:
			return field.Value.MapFields(func(entry tree.Field) *tree.Value { return g.dropAlong(t.below, entry.Value, minor) })
		default:
			kept := g.dropAlong(t.below, field.Value, minor)
			if field.Key == "lifecycle" && kept != field.Value && kept.Len() == 0 && !kept.IsOpen() {
				return nil // it goes with its stopSignal
			}
			return kept
		}
	})
}
