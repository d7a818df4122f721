package rules

// The first release, 1.N, of each rule that no feature gate stands for.
const (
	mutableHistoryLimit    = 33
	nodeAffinityValues     = 33
	podGenerations         = 33
	statefulSetServiceName = 33

	containerRestartFields = 34
	revertibleAttributes   = 34
	scaleTargetGroups      = 34
	statefulSetTemplates   = 34
	userNamespaceDevices   = 34
)
