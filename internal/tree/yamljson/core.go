package yamljson

import (
	"math/big"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// coreSchema is YAML 1.2 as OpenAPI asks for it: only true and false are booleans,
// 010 is ten, and every key is the text that was written. It keeps "<<", which
// YAML 1.2 dropped but OpenAPI's tools still read.
var coreSchema = dialect{
	scalar:      coreScalar,
	key:         func(_ *yaml.Node, value *tree.Value) string { return value.Literal() },
	merges:      kubectl.merges,
	keysAreText: true,
}

// AsYAML12 returns the document to be parsed as YAML 1.2, and not as kubectl would.
func (d Document) AsYAML12() Document {
	d.isYAML12 = true
	return d
}

func coreScalar(node *yaml.Node, pos tree.Pos) (*tree.Value, error) {
	if node.Style != 0 || isSurelyText(node.Value) {
		return kubectlScalar(node, pos)
	}
	switch text := node.Value; text {
	case "", "~", "null", "Null", "NULL", "true", "True", "TRUE", "false", "False", "FALSE":
		return plainScalar(text, pos)
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF":
		return tree.NewNull(pos), nil // JSON has no infinity, and as a bound it is no bound
	default:
		if (strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0o")) && !strings.Contains(text, "_") {
			if whole, parses := new(big.Int).SetString(text, 0); parses {
				text = whole.String()
			}
		}
		if number := tree.ParseNumber(text, pos); number != nil {
			return number, nil
		}
	}
	return tree.NewString(node.Value, pos), nil
}
