package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
)

const reasonSkipFlag = "matches --skip"

// decide gives the verdict on a resource.
func (r *Run) decide(resource *render.Resource, judge render.Judge) render.Verdict {
	switch {
	case resource.Decide != nil:
		verdict := resource.Decide(judge)
		if verdict.Schema == nil && r.filters.skips(verdict.APIVersion, verdict.Kind) {
			verdict.Skip, verdict.Reason, verdict.Diagnostics = render.OnRequest, reasonSkipFlag, nil
		}
		return verdict
	case resource.Value == nil:
		return render.Verdict{Reason: "it cannot be parsed", Diagnostics: resource.Found}
	}
	return judge(render.Request{Value: resource.Value, Found: resource.Found})
}

// origin is where a request comes from.
type origin struct {
	file *render.File
	// root is the kustomization that built it, if any.
	root string
}

// judge answers a request.
func (r *Run) judge(from origin, request render.Request) render.Verdict {
	verdict := r.ask(from, request)
	for i := 0; r.files.SetLater != nil && request.Client == nil && i < len(verdict.Diagnostics); i++ {
		if found := &verdict.Diagnostics[i]; found.Code == diag.CodeRequired && found.Severity == diag.Error {
			if patch, isSet := r.files.SetLater(verdict.Value, found.Path); isSet {
				found.Severity, found.Message = diag.Warning, fmt.Sprintf("%s (unless the patch at %s:%d sets it)", found.Message, patch.File, patch.Line)
			}
		}
	}
	if len(request.Found) > 0 && (verdict.Schema != nil || len(verdict.Diagnostics) > 0) {
		verdict.Diagnostics = append(verdict.Diagnostics, source.Redact(request.Value, verdict.Schema.Node(), slices.Clone(request.Found))...)
	}
	return verdict
}

func (r *Run) ask(from origin, request render.Request) render.Verdict {
	value := r.filters.withUnknowns(request.Value)
	verdict := render.Verdict{APIVersion: shown(value, "apiVersion"), Kind: shown(value, "kind"), Value: value}
	if value != request.Value {
		verdict.Written = request.Value
	}
	if r.filters.skips(verdict.APIVersion, verdict.Kind) {
		verdict.Skip, verdict.Reason = render.OnRequest, reasonSkipFlag
		return verdict
	}
	var err error
	if verdict.Schema, err = r.schemaOf(value); err != nil {
		return r.withoutSchema(verdict, err)
	}
	if verdict.Old = request.Old; verdict.Old == nil && !request.Create {
		verdict.Old, verdict.AmbiguousBase = r.base.find(value, verdict.Schema.Kind(), from.file)
	}
	sent := server.Request{Object: verdict.Value, Old: verdict.Old, Kind: verdict.Schema.Kind(), Client: r.clientOf(request), Admission: r.admission}
	verdict.Stored, verdict.Diagnostics = r.diagnose(withRoot(context.Background(), from.root), sent)
	return verdict
}

// schemaOf falls back on the CRDs that the cluster holds.
func (r *Run) schemaOf(value *tree.Value) (*kinds.Handle, error) {
	handle, err := r.registry.For(value)
	if r.base != nil && errors.Is(err, kinds.ErrNoSchema) {
		if held, notHeld := r.base.registry.For(value); notHeld == nil {
			return held, nil
		}
	}
	return handle, err
}

func (r *Run) clientOf(request render.Request) client.Client {
	if request.Client != nil {
		return *request.Client
	}
	return r.kubectl
}

// kubectlFor returns the client that --apply names.
func kubectlFor(apply string) (client.Client, error) {
	switch apply {
	case "":
		return client.Kubectl, nil
	case "server":
		return client.KubectlServerSide, nil
	case "client":
		return client.KubectlClientSide, nil
	}
	return client.Kubectl, fmt.Errorf("--apply %q: choose server or client", apply)
}

func (r *Run) withoutSchema(verdict render.Verdict, err error) render.Verdict {
	var missing *kinds.LookupError
	switch undefined := kinds.LacksOnlySchema(err); {
	case undefined && r.options.AllowMissingSchemas:
		verdict.Skip, verdict.Reason = render.NoSchema, "no CRD defines its kind"
	case errors.As(err, &missing):
		if undefined && missing.Suggestion == "" {
			missing.Help = "get its schema with morphcheck pull-crds, pass its CRD with --crd, or skip such kinds with --allow-missing-schemas"
		}
		if undefined {
			verdict.Skip = render.NoSchema
		}
		verdict.Reason, verdict.Diagnostics = missing.Message, diag.List{missing.Diagnostic}
	default:
		verdict.Skip, verdict.Reason = render.Unknown, err.Error()
	}
	return verdict
}

// shown returns a name for output, where each finding repeats it.
func shown(value *tree.Value, keys ...string) string {
	const longestName = 1024
	if field := value.Dig(keys...); !field.IsSensitive() {
		return tree.Shorten(field.Text(), longestName)
	}
	return ""
}

func (r *Run) diagnose(ctx context.Context, request server.Request) (stored *tree.Value, _ diag.List) {
	switch {
	case r.options.DryRun:
		return r.server.DryRun(ctx, request)
	case !r.options.TypesOnly:
		return nil, r.server.Judge(ctx, request)
	}
	found := request.Client.Collector(request.Object)
	request.Client.Request(found, request.Object, request.Kind)
	return nil, source.Redact(request.Object, request.Kind.Root, found.Diagnostics())
}
