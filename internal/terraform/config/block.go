package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Kind is the word that starts a block.
type Kind string

// The kinds. Each local is a block of its own.
const (
	Local    Kind = "local"
	Variable Kind = "variable"
	Output   Kind = "output"
	Call     Kind = "module"
	Provider Kind = "provider"
	Resource Kind = "resource"
	Data     Kind = "data"
)

const (
	// Lifecycle starts the key of a lifecycle argument among a block's attributes.
	Lifecycle = "lifecycle."
	// Enabled is the key of OpenTofu's argument that switches a block off.
	Enabled = Lifecycle + "enabled"
)

// A Block is one top-level block, or one local.
type Block struct {
	// Name is what refers to it, such as "var.size".
	Name   string
	Kind   Kind
	Labels []string
	// File is absolute.
	File string
	Pos  tree.Pos
	// Attributes lack those that only a provider has a use for. A local has "value".
	Attributes map[string]hclsyntax.Expression
	// Body is set for a resource of which all that is written may reach a cluster.
	Body *Body
	// ReplaceTriggers is lifecycle's replace_triggered_by, which names resources and has no value.
	ReplaceTriggers hcl.Expression
	// Effects are the expressions in it, at any depth, that read a file or call sensitive.
	Effects []hclsyntax.Expression
	// Secrets are the expressions that a provider takes for secret.
	Secrets []hclsyntax.Expression
	// Type and Defaults are those of a variable.
	Type     cty.Type
	Defaults *typeexpr.Defaults
	// Repeated is set if the module defines the name twice, which Terraform refuses.
	Repeated bool

	typeExpr hcl.Expression
}

// ClientOf returns the client behind a type of resource that holds a manifest.
func ClientOf(resourceType string) (client.Client, bool) {
	for _, sender := range [...]*client.Client{&client.KubernetesManifest, &client.KubectlManifest, &client.MorphManifest, &client.MorphPatch} {
		if sender.Name == resourceType {
			return *sender, true
		}
	}
	return client.Client{}, false
}

// HoldsManifest reports whether the block is a resource that sends a manifest.
func (b *Block) HoldsManifest() bool {
	if b.Kind != Resource {
		return false
	}
	_, holds := ClientOf(b.Labels[0])
	return holds
}

// ReachesCluster reports whether the block is a resource that makes or changes objects.
func (b *Block) ReachesCluster() bool { return b.Body != nil || b.HoldsManifest() }

// IsLocalData reports whether the block gives text that needs nothing but its arguments and local files.
func (b *Block) IsLocalData() bool {
	if b.Kind != Data && b.Kind != Resource {
		return false
	}
	switch b.Labels[0] {
	case "kubectl_file_documents", "kubectl_path_documents", "kubectl_filename_list", "template_file":
		return b.Kind == Data
	}
	return b.Labels[0] == "local_file" || b.Labels[0] == "local_sensitive_file"
}

// IsOpaque reports whether only a provider can tell the block's attributes.
func (b *Block) IsOpaque() bool {
	return (b.Kind == Resource || b.Kind == Data) && !b.IsLocalData() && !b.ReachesCluster()
}

// Repetition returns which of for_each, count and Enabled decides the block's instances, or "".
func (b *Block) Repetition() string {
	if b.Kind == Resource || b.Kind == Data || b.Kind == Call {
		for _, name := range repetitions {
			if b.Attributes[name] != nil {
				return name
			}
		}
	}
	return ""
}

var repetitions = [...]string{"for_each", "count", Enabled}

// Is reports whether an argument is written as true, or as false.
func (b *Block) Is(flag string, truth bool) bool {
	v := constant(b.Attributes[flag])
	return v.RawEquals(cty.BoolVal(truth)) || truth && v.RawEquals(cty.StringVal("true"))
}

// IsSensitive reports whether a variable's or an output's value must not be shown.
func (b *Block) IsSensitive() bool {
	return (b.Kind == Variable || b.Kind == Output) && (b.Is("sensitive", true) || b.Is("ephemeral", true))
}

// LocalSource returns the folder that a module block calls, if it is a local one.
func (b *Block) LocalSource() (string, bool) {
	path := strings.ReplaceAll(constantText(b.Attributes["source"]), `\`, "/")
	return path, b.Kind == Call && (path == "." || path == ".." || strings.HasPrefix(path, "./") || strings.HasPrefix(path, "../"))
}

// takesSecret reports whether a provider keeps an argument of the block secret.
func (b *Block) takesSecret(argument string) bool {
	return strings.HasPrefix(argument, "sensitive_") && argument != "sensitive_fields" || strings.HasSuffix(argument, "_wo") ||
		argument == "set_sensitive" || argument == "repository_password" ||
		b.Kind == Resource && strings.HasPrefix(b.Labels[0], "kubernetes_secret") && slices.Contains([]string{"data", "binary_data"}, argument) ||
		b.Kind == Resource && b.Labels[0] == "local_sensitive_file" && strings.HasPrefix(argument, "content")
}

func (b *Block) countNodes() (nodes int) {
	for _, expr := range slices.AppendSeq(slices.Concat(b.Effects, b.Secrets, b.Body.expressions()), maps.Values(b.Attributes)) {
		_ = hclsyntax.VisitAll(expr, func(hclsyntax.Node) hcl.Diagnostics {
			nodes++
			return nil
		})
	}
	return nodes
}

// constant returns null unless an expression is a literal.
func constant(expr hclsyntax.Expression) cty.Value {
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return expr.Val
	case *hclsyntax.TemplateExpr:
		if expr.IsStringLiteral() {
			return constant(expr.Parts[0])
		}
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

func constantText(expr hclsyntax.Expression) string {
	if v := constant(expr); v.Type() == cty.String && v.IsKnown() && !v.IsNull() {
		return v.AsString()
	}
	return ""
}
