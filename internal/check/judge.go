package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cluster"
	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
)

const reasonSkipFlag = "matches --skip"

// origin is a resource with the member that it comes from.
type origin struct {
	member *cluster.Member
	*render.Resource
}

// judge answers a request. Where equally near definitions differ, it is refused only if each of them refuses it.
func (r *Run) judge(ctx context.Context, from origin, request render.Request) render.Verdict {
	value := r.side.prepare(from.member, request.Value)
	asked := render.Verdict{APIVersion: shown(value, "apiVersion"), Kind: shown(value, "kind"), Value: value}
	if value != request.Value && !from.member.IsBuilt {
		asked.Written = request.Value
	}
	if r.filters.skips(asked.APIVersion, asked.Kind) {
		asked.Skip, asked.Reason = render.OnRequest, reasonSkipFlag
		return asked
	}
	to, delivery := r.clusters[from.member.Cluster], deploy.Marked(value, from.Delivery)
	var best *render.Verdict
	for _, schema := range to.Schemas(from.member, value) {
		for _, admission := range to.Admissions(from.member) {
			sent := sending{r, to, from, request, delivery, admission}
			verdict := sent.to(ctx, asked, schema)
			if schema.IsOutdated {
				explainOutdated(verdict.Diagnostics)
			}
			if best == nil || isMilder(verdict.Diagnostics, best.Diagnostics) {
				best = &verdict
			}
			if len(best.Diagnostics) == 0 {
				return withFound(*best, request)
			}
		}
	}
	return withFound(*best, request)
}

// explainOutdated tells why a field of the new CRD may be refused.
func explainOutdated(found diag.List) {
	for i := range found {
		if found[i].Severity == diag.Error && found[i].Help == "" {
			found[i].Help = "the cluster keeps the CRD of the base, since its deployer only creates it; for a chart's crds/, set upgrade.crds: CreateReplace in the HelmRelease"
		}
	}
}

func isMilder(a, b diag.List) bool {
	if a.HasErrors() != b.HasErrors() {
		return b.HasErrors()
	}
	return len(a) < len(b)
}

// withFound adds what reading has found. A mere warning is not worth a word on what is skipped.
func withFound(verdict render.Verdict, request render.Request) render.Verdict {
	if len(request.Found) > 0 && (verdict.Schema != nil || len(verdict.Diagnostics) > 0 || request.Found.HasErrors()) {
		verdict.Diagnostics = append(verdict.Diagnostics, source.Redact(request.Value, verdict.Schema.Node(), slices.Clone(request.Found))...)
	}
	return verdict
}

// sending is one request on its way to one server.
type sending struct {
	run       *Run
	cluster   *cluster.Cluster
	from      origin
	request   render.Request
	delivery  render.Delivery
	admission server.Admission
}

func (s sending) to(ctx context.Context, verdict render.Verdict, schema cluster.Schema) render.Verdict {
	if schema.Err != nil {
		verdict.Value = s.delivery.Complete(verdict.Value, kinds.UnknownScope)
		return withoutSchema(verdict, schema.Err, s.run.options.AllowMissingSchemas || s.delivery.MayLackSchema || s.run.options.RenderOnly)
	}
	kind := schema.Handle.Kind()
	verdict.Schema, verdict.Registry, verdict.Value = schema.Handle, schema.Registry, s.delivery.Complete(verdict.Value, kind.Scope)
	if s.run.options.RenderOnly {
		return verdict
	}
	if verdict.Old = s.request.Old; verdict.Old == nil && !s.request.Create {
		var held *cluster.Held
		if held, verdict.AsNew = s.cluster.Base.Find(verdict.Value, kind.Scope, s.from.member, s.from.Root); held != nil {
			verdict.Old = held.Value
			if held.Install != "" && s.delivery.Install != "" && held.Install != s.delivery.Install {
				s.delivery.Recreate = render.Always
			}
		}
	}
	sent := server.Request{Object: verdict.Value, Old: verdict.Old, Kind: kind, Client: s.client(), Admission: s.admission}
	switch s.delivery.Recreate {
	case render.Always, render.CreateOnly:
		sent.Old, verdict.AsNew, verdict.IsReplaced = nil, "", verdict.Old != nil && s.delivery.Recreate == render.Always
	case render.IfRefused, render.Never:
	}
	s.ask(ctx, sent, &verdict)
	if sent.Old != nil && s.delivery.Recreate == render.IfRefused && verdict.Diagnostics.HasErrors() {
		sent.Old, verdict.IsReplaced = nil, true
		s.ask(ctx, sent, &verdict)
	}
	if namespace := verdict.Value.Dig("metadata", "namespace"); s.delivery.NeedsNamespace && kind.Scope == kinds.Namespaced && !namespace.IsUnknown() && namespace.Text() == "" {
		verdict.Diagnostics = append(verdict.Diagnostics, s.lacksNamespace(verdict.Value))
	}
	return verdict
}

func (s sending) client() client.Client {
	switch {
	case s.request.Client != nil:
		return *s.request.Client
	case s.delivery.Client != nil:
		return *s.delivery.Client
	}
	return s.run.kubectl
}

func (s sending) ask(ctx context.Context, request server.Request, verdict *render.Verdict) {
	if s.run.options.TypesOnly {
		found := request.Client.Collector(request.Object)
		request.Client.Request(found, request.Object, request.Kind)
		verdict.Diagnostics = source.Redact(request.Object, request.Kind.Root, found.Diagnostics())
		return
	}
	answer := s.cluster.Server.Answer(ctx, request)
	if verdict.Diagnostics = answer.Diagnostics; s.run.options.DryRun {
		verdict.Stored = answer.Stored()
	}
	if answer.AsNew == server.ReplacedByClient {
		verdict.IsReplaced = true
	} else if answer.AsNew != "" {
		verdict.AsNew = string(answer.AsNew)
	}
}

func (s sending) lacksNamespace(value *tree.Value) diag.Diagnostic {
	path := diag.Path{diag.Key("metadata"), diag.Key("namespace")}
	found := diag.Diagnostic{Severity: diag.Error, Code: diag.CodeFlux, Path: path, Position: value.Locate(path, false).Position(),
		Message: "the object has no namespace, and Flux gives it none", Help: "set it here, in the kustomization, or as the Kustomization's targetNamespace"}
	if s.delivery.By == render.ArgoCD {
		found.Code, found.Message, found.Help = diag.CodeArgoCD, "the object has no namespace, and neither has the Application's destination", "set one of the two"
	}
	return found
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

func withoutSchema(verdict render.Verdict, err error, mayLack bool) render.Verdict {
	var missing *kinds.LookupError
	switch undefined := kinds.LacksOnlySchema(err); {
	case undefined && mayLack:
		verdict.Skip, verdict.Reason = render.NoSchema, "no CRD defines its kind"
	case errors.As(err, &missing):
		if undefined && missing.Suggestion == "" {
			missing.Help = "get its schema with morphcheck pull, pass its CRD with --crd, or skip such kinds with --allow-missing-schemas"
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
		return tree.Shorten(render.Readable(field.Text()), longestName)
	}
	return ""
}
