package rules

// The first release, 1.N, of each rule that no feature gate stands for.
const (
	mirrorPodClaims = 32

	canonicalSliceAddresses = 33
	mutableHistoryLimit     = 33
	nodeAffinityValues      = 33
	podGenerations          = 33
	statefulSetServiceName  = 33

	containerRestartFields = 34
	revertibleAttributes   = 34
	scaleTargetGroups      = 34
	statefulSetTemplates   = 34
	userNamespaceDevices   = 34

	generatedNamesOnly    = 35
	separateCounterSlices = 35
	singleSlashNames      = 35

	initContainerResizes = 36
	staticNames          = 36

	gracePeriodsDropped  = 37
	lenientJobUpdates    = 37
	positiveSteps        = 37
	templateImageVolumes = 37

	capacityRequests       = 38
	certificateGenerations = 38
	counterAmounts         = 38
	exactAmounts           = 38
	oneTermForADevice      = 38
	shortVersionNumbers    = 38
	workloadAnnotations    = 38
)

// The first release of each warning that 1.31 did not give.
const (
	mountableSecretsWarning    = 32
	overlapWarnings            = 32
	addressWarnings            = 33
	portNameWarning            = 33
	headlessWarnings           = 34
	driverCaseWarning          = 35
	preferCloseWarning         = 35
	quotaWarning               = 35
	externalIPsWarning         = 36
	emptyDeviceSelectorWarning = 38
	controllerUpdateWarnings   = 38
)
