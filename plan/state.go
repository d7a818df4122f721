package plan

import (
	"cmp"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// State is one resource: as configured, as planned or as stored. The zero State
// is a resource that does not exist.
type State struct {
	// Manifest is null in what Import returns.
	Manifest tftypes.Value
	// Object never holds managedFields, nor a Secret's values or a copy of them. It
	// repeats the manifest's other values, so declare its attribute sensitive.
	Object tftypes.Value
	// Summary is computed like Object. A provider may leave it unused.
	Summary Summary
	// ComputedFields are paths, like spec.ports[*].nodePort, whose values others
	// may change. Nil stands for labels and annotations, unless ForceConflicts is set.
	ComputedFields []string
	// SensitiveFields are paths that stay out of Object and out of messages.
	SensitiveFields []string
	// ObjectFields, unless it is nil, limits Object to these paths, its identity and its uid.
	ObjectFields []string
	// WriteOnly is merged into the manifest on a create, when WriteOnlyVersion changes, and
	// where the live object lacks a field. Any other write keeps the live values. Give it to
	// Plan and to Apply from the configuration, and store it nowhere.
	WriteOnly tftypes.Value
	// WriteOnlyVersion causes a write when it changes.
	WriteOnlyVersion string
	// FieldManager is "Terraform" if it is empty.
	FieldManager string
	// OwnManager puts a field manager of the resource's own in place of that "Terraform", so
	// that no two resources erase each other's fields. Its name is kept in Private. A resource
	// that was written without one gets it at its next write.
	OwnManager bool
	// GuardCreate makes the server refuse a create, with a 409, if the object has appeared since
	// it was read. Get the object then, and call Apply again.
	GuardCreate    bool
	ForceConflicts bool
	// ForceDestroy lets a CRD be deleted with its objects.
	ForceDestroy bool
	// OnImmutable says what a change that the server refuses in place leads to.
	// "replace" plans a replacement. "auto" does so for a built-in kind whose deletion
	// loses no data and no address. Otherwise the plan is an update, and warns.
	OnImmutable string
	// Adopt lets a new resource take over an object that exists, as an import does.
	Adopt bool
	// Patch is set if the manifest holds only some fields of someone else's object,
	// which must exist. It needs a FieldManager of its own, and ends with Withdraw.
	Patch bool
	// Waits is set if a Wait follows each write. Only then is status unknown in the
	// plan of an update: otherwise apply returns before any controller has reacted.
	Waits bool
	// SettingsUnknown is set in a configuration in which a field above, other than
	// Manifest and WriteOnly, is not known yet. Little of Object is known then.
	SettingsUnknown bool
	// Private is for Terraform's private state. Every later release reads it.
	Private []byte
}

func (s State) exists() bool { return isSet(s.Manifest) || isSet(s.Object) }

func (s State) manager() string { return cmp.Or(s.FieldManager, "Terraform") }

func (s State) client() client.Client {
	if s.Patch {
		return client.MorphPatch
	}
	return client.MorphManifest
}

// UID returns the uid of the object that the resource last wrote or imported, or ""
// if that is not known. Delete with it as a precondition: an object of the same name
// with another uid is one that someone made anew.
func (s State) UID() string {
	memory, _ := readPrivate(s.Private)
	return cmp.Or(memory.UID, s.refreshedUID())
}

// IsImported reports whether the resource was imported, and has not written its object yet.
func (s State) IsImported() bool {
	memory, _ := readPrivate(s.Private)
	return memory.Imported || isSet(s.Object) && !isSet(s.Manifest)
}

func (s State) refreshedUID() string { return treeOf(dig(s.Object, "metadata", "uid")).Text() }

func isSet(value tftypes.Value) bool { return value.Type() != nil && !value.IsNull() }

// treeOf reads a stored value, which was checked when it was planned.
func treeOf(value tftypes.Value) *tree.Value {
	if !isSet(value) {
		return nil
	}
	read, _ := tfvalue.Read(value)
	return read
}

// treeOfObject reads what a server sent, and returns nil for nil.
func treeOfObject(object map[string]any) *tree.Value {
	if object == nil {
		return nil
	}
	read, _ := tree.FromGo(object)
	return read
}

// dig returns the zero Value where a key is absent.
func dig(value tftypes.Value, keys ...string) tftypes.Value {
	for _, key := range keys {
		value = attributesOf(value)[key]
	}
	return value
}

// attributesOf returns a value's own map, which must not be changed, or nil if it has none.
func attributesOf(value tftypes.Value) map[string]tftypes.Value {
	var attributes map[string]tftypes.Value
	if !isSet(value) || !value.IsKnown() || value.As(&attributes) != nil {
		return nil
	}
	return attributes
}
