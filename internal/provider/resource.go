package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/provider/kube"
	"github.com/morphcheck/morphcheck/plan"
)

// resourceType is a row of the table of resources. Each holds one manifest.
type resourceType struct {
	schema    *tfprotov6.Schema
	valueType tftypes.Object
	// isPatch is set if the object is someone else's.
	isPatch bool
}

func newResourceType(schema *tfprotov6.Schema, isPatch bool) *resourceType {
	valueType, _ := schema.ValueType().(tftypes.Object)
	return &resourceType{schema, valueType, isPatch}
}

// withResourceType is guarded for a call on one type of resource.
func (s *server) withResourceType(name string, diagnostics *[]*tfprotov6.Diagnostic, failure string, body func(*resourceType, *report) error) {
	guarded(diagnostics, failure, func(r *report) error {
		if t := s.resources[name]; t != nil {
			return body(t, r)
		}
		return errUnsupported
	})
}

// resource is one instance. Its block is empty if it does not exist.
type resource struct {
	plan.State
	block attributes
}

// patchManager is the attribute that holds a patch's own field manager.
const patchManager = "field_manager_name"

func (t *resourceType) decode(encoded *tfprotov6.DynamicValue, private []byte) (resource, error) {
	value, err := encoded.Unmarshal(t.valueType)
	return t.resourceOf(value, private), err
}

func (t *resourceType) resourceOf(value tftypes.Value, private []byte) resource {
	block := attributesOf(value)
	manager := block.block("field_manager")
	state := plan.State{
		Manifest: block["manifest"], Object: block["object"], Private: private, Patch: t.isPatch,
		Summary:    plan.Summary{Name: block["name"], Namespace: block["namespace"], UID: block["uid"], Status: block["status"]},
		OwnManager: !t.isPatch, GuardCreate: true, ForceDestroy: block.flag("force_destroy"),
		ComputedFields: block.texts("computed_fields"), SensitiveFields: block.texts("sensitive_fields"), ObjectFields: block.texts("object_fields"),
		WriteOnly: block["manifest_wo"], WriteOnlyVersion: block.number("manifest_wo_version"),
		FieldManager: cmp.Or(block.text(patchManager), manager.text("name")), ForceConflicts: manager.flag("force_conflicts"),
		Adopt: block.text("if_exists") == "adopt", Waits: len(block.blocks("wait")) > 0 || !block.known("wait"),
		SettingsUnknown: !block.known("computed_fields", "sensitive_fields", "manifest_wo_version", "field_manager"),
	}
	// A replacement cannot end if the old object is kept, since the new one needs its name.
	if block.known("on_immutable", "on_destroy") && block.text("on_destroy") != "keep" {
		state.OnImmutable = cmp.Or(block.text("on_immutable"), "auto")
	}
	return resource{State: state, block: block}
}

// encode returns a block with the computed attributes of a state, and without what is write-only.
func (t *resourceType) encode(block attributes, state plan.State) (*tfprotov6.DynamicValue, error) {
	block = block.with("object", state.Object)
	block["name"], block["namespace"], block["uid"], block["status"] = state.Summary.Name, state.Summary.Namespace, state.Summary.UID, state.Summary.Status
	return encodeBlock(t.schema, t.valueType, block)
}

func (t *resourceType) absent() (*tfprotov6.DynamicValue, error) {
	encoded, err := tfprotov6.NewDynamicValue(t.valueType, tftypes.NewValue(t.valueType, nil))
	return &encoded, err
}

func (r resource) exists() bool { return len(r.block) > 0 }

func (r resource) keepsObject() bool { return r.block.text("on_destroy") == "keep" }

// place returns the resource's object as package kube takes it.
func (r resource) place() (apiVersion string, _ object.ID) {
	id := r.ID()
	return id.APIVersion, object.NewID(id.APIVersion, id.Kind, id.Namespace, id.Name, kinds.UnknownScope)
}

// find returns a resource's object, or nil if it is gone.
func (r *run) find(ctx context.Context, of resource) (*kube.Object, map[string]any, error) {
	apiVersion, id := of.place()
	return r.client.Find(ctx, apiVersion, id)
}

func (r resource) cannot(verb string) string {
	if id := r.ID(); id.Kind != "" && id.Name != "" {
		return fmt.Sprintf("Cannot %s %s %q", verb, id.Kind, id.Name)
	}
	return "Cannot " + verb + " the manifest"
}

// choices holds the values of the arguments that take one of a few words.
var choices = map[string][]string{
	"if_exists":      {"fail", "adopt"},
	"on_immutable":   {"auto", "replace", "fail"},
	"on_destroy":     {"delete", "keep"},
	"delete_cascade": {"background", "foreground", "orphan"},
}

// checkArguments reports the mistakes that need no schema to be seen.
func checkArguments(block attributes, r *report) {
	for _, name := range [...]string{"if_exists", "on_immutable", "on_destroy", "delete_cascade"} {
		if block.isSet(name) && block.known(name) && !slices.Contains(choices[name], block.text(name)) {
			r.fail(onArgument(name, `is %q, but must be one of "%s"`, block.text(name), strings.Join(choices[name], `", "`)))
		}
	}
	for _, operation := range [...]string{"create", "update", "delete", "read"} {
		if _, err := timeoutOf(block, operation); err != nil {
			r.fail(err)
		}
	}
	wait := waitOf(block)
	if _, err := wait.Pending(nil); err != nil {
		r.fail(argumentError{"wait", "wait.fields: " + err.Error()})
	}
	if _, untyped := wait.Conditions[""]; untyped && block.known("wait") {
		r.fail(argumentError{"wait", "wait.condition needs a type"})
	}
}

func timeoutOf(block attributes, operation string) (time.Duration, error) {
	text := cmp.Or(block.block("timeouts").text(operation), "10m")
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 {
		return 0, argumentError{"timeouts", fmt.Sprintf("timeouts.%s is %q, but must be a duration like 90s or 15m", operation, text)}
	}
	return timeout, nil
}

func waitOf(block attributes) plan.Wait {
	block = block.block("wait")
	wait := plan.Wait{Fields: block.textMap("fields"), Rollout: block.flag("rollout"), Conditions: map[string]string{}}
	for _, condition := range block.blocks("condition") {
		wait.Conditions[condition.text("type")] = cmp.Or(condition.text("status"), "True")
	}
	return wait
}
