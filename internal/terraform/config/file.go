package config

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/terraform/syntax"
)

var (
	oneLabel, twoLabels = []string{"name"}, []string{"type", "name"}

	topLevel = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "terraform"}, {Type: "import"}, {Type: "moved"}, {Type: "removed"}, {Type: "locals"},
		{Type: "variable", LabelNames: oneLabel}, {Type: "output", LabelNames: oneLabel}, {Type: "module", LabelNames: oneLabel},
		{Type: "provider", LabelNames: oneLabel}, {Type: "resource", LabelNames: twoLabels}, {Type: "data", LabelNames: twoLabels},
	}}
)

// A fileReader reads the blocks of one file, and notes in its module what is no block.
type fileReader struct {
	parser *syntax.Parser
	file   *syntax.File
	module *Module
}

func (r fileReader) blocks() []*Block {
	if r.file.Body == nil {
		return nil
	}
	content, _, problems := r.file.Body.PartialContent(topLevel)
	if r.parser.Fail(r.file, problems) {
		return nil
	}
	hasEffects := strings.Contains(r.file.Text, "file") || strings.Contains(r.file.Text, "sensitive")
	var blocks []*Block
	for _, parsed := range content.Blocks {
		switch parsed.Type {
		case "terraform":
			r.noteProviderTypes(parsed)
		case "import":
			r.noteImport(parsed)
		case "moved":
			r.noteMoved(parsed)
		case "removed":
			r.noteRemoved(parsed)
		case "locals":
			blocks = append(blocks, r.locals(parsed, hasEffects)...)
		default:
			blocks = append(blocks, r.block(parsed, hasEffects))
		}
	}
	return blocks
}

// attributesOf returns a body's attributes in order of their names, and passes over its blocks.
func attributesOf(body hcl.Body) []*hcl.Attribute {
	attributes, _ := body.JustAttributes()
	return slices.SortedFunc(maps.Values(attributes), func(a, b *hcl.Attribute) int { return strings.Compare(a.Name, b.Name) })
}

// nestedAttributes returns the attributes of the blocks of one type in a body.
func nestedAttributes(body hcl.Body, blockType string) []*hcl.Attribute {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: blockType}}})
	var all []*hcl.Attribute
	for _, nested := range content.Blocks {
		all = append(all, attributesOf(nested.Body)...)
	}
	return all
}

func (r fileReader) noteProviderTypes(settings *hcl.Block) {
	for _, provider := range nestedAttributes(settings.Body, "required_providers") {
		pairs, _ := hcl.ExprMap(provider.Expr) // or it is only a version
		for _, pair := range pairs {
			if key, _ := pair.Key.Value(nil); key.RawEquals(cty.StringVal("source")) {
				r.module.providerTypes[provider.Name] = path.Base(constantText(r.parser.Native(r.file, pair.Value, false)))
			}
		}
	}
}

func (r fileReader) noteImport(parsed *hcl.Block) {
	for _, attribute := range attributesOf(parsed.Body) {
		if attribute.Name == "to" {
			address, _ := SplitAddress(r.parser.Native(r.file, attribute.Expr, false))
			r.module.Imported[address] = true
		}
	}
}

// SplitAddress returns the names in a reference, such as "kubernetes.east", and
// its last key, which may be nil. JSON writes a reference as a string.
func SplitAddress(expr hclsyntax.Expression) (address string, key hclsyntax.Expression) {
	var steps hcl.Traversal
	switch expr := expr.(type) {
	case *hclsyntax.ObjectConsKeyExpr:
		return SplitAddress(expr.Wrapped)
	case *hclsyntax.IndexExpr:
		address, _ = SplitAddress(expr.Collection)
		return address, expr.Key
	case *hclsyntax.RelativeTraversalExpr:
		address, key = SplitAddress(expr.Source)
		steps = expr.Traversal
	case *hclsyntax.ScopeTraversalExpr:
		address, steps = expr.Traversal.RootName(), expr.Traversal[1:]
	default:
		return WithoutKeys(constantText(expr)), nil
	}
	for _, step := range steps {
		if index, isIndex := step.(hcl.TraverseIndex); isIndex {
			key = &hclsyntax.LiteralValueExpr{Val: index.Key, SrcRange: index.SrcRange}
		} else {
			address += "." + StepName(step)
		}
	}
	return address, key
}

// WithoutKeys returns an address as Terraform prints it, without the keys of its instances.
func WithoutKeys(address string) string {
	var kept []byte
	inKey, inString := false, false
	for i := 0; i < len(address); i++ {
		switch c := address[i]; {
		case inString && c == '\\':
			i++
		case inKey && c == '"':
			inString = !inString
		case inString:
		case c == '[' || c == ']':
			inKey = c == '['
		case !inKey:
			kept = append(kept, c)
		}
	}
	return string(kept)
}

func (r fileReader) locals(parsed *hcl.Block, hasEffects bool) []*Block {
	var blocks []*Block
	for _, attribute := range attributesOf(parsed.Body) {
		expr := r.parser.Native(r.file, attribute.Expr, true)
		b := &Block{Name: "local." + attribute.Name, Kind: Local, File: r.file.Absolute, Pos: r.parser.Pos(attribute.NameRange),
			Attributes: map[string]hclsyntax.Expression{"value": expr}}
		if hasEffects {
			b.noteEffects(expr)
		}
		blocks = append(blocks, b)
	}
	return blocks
}

func (r fileReader) block(parsed *hcl.Block, hasEffects bool) *Block {
	b := &Block{Name: blockName(parsed), Kind: Kind(parsed.Type), Labels: parsed.Labels, File: r.file.Absolute,
		Pos: r.parser.Pos(parsed.DefRange), Attributes: map[string]hclsyntax.Expression{}}
	if b.Kind == Resource && HasBody(b.Labels[0]) {
		b.Body = r.resourceBody(parsed)
	}
	keepsAll := !b.IsOpaque()
	for _, attribute := range attributesOf(parsed.Body) {
		expr := r.parser.Native(r.file, attribute.Expr, b.Kind != Variable)
		if keepsAll || slices.Contains(repetitions[:], attribute.Name) {
			b.Attributes[attribute.Name] = expr
		}
		if hasEffects {
			b.noteEffects(expr)
		}
		if (b.Kind == Resource || b.Kind == Data) && b.takesSecret(attribute.Name) {
			b.Secrets = append(b.Secrets, expr)
		}
		if b.Kind == Variable && attribute.Name == "type" {
			b.typeExpr = attribute.Expr
		}
	}
	for _, attribute := range nestedAttributes(parsed.Body, "lifecycle") {
		if key := Lifecycle + attribute.Name; attribute.Name == "replace_triggered_by" {
			b.ReplaceTriggers = attribute.Expr
		} else if key == Enabled || b.ReachesCluster() {
			b.Attributes[key] = r.parser.Native(r.file, attribute.Expr, true)
		}
	}
	if native, isNative := parsed.Body.(*hclsyntax.Body); isNative && hasEffects {
		b.noteNestedEffects(native)
	}
	if b.Kind == Provider {
		r.module.Providers[strings.TrimSuffix(b.Labels[0]+"."+constantText(b.Attributes["alias"]), ".")] = true
	}
	return b
}

func blockName(b *hcl.Block) string {
	switch labels := strings.Join(b.Labels, "."); Kind(b.Type) {
	case Resource:
		return labels
	case Variable:
		return "var." + labels
	default:
		return b.Type + "." + labels
	}
}

func (b *Block) declareType() {
	b.Type = cty.DynamicPseudoType
	if b.typeExpr != nil {
		if ty, defaults, problems := typeexpr.TypeConstraintWithDefaults(b.typeExpr); !problems.HasErrors() {
			b.Type, b.Defaults = ty, defaults
		}
	}
}
