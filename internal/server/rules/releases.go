package rules

import "math"

// lastConfirmed is the newest release whose server has confirmed the rules.
const lastConfirmed = 34

// The first release, 1.N, in which each feature or rule is on by default.
const (
	jobManagedBy    = 32
	relaxedEnvNames = 32

	inPlaceResize            = 33
	nodeAffinityValues       = 33
	podGenerations           = 33
	statefulSetServiceName   = 33
	procMountType            = 33
	relaxedDNSSearch         = 33
	seLinuxChangePolicy      = 33
	sleepZero                = 33
	supplementalGroupsPolicy = 33
	userNamespaces           = 33

	containerRestartFields  = 34
	scaleTargetGroups       = 34
	spreadLabelKeys         = 34
	statefulSetTemplates    = 34
	userNamespaceDevices    = 34
	dynamicResources        = 34
	podLevelResources       = 34
	preferSameTraffic       = 34
	volumeAttributesClasses = 34

	containerRestartRules = 35
	csiNodeAllocatable    = 35
	envFiles              = 35
	hostnameOverride      = 35
	hpaTolerance          = 35
	imageVolumes          = 35

	relaxedServiceNames = 36
	strictAddresses     = 36

	hpaScaleToZero            = 37
	statefulSetMaxUnavailable = 37

	never = math.MaxInt
)
