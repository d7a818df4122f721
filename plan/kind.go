package plan

import (
	"errors"
	"fmt"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/schema"
)

// kind is what is known of a manifest's kind. Kind is nil if there is no schema.
type kind struct {
	*kinds.Kind
	schema *schema.Schema
	// stable is set if the schema cannot change between plan and apply.
	stable bool
}

func (k kind) root() *kinds.Node {
	if k.Kind == nil {
		return nil
	}
	return k.Root
}

func (k kind) scope() kinds.Scope {
	if k.Kind == nil {
		return kinds.UnknownScope
	}
	return k.Scope
}

// request returns what is sent for a manifest, with unknowns for its mistakes. A
// Secret's stringData goes as data, or we would own no key of data, and could never remove one.
func (k kind) request(sender client.Client, written *tree.Value) (*tree.Value, diag.List) {
	if written == nil {
		return nil, nil
	}
	found := sender.Collector(written)
	return stored.WithStringDataEncoded(sender.Request(found, written, k.Kind)), found.Diagnostics()
}

// kindOf returns a kind with no schema where it can only be resolved at apply.
func (p Planner) kindOf(written *tree.Value) (kind, diag.List) {
	apiVersion, name, err := kinds.Identify(written)
	if errors.Is(err, kinds.ErrKindUnknown) {
		return kind{}, nil
	}
	if err != nil {
		return kind{}, diag.List{failure(err)}
	}
	found, missing, err := p.lookup(apiVersion, name)
	if found.Kind != nil {
		return found, nil
	}
	problem := failure(missing)
	if errors.Is(missing, schema.ErrNoSchema) {
		problem.Severity = diag.Warning
		problem.Help = "the manifest is not checked until apply; to check it now, give the provider its CRD"
		if err != nil {
			problem.Help += " (" + err.Error() + ")"
		}
	}
	return found, diag.List{problem}
}

// lookup returns the kind, or why Schemas lacks it and why the cluster could not be asked.
func (p Planner) lookup(apiVersion, name string) (found kind, missing, unreachable error) {
	var s *schema.Schema
	if p.Schemas == nil {
		missing = fmt.Errorf("%s in %s: %w", tree.Quote(name), tree.Quote(apiVersion), schema.ErrNoSchema)
	} else if s, missing = p.Schemas.Lookup(apiVersion, name); missing == nil {
		return kind{Kind: (*kinds.Handle)(s).Kind(), schema: s, stable: true}, nil, nil
	}
	if p.Cluster != nil {
		s, unreachable = p.Cluster(apiVersion, name)
	}
	return kind{Kind: (*kinds.Handle)(s).Kind(), schema: s}, missing, unreachable
}

// rulesOf returns the schema by which the cluster's own release judges a kind.
func (p Planner) rulesOf(k kind) *schema.Schema {
	var release *schema.Registry
	if p.ClusterRelease != nil {
		release = p.ClusterRelease()
	}
	if release == nil {
		return k.schema
	}
	anyBuiltin, err := release.Lookup("v1", "ConfigMap")
	if err != nil || (*kinds.Handle)(anyBuiltin).Kind().Minor == k.Minor {
		return k.schema
	}
	if s, err := release.Lookup(k.APIVersion, k.Kind.Kind); err == nil && k.Builtin {
		return s
	}
	inRelease := *k.Kind
	inRelease.Minor = (*kinds.Handle)(anyBuiltin).Kind().Minor
	return (*schema.Schema)(kinds.NewHandle(&inRelease, ""))
}

func isSecret(object *tree.Value) bool {
	return object.Get("apiVersion").Text() == "v1" && object.Get("kind").Text() == "Secret"
}
