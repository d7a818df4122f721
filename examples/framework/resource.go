package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/morphcheck/morphcheck/morph"
)

// manifestResource is example_manifest: one Kubernetes object, written by server-side apply.
type manifestResource struct{ *cluster }

var (
	_ resource.ResourceWithConfigure   = &manifestResource{}
	_ resource.ResourceWithModifyPlan  = &manifestResource{}
	_ resource.ResourceWithImportState = &manifestResource{}
)

func (*manifestResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_manifest"
}

func (*manifestResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"manifest":        schema.DynamicAttribute{Required: true, Description: "The object, as you would write it."},
		"computed_fields": schema.ListAttribute{Optional: true, ElementType: types.StringType, Description: "Paths that others may change."},
		// Marks of sensitivity do not reach a provider, and the object may be a Secret.
		"object": schema.DynamicAttribute{Computed: true, Sensitive: true, Description: "The object, as the server has it."},
	}
}

func (r *manifestResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.cluster, _ = req.ProviderData.(*cluster)
}

func (r *manifestResource) ModifyPlan(_ context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	config, prior := attributesOf(req.Config.Raw), attributesOf(req.State.Raw)
	id := config.identity()
	if id.apiVersion == "" || id.kind == "" || !config["computed_fields"].IsFullyKnown() {
		resp.Diagnostics.AddError("Cannot plan", "The manifest's apiVersion and kind, and computed_fields, must be known.")
		return
	}
	s, err := r.registry.Lookup(id.apiVersion, id.kind)
	if failed(&resp.Diagnostics, "Cannot plan", err) {
		return
	}
	if !req.State.Raw.IsNull() && !sameObject(id, prior.identity()) {
		resp.RequiresReplace, prior = path.Paths{path.Root("manifest")}, nil
	}
	object, found := morph.Planned(config["manifest"], s, config.options(prior)...)
	if !report(&resp.Diagnostics, found) {
		resp.Plan.Raw = withObject(req.Plan.Raw, object)
	}
}

func sameObject(a, b identity) bool {
	a.namespace, b.namespace = cmp.Or(a.namespace, metav1.NamespaceDefault), cmp.Or(b.namespace, metav1.NamespaceDefault)
	return a == b
}

func (r *manifestResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	at, err := r.endpointOf(attributesOf(req.Plan.Raw).identity())
	if err == nil {
		_, err = at.get(ctx)
		err = cmp.Or(err, errors.New("the object exists already; import it"))
	}
	if !apierrors.IsNotFound(err) {
		failed(&resp.Diagnostics, "Cannot create the object", err)
	} else if state, written := r.write(ctx, req.Plan.Raw, nil, resp.Private, &resp.Diagnostics); written {
		resp.State.Raw = state
	}
}

func (r *manifestResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	if attributesOf(req.Plan.Raw)["object"].IsFullyKnown() { // as when only computed_fields changed
		resp.State.Raw = req.Plan.Raw
	} else if state, written := r.write(ctx, req.Plan.Raw, attributesOf(req.State.Raw), resp.Private, &resp.Diagnostics); written {
		resp.State.Raw = state
	}
}

func (r *manifestResource) write(ctx context.Context, plan tftypes.Value, prior attributes, private privateState, diagnostics *diag.Diagnostics) (tftypes.Value, bool) {
	planned := attributesOf(plan)
	at, err := r.endpointOf(planned.identity())
	if failed(diagnostics, "Cannot write the object", err) {
		return plan, false
	}
	// The request is made from the manifest, never from the object, which has the server's defaults.
	body, found := morph.Payload(planned["manifest"], at.schema, planned.options(prior)...)
	if report(diagnostics, found) {
		return plan, false
	}
	imported := prior != nil && prior["manifest"].IsNull() // so others still own the fields
	response, err := at.apply(ctx, body, imported)
	if failed(diagnostics, "Cannot write the object", err) {
		return plan, false
	}
	diagnostics.Append(storeUID(ctx, private, string(response.GetUID()))...)
	return withObject(plan, morph.Applied(planned["object"], response.Object, at.schema)), true
}

func (r *manifestResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := attributesOf(req.State.Raw)
	at, err := r.endpointOf(state.identity())
	if failed(&resp.Diagnostics, "Cannot read the object", err) {
		return
	}
	switch live, err := at.get(ctx); {
	case apierrors.IsNotFound(err), err == nil && !isOurs(storedUID(ctx, req.Private), string(live.GetUID())):
		resp.State.RemoveResource(ctx)
	case !failed(&resp.Diagnostics, "Cannot read the object", err):
		resp.State.Raw = withObject(req.State.Raw, morph.Refreshed(state["object"], live.Object, at.schema))
		resp.Diagnostics.Append(storeUID(ctx, resp.Private, string(live.GetUID()))...)
	}
}

func (r *manifestResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	at, err := r.endpointOf(attributesOf(req.State.Raw).identity())
	if err == nil {
		err = at.Delete(ctx, at.name, metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(storedUID(ctx, req.Private))})
	}
	if !apierrors.IsNotFound(err) {
		failed(&resp.Diagnostics, "Cannot delete the object", err)
	}
}

// ImportState stores only the names, and leaves the rest to Read.
func (*manifestResource) ImportState(_ context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	parts := strings.Split(req.ID, ",")
	if len(parts) != 4 {
		resp.Diagnostics.AddError("Invalid ID", "Write it like apps/v1,Deployment,NAMESPACE,NAME. The namespace may be empty.")
		return
	}
	names := map[string]any{"apiVersion": parts[0], "kind": parts[1], "metadata": map[string]any{"namespace": parts[2], "name": parts[3]}}
	state, found := morph.ToType(map[string]any{"object": names}, resp.State.Raw.Type())
	if !report(&resp.Diagnostics, found) {
		resp.State.Raw = state
	}
}

// privateState holds the object's uid. Someone else's object that has taken its
// name is then neither read as ours nor deleted.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

func storeUID(ctx context.Context, private privateState, uid string) diag.Diagnostics {
	text, _ := json.Marshal(uid) // a string always encodes
	return private.SetKey(ctx, "uid", text)
}

// storedUID returns "" for an object that is being imported.
func storedUID(ctx context.Context, private privateState) (uid string) {
	text, _ := private.GetKey(ctx, "uid")
	_ = json.Unmarshal(text, &uid)
	return uid
}

func isOurs(stored, live string) bool { return stored == "" || stored == live }
