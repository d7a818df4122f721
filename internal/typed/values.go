package typed

import (
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// plain converts an attribute that is no block, and returns nil if it is not sent.
// A value of the wrong type stays as it is, for the server's check of types.
func (c *converter) plain(a Attribute, v *tree.Value) *tree.Value {
	node, name := a.property.Node, a.property.Name
	if a.IsCollection {
		if v = c.collection(a, v); isZero(v) {
			return nil
		}
		return v
	}
	switch {
	case v.Kind() == tree.String && v.Text() == "":
		return nil
	case v.Len() > 0:
		return v
	case isFileMode(a):
		return c.fileMode(v)
	case node.Format == "byte":
		return tree.NewString(base64.StdEncoding.EncodeToString([]byte(v.Literal())), v.Pos()).Replacing(v)
	}
	v = scalar(node, v)
	if !isZero(v) && (node.Shape != kinds.Quantity || v.Text() != "0") {
		return v
	}
	if has(zeroIsRefused, a.in, name) {
		c.refuse(v, "is 0, but the provider takes only a number above that", "remove it, or make it null")
	}
	// A Go type has no other way to say that it is not set, and one that needs a value is told that it is wrong.
	isOmitted := !a.property.Pointer && node.Shape != kinds.Quantity && !slices.Contains(a.in.node.Required, name)
	if isOmitted || has(zeroIsUnset, a.in, name) {
		return nil
	}
	return v
}

func (c *converter) collection(a Attribute, v *tree.Value) *tree.Value {
	node := a.property.Node
	if node.Shape == kinds.Object {
		if v.Kind() == tree.List && v.Len() == 1 && v.Items()[0].Kind() == tree.Object { // providers before 2.0 had a block for limits
			v = v.Items()[0]
		}
		return v.MapFields(func(f tree.Field) *tree.Value {
			if f.Value.IsNull() {
				return nil
			}
			return scalar(node.Values, f.Value)
		})
	}
	v = v.MapItems(func(_ int, item *tree.Value) *tree.Value {
		if item.IsNull() && node.Items.Shape == kinds.String {
			return tree.NewString("", item.Pos())
		}
		return scalar(node.Items, item)
	})
	if suffix, isSet := setSuffix(c.kind, a); isSet && v.Kind() == tree.List {
		return inSetOrder(v, suffix)
	}
	return v
}

// scalar converts as Terraform does to the provider's type, and the provider to the API's.
func scalar(node *kinds.Node, v *tree.Value) *tree.Value {
	if kind := v.Kind(); kind != tree.String && kind != tree.Number && kind != tree.Bool {
		return v
	}
	text := v.Literal()
	switch node.Shape {
	case kinds.Bool:
		if text == "true" || text == "false" {
			return tree.NewBool(text == "true", v.Pos()).Replacing(v)
		}
		return v
	case kinds.Integer, kinds.IntOrString:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return tree.NewInt(n, v.Pos()).Replacing(v)
		}
		if node.Shape == kinds.Integer {
			return v
		}
	}
	if v.Kind() == tree.String {
		return v
	}
	return tree.NewString(text, v.Pos()).Replacing(v)
}

func isFileMode(a Attribute) bool {
	return a.property.Node.Shape == kinds.Integer && (a.property.Name == "mode" || a.property.Name == "defaultMode")
}

// fileMode reads octal text. Terraform has read an unquoted 0644 as the number 644.
func (c *converter) fileMode(v *tree.Value) *tree.Value {
	mode, err := strconv.ParseUint(v.Literal(), 8, 9)
	if err != nil || !strings.HasPrefix(v.Literal(), "0") {
		c.refuse(v, fmt.Sprintf(`is %s, but must be octal text from "0000" to "0777"`, v.Show()), `write it in quotes, with a leading zero: "0644"`)
		return tree.NewUnknown(v.Pos())
	}
	return tree.NewInt(int64(mode), v.Pos()).Replacing(v)
}

func (c *converter) refuse(v *tree.Value, message, help string) {
	c.Refused = append(c.Refused, diag.Diagnostic{Severity: diag.Error, Code: diag.CodeValue, Path: tree.ReportedPath(c.path),
		Position: v.Pos().Position(), Message: message, Help: help})
}

// inSetOrder drops repeated items, and sorts the rest as the provider's SDK does: by the digits of
// a checksum. In a pod template another order would be a change, and would restart the pods.
func inSetOrder(list *tree.Value, suffix string) *tree.Value {
	type hashed struct {
		code string
		item *tree.Value
	}
	var (
		known   []hashed
		unknown []*tree.Value
	)
	for _, item := range list.Items() {
		if item.IsUnknown() || item.Len() > 0 {
			unknown = append(unknown, item)
		} else {
			known = append(known, hashed{strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(item.Literal()+suffix))), 10), item})
		}
	}
	slices.SortStableFunc(known, func(a, b hashed) int { return strings.Compare(a.code, b.code) })
	items := make([]*tree.Value, 0, list.Len())
	for _, entry := range slices.CompactFunc(known, func(a, b hashed) bool { return a.code == b.code }) {
		items = append(items, entry.item)
	}
	return tree.NewList(append(items, unknown...), list.Pos())
}
