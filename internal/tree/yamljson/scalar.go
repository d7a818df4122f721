package yamljson

import (
	"encoding/base64"
	"errors"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// kubectl reads YAML 1.1, which Node.Tag does not follow: bare yes, on and n
// are booleans, even as keys, and dates are strings.
var kubectl = dialect{
	scalar: kubectlScalar,
	key:    kubectlKey,
	merges: func(key *yaml.Node) bool {
		return key.Style == 0 || key.Style&yaml.TaggedStyle != 0 && key.Tag == "!!merge"
	},
}

func kubectlScalar(node *yaml.Node, pos tree.Pos) (*tree.Value, error) {
	switch {
	case node.Style == 0:
		return plainScalar(node.Value, pos)
	case node.Style&yaml.TaggedStyle == 0:
		return tree.NewString(node.Value, pos), nil
	}
	var want tree.Kind
	switch node.Tag {
	case "!!binary":
		decoded, err := base64.StdEncoding.DecodeString(node.Value)
		if err != nil {
			return nil, errors.New("the !!binary value is not base64")
		}
		return tree.NewString(strings.ToValidUTF8(string(decoded), "\uFFFD"), pos), nil
	case "!!null":
		want = tree.Null
	case "!!bool":
		want = tree.Bool
	case "!!int", "!!float":
		want = tree.Number
	default:
		return tree.NewString(node.Value, pos), nil
	}
	value, err := plainScalar(node.Value, pos)
	if _, whole := value.Int(); err == nil && (value.Kind() != want || node.Tag == "!!int" && !whole) {
		return nil, errors.New("the value does not fit its tag " + node.Tag)
	}
	return value, err
}

// isSurelyText is a quick test that most keys and values pass.
func isSurelyText(text string) bool {
	return text != "" && text[0] >= 'A' && text[0] <= 'z' &&
		(len(text) > len("false") || !strings.ContainsRune("yYnNtTfFoO", rune(text[0])))
}

func plainScalar(text string, pos tree.Pos) (*tree.Value, error) {
	if isSurelyText(text) {
		return tree.NewString(text, pos), nil
	}
	switch text {
	case "", "~", "null", "Null", "NULL":
		return tree.NewNull(pos), nil
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
		return tree.NewBool(true, pos), nil
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
		return tree.NewBool(false, pos), nil
	case ".nan", ".NaN", ".NAN", ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF":
		return nil, errors.New("JSON has no infinity and no NaN, so this value cannot be sent")
	}
	if number := plainNumber(text, pos); number != nil {
		return number, nil
	}
	return tree.NewString(text, pos), nil
}

func plainNumber(text string, pos tree.Pos) *tree.Value {
	switch first := text[0]; {
	case first == '.':
		if _, err := strconv.ParseFloat(text, 64); err != nil { // here "_" must stand between digits
			return nil
		}
	case first != '+' && first != '-' && (first < '0' || first > '9'):
		return nil
	}
	if strings.Count(text, ".") > 1 || strings.ContainsAny(text, ":/ %") || !strings.ContainsAny(text[len(text)-1:], "0123456789abcdefABCDEF._") {
		return nil // an address, a version or a quantity, at less cost than a failed parse
	}
	digits := strings.ReplaceAll(text, "_", "")
	if n, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return tree.NewInt(n, pos)
	}
	if n, err := strconv.ParseUint(digits, 0, 64); err == nil {
		digits = strconv.FormatUint(n, 10)
	}
	return tree.ParseNumber(digits, pos)
}

// kubectlKey spells a key that is no string. A float goes through float32.
func kubectlKey(node *yaml.Node, value *tree.Value) string {
	if value.Kind() == tree.Number && node.Kind == yaml.ScalarNode {
		if _, err := strconv.ParseInt(strings.ReplaceAll(node.Value, "_", ""), 0, 64); err != nil {
			return strconv.FormatFloat(value.Float(), 'g', -1, 32)
		}
	}
	return value.Literal()
}
