package provider

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validation/path"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	fieldselector "k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/provider/kube"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
	"github.com/morphcheck/morphcheck/plan"
)

// dataSource is a row of the table of data sources, or of that of ephemeral resources.
type dataSource struct {
	schema *tfprotov6.Schema
	// read sets the computed attributes in the reading's block.
	read func(*reading, context.Context) error
}

// reading is one read of a data source.
type reading struct {
	*server
	block attributes
}

// withDataSource is guarded for a call on a data source, whose arguments it checks first.
func withDataSource(source *dataSource, config *tfprotov6.DynamicValue, diagnostics *[]*tfprotov6.Diagnostic, body func(attributes, *report) error) {
	guarded(diagnostics, "Cannot read the data source", func(r *report) error {
		if source == nil {
			return errUnsupported
		}
		value, err := config.Unmarshal(source.schema.ValueType())
		if err != nil {
			return err
		}
		block := attributesOf(value)
		checkArguments(block, r)
		checkQuery(block, r)
		if len(*diagnostics) > 0 {
			return nil
		}
		return body(block, r)
	})
}

func checkQuery(block attributes, r *report) {
	for _, name := range [...]string{"api_version", "kind", "name"} {
		if block.isSet(name) && block.known(name) && block.text(name) == "" {
			r.fail(onArgument(name, "is empty"))
		}
	}
	for _, name := range [...]string{"namespace", "name"} {
		if faults := path.IsValidPathSegmentName(block.text(name)); len(faults) > 0 {
			r.fail(onArgument(name, "%s", faults[0]))
		}
	}
	if _, err := labels.Parse(block.text("label_selector")); err != nil {
		r.fail(onArgument("label_selector", "is not a selector like app=web,tier!=cache: %v", err))
	}
	if _, err := fieldselector.ParseSelector(block.text("field_selector")); err != nil {
		r.fail(onArgument("field_selector", "is not a selector like status.phase=Running: %v", err))
	}
}

func (s *server) ValidateDataResourceConfig(_ context.Context, req *tfprotov6.ValidateDataResourceConfigRequest) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	resp := &tfprotov6.ValidateDataResourceConfigResponse{}
	withDataSource(s.dataSources[req.TypeName], req.Config, &resp.Diagnostics, func(attributes, *report) error { return nil })
	return resp, nil
}

func (s *server) ReadDataSource(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	resp := &tfprotov6.ReadDataSourceResponse{}
	resp.State, resp.Diagnostics = s.read(ctx, s.dataSources[req.TypeName], req.Config)
	return resp, nil
}

func (s *server) read(ctx context.Context, source *dataSource, config *tfprotov6.DynamicValue) (result *tfprotov6.DynamicValue, diagnostics []*tfprotov6.Diagnostic) {
	withDataSource(source, config, &diagnostics, func(block attributes, r *report) error {
		if r.failure = "Cannot list each " + block.text("kind"); block.isSet("name") {
			r.failure = fmt.Sprintf("Cannot read %s %q", block.text("kind"), block.text("name"))
		}
		read := &reading{s, block}
		err := withTimeout(ctx, block, "read", func(ctx context.Context) error { return source.read(read, ctx) })
		if errors.Is(err, kube.ErrNotServed) {
			return argumentError{"kind", err.Error()}
		} else if err != nil {
			return err
		}
		valueType, _ := source.schema.ValueType().(tftypes.Object)
		result, err = encodeBlock(source.schema, valueType, read.block)
		return err
	})
	return result, diagnostics
}

// object reads morph_object. With a wait block, it waits for the object to exist too.
func (r *reading) object(ctx context.Context) error {
	apiVersion := r.block.text("api_version")
	o, err := r.client.Object(ctx, apiVersion, object.NewID(apiVersion, r.block.text("kind"), r.block.text("namespace"), r.block.text("name"), kinds.UnknownScope))
	if err != nil {
		return err
	}
	latest, err := o.Get(ctx)
	if err != nil {
		return err
	}
	wait := waitOf(r.block)
	err = o.Follow(ctx, latest, func(live map[string]any) (string, error) {
		switch latest = live; {
		case live != nil:
			return wait.Pending(live)
		case len(r.block.blocks("wait")) > 0:
			return "the object does not exist", nil
		}
		return "", argumentError{"name", "the object does not exist; to wait for it, add a wait block"}
	})
	if err != nil {
		return err
	}
	state, err := r.planner(ctx, r.limits.publication).Read(plan.State{}, latest)
	plain, encoded := secretData(latest)
	r.block = r.block.with("object", state.Object).with("secret_data", plain).with("secret_data_base64", encoded)
	return err
}

// objects reads morph_objects.
func (r *reading) objects(ctx context.Context) error {
	resource, err := r.client.Resource(ctx, r.block.text("api_version"), r.block.text("kind"))
	if err != nil {
		return err
	}
	all, err := resource.List(ctx, r.block.text("namespace"), r.block.text("label_selector"), r.block.text("field_selector"))
	if apierrors.IsBadRequest(err) && r.block.isSet("field_selector") { // each kind takes only a few fields
		return onArgument("field_selector", "is refused by the cluster: %v", err)
	} else if err != nil {
		return err
	}
	objects, patience := make([]tftypes.Value, len(all)), r.limits.publication
	plain, encoded := map[string]tftypes.Value{}, map[string]tftypes.Value{}
	for i, live := range all {
		state, err := r.planner(ctx, patience).Read(plan.State{}, live)
		if err != nil {
			return err
		}
		objects[i], patience = state.Object, 0
		if text, binary := secretData(live); !text.IsNull() {
			key := kube.Metadata(live).GetNamespace() + "/" + kube.Metadata(live).GetName()
			plain[key], encoded[key] = text, binary
		}
	}
	bySecret := tftypes.Map{ElementType: textMap}
	r.block = r.block.with("objects", tfvalue.TupleOf(objects)).
		with("secret_data", tftypes.NewValue(bySecret, plain)).with("secret_data_base64", tftypes.NewValue(bySecret, encoded))
	return nil
}

// secretData returns those of a Secret's values that are text, and all of them in base64.
// Both are null for any other kind.
func secretData(live map[string]any) (plain, encoded tftypes.Value) {
	if live["apiVersion"] != "v1" || live["kind"] != "Secret" {
		return tftypes.NewValue(textMap, nil), tftypes.NewValue(textMap, nil)
	}
	data, _, _ := unstructured.NestedStringMap(live, "data")
	texts, all := map[string]tftypes.Value{}, map[string]tftypes.Value{}
	for key, value := range data {
		all[key] = tftypes.NewValue(tftypes.String, value)
		if decoded, err := base64.StdEncoding.DecodeString(value); err == nil && utf8.Valid(decoded) {
			texts[key] = tftypes.NewValue(tftypes.String, string(decoded))
		}
	}
	return tftypes.NewValue(textMap, texts), tftypes.NewValue(textMap, all)
}
