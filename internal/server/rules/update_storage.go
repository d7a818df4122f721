package rules

import (
	"strings"

	"github.com/morphcheck/morphcheck/internal/server/features"
)

func storageUpdates(t updateTable) {
	for source := range strings.FieldsSeq(sharedSources + " flexVolume local") {
		t.add("core.v1.PersistentVolume", immutable("spec."+source).allowing(func(ch change) bool {
			return ch.name() == "controllerExpandSecretRef" && ch.was.value == nil
		}))
	}
	t.add("core.v1.PersistentVolume",
		immutable("spec.volumeMode"),
		immutable("spec.nodeAffinity").allowing(isRenamedNodeLabel).when("once it is set", func(root change) bool {
			return root.was.get("spec", "nodeAffinity").isSet() && !root.enabled(features.MutablePVNodeAffinity)
		}),
		restricted("spec.volumeAttributesClassName", "in that it cannot be removed", removed))

	const unlessBound = "until the claim is bound"
	t.add("core.v1.PersistentVolumeClaim",
		immutable("spec").except("resources.requests.storage", "volumeAttributesClassName", "volumeName", "storageClassName"),
		immutable("spec.volumeName").onceSet(),
		restricted("spec.storageClassName", "once it is set, here or in the annotation", changedStorageClass),
		restricted("metadata.annotations", "in its storage class", changedClassAnnotation),
		immutable("spec.resources.requests.storage").when(unlessBound, isUnbound),
		restricted("spec.resources.requests.storage", "but for growth, or a size above status.capacity", shrunk),
		immutable("spec.volumeAttributesClassName").when(unlessBound, isUnbound),
		restricted("spec.volumeAttributesClassName", "in that it cannot be removed once the volume has it", func(name change) (change, bool) {
			applied := name.rootChange().was.get("status", "currentVolumeAttributesClassName")
			return name, name.text() == "" && name.differs() && (applied.isSet() || !name.since(revertibleAttributes) && name.was.isSet())
		}))

	t.add("storage.v1.StorageClass", immutable("provisioner"), immutable("parameters"), immutable("reclaimPolicy"), immutable("volumeBindingMode"))
	t.add("storage.v1.VolumeAttributesClass", immutable("driverName"), immutable("parameters"))
	t.add("storage.v1.VolumeAttachment", immutable("spec"))
	t.add("storage.v1.CSIDriver", immutable("spec.attachRequired"), immutable("spec.volumeLifecycleModes"))
	t.add("storage.v1.CSIStorageCapacity", immutable("nodeTopology"), immutable("storageClassName"))
	t.add("storage.v1.CSINode", restricted("spec.drivers", "but for drivers that come or go", changedDriver))
}

func isRenamedNodeLabel(ch change) bool {
	return ch.name() == "key" && ch.text() == renamedNodeLabel(ch.was.text())
}

// isUnbound goes by the status. A claim that has none is taken to be bound, as most are.
func isUnbound(root change) bool {
	phase := root.was.get("status", "phase")
	return phase.isSet() && phase.text() != "Bound"
}

// shrunk finds a smaller request. That is allowed only to back out of an expansion that has not happened.
func shrunk(size change) (change, bool) {
	if size.quantity().Cmp(size.was.quantity()) >= 0 {
		return size, false
	}
	capacity := size.rootChange().was.get("status", "capacity", "storage")
	return size, !size.enabled(features.RecoverVolumeExpansionFailure) || !capacity.exists() || size.quantity().Cmp(capacity.quantity()) <= 0
}

func changedStorageClass(name change) (change, bool) {
	if name.was.isSet() {
		return name, name.differs()
	}
	if name.was = name.rootChange().was.get("metadata", "annotations", storageClassAnnotation); !name.was.exists() {
		return name, false
	}
	return name, name.isSet() && name.text() != name.was.text()
}

// changedClassAnnotation lets the annotation go when storageClassName takes over.
func changedClassAnnotation(annotations change) (change, bool) {
	annotation, name := annotations.at(storageClassAnnotation), annotations.rootChange().at("spec", "storageClassName")
	handsOver := !annotation.exists() && !name.was.isSet() && name.isSet()
	return annotation, annotation.text() != annotation.was.text() && !handsOver
}

func changedDriver(drivers change) (change, bool) {
	old := map[string]cursor{}
	for _, driver := range drivers.was.items() {
		old[driver.get("name").text()] = driver
	}
	allows := func(ch change) bool {
		return ch.name() == "allocatable" && ch.enabled(features.MutableCSINodeAllocatableCount)
	}
	for _, driver := range drivers.items() {
		if was, known := old[driver.get("name").text()]; known {
			if place, found := (change{driver, was}).firstDifference(allows); found {
				return place, true
			}
		}
	}
	return drivers, false
}
