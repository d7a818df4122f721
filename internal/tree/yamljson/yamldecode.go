package yamljson

import (
	"errors"
	"io"
	"strings"

	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// YAMLDecode reads one document as Terraform's yamldecode does. The value is nil
// if the text has no document, or if the diagnostics hold an error.
func YAMLDecode(text string) (*tree.Value, diag.List) {
	var state parseState
	walker := yamlWalker{parseState: &state, start: tree.Pos{Line: 1, Column: 1}, dialect: dialect{
		scalar: terraformScalar,
		key:    func(_ *yaml.Node, value *tree.Value) string { return value.Literal() },
		merges: func(key *yaml.Node) bool { return key.Style&yaml.TaggedStyle == 0 || key.Tag == "!!merge" },
	}}
	if len(text) > largeDocument && !walker.isWithinLimit(text) {
		return state.result(nil)
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var first, second yaml.Node
	switch err := decoder.Decode(&first); {
	case errors.Is(err, io.EOF):
		return nil, nil
	case err != nil:
		return state.result(walker.syntaxError(err, text))
	}
	walker.checkTabs(text)
	value := walker.value(first.Content[0], tree.Pos{})
	switch err := decoder.Decode(&second); {
	case err == nil:
		state.fail(walker.pos(second.Line, second.Column), "yamldecode reads one document, and a second starts here",
			"split the text first, as provider::kubernetes::manifest_decode_multi does")
	case !errors.Is(err, io.EOF):
		walker.syntaxError(err, text)
	}
	return state.result(value)
}

// terraformScalar differs from kubectl on numbers, dates and tags, and leaves
// those to Terraform's own library.
func terraformScalar(node *yaml.Node, pos tree.Pos) (*tree.Value, error) {
	source := node.Value
	switch {
	case node.Style&yaml.TaggedStyle != 0:
		tagged, err := yaml.Marshal(&yaml.Node{Kind: yaml.ScalarNode, Style: node.Style, Tag: node.Tag, Value: node.Value})
		if err != nil {
			return nil, errors.New("yamldecode cannot read this value with its tag")
		}
		source = string(tagged)
	case node.Style != 0:
		return tree.NewString(cty.NormalizeString(source), pos), nil
	case source == "" || !strings.ContainsAny(source[:1], "+-.0123456789"):
		return plainScalar(cty.NormalizeString(source), pos)
	case strings.ContainsAny(source, "\n,[]{}") || !strings.ContainsAny(source, "0123456789nN") || strings.HasPrefix(source, "--") || strings.HasPrefix(source, ".."):
		return tree.NewString(cty.NormalizeString(source), pos), nil // no number, and it may read otherwise on its own
	}
	switch scalar, err := ctyyaml.Standard.Unmarshal([]byte(source), cty.DynamicPseudoType); {
	case err != nil:
		return nil, errors.New("yamldecode refuses this value or its tag")
	case scalar.IsNull():
		return tree.NewNull(pos), nil
	case scalar.Type() == cty.Bool:
		return tree.NewBool(scalar.True(), pos), nil
	case scalar.Type() == cty.String:
		return tree.NewString(scalar.AsString(), pos), nil
	case scalar.Type() == cty.Number:
		if number := tree.NewBigFloat(scalar.AsBigFloat(), pos); number != nil {
			return number, nil
		}
	}
	return tree.NewUnknown(pos), nil // a number that Terraform holds and JSON cannot
}
