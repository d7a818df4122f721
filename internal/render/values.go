package render

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// StandIn is the text for a value that is not known offline, such as an encrypted variable. Unlike an
// unknown value it can stand inside a string, so it passes through patches, templates and nested YAML.
const StandIn = "morphcheckunknown"

// HasStandIn reports whether a text is not wholly known.
func HasStandIn(text string) bool { return strings.Contains(text, StandIn) }

// Readable returns a text with each StandIn as people see it.
func Readable(text string) string { return strings.ReplaceAll(text, StandIn, "(unknown)") }

// WithoutStandIns makes each string with a StandIn unknown, just before a value is judged.
func WithoutStandIns(value *tree.Value) *tree.Value { return WithUnknowns(value, HasStandIn) }

// WithUnknowns makes some strings unknown. An object that has one as a key is open in place of it.
func WithUnknowns(value *tree.Value, isUnknown func(text string) bool) *tree.Value {
	return value.Rewrite(func(part *tree.Value) *tree.Value {
		if isUnknown(part.Text()) {
			return tree.NewUnknown(tree.Pos{}).Replacing(part)
		}
		known := part.MapFields(func(field tree.Field) *tree.Value {
			if isUnknown(field.Key) {
				return nil
			}
			return field.Value
		})
		if known != part {
			return known.AsOpen()
		}
		return part
	})
}

// IsEncrypted reports whether SOPS has encrypted a document.
func IsEncrypted(document *tree.Value) bool { return document.Get("sops").Kind() == tree.Object }

// Decrypted returns a SOPS document as far as it is known offline: its keys, with a StandIn for each value.
func Decrypted(document *tree.Value) *tree.Value {
	if !IsEncrypted(document) {
		return document
	}
	return document.Without("sops").Rewrite(func(part *tree.Value) *tree.Value {
		if IsCiphertext(part.Text()) {
			return tree.NewString(StandIn, part.Pos())
		}
		return part
	})
}

// IsCiphertext reports whether a text is a value that SOPS has encrypted.
func IsCiphertext(text string) bool { return strings.HasPrefix(text, "ENC[") }

// Moved returns a value that was read from made-up text, with each position mapped to a real one.
func Moved(value *tree.Value, place func(tree.Pos) tree.Pos) *tree.Value {
	return value.Rewrite(func(inner *tree.Value) *tree.Value {
		if inner.Kind() == tree.Object {
			fields := slices.Clone(inner.Fields())
			for i := range fields {
				fields[i].Pos = place(fields[i].Pos)
			}
			inner = inner.WithFields(fields)
		}
		return inner.At(place(inner.Pos()))
	})
}

// Fingerprint is equal for values that are alike in their positions and secrets too, and so
// for which one rendering can serve.
func Fingerprint(values ...*tree.Value) [sha256.Size]byte {
	var text []byte
	for _, value := range values {
		if text = append(text, 0); value == nil {
			continue
		}
		text = value.AppendIdentity(text)
		value.Rewrite(func(part *tree.Value) *tree.Value {
			pos := part.Pos().Position()
			text = fmt.Append(text, pos.File, pos.Line, pos.Column, part.IsSensitive(), part.IsOpen())
			return part
		})
	}
	return sha256.Sum256(text)
}
