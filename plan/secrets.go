package plan

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// The object attribute is in the state, and an output or a plan's JSON may show it, so known secrets stay out of it.

const hidden = "(hidden)"

// shortestSecret is the length below which a value turns up inside other texts by chance.
const shortestSecret = 6

// shown drops what the object attribute never holds, whatever its values are.
func shown(object *tree.Value) *tree.Value {
	secret := isSecret(object)
	if secret {
		object = object.Without("data", "stringData")
	}
	return stored.EditMetadata(object, func(metadata *tree.Value) *tree.Value {
		if annotations := metadata.Get("annotations"); secret && annotations != nil {
			metadata = metadata.With("annotations", annotations.Without(stored.LastApplied).MapFields(func(annotation tree.Field) *tree.Value {
				if text := annotation.Value.Text(); source.Conceal(newText(text)).IsSensitive() {
					return newText(hidden) // a key may not vanish between two plans
				}
				return annotation.Value
			}))
		}
		return metadata.Without("managedFields")
	})
}

// secrets holds the texts that must not be shown, in each spelling.
type secrets []string

func (s *secrets) add(v *tree.Value) {
	for _, item := range v.Items() {
		s.add(item)
	}
	for _, field := range v.Fields() {
		s.add(field.Value)
	}
	if v.Kind() != tree.Number && v.Text() == "" {
		return
	}
	texts := []string{v.Literal()}
	if decoded, err := base64.StdEncoding.DecodeString(v.Text()); err == nil && len(decoded) > 0 {
		texts = append(texts, string(decoded))
	}
	for _, text := range texts {
		quoted := strconv.Quote(text)
		*s = append(*s, text, quoted[1:len(quoted)-1], base64.RawStdEncoding.EncodeToString([]byte(text)))
	}
}

// addFrom adds the values of a Secret, and the sensitive fields of any object.
func (s *secrets) addFrom(object *tree.Value, v view) {
	if isSecret(object) {
		s.add(object.Get("data"))
	}
	for _, pattern := range v.sensitive {
		for _, value := range pattern.Find(object) {
			s.add(value)
		}
	}
}

func (s secrets) areIn(text string) bool {
	return slices.ContainsFunc(s, func(secret string) bool {
		return text == secret || len(secret) >= shortestSecret && strings.Contains(text, secret)
	})
}

// visible returns a live object without what is secret in it, and without the copies of
// that which others made. The request's own values stay, unless they are secret themselves.
func (v view) visible(live, request *tree.Value, writeOnly mask, root *kinds.Node) *tree.Value {
	if !isSecret(live) && len(v.sensitive) == 0 && len(writeOnly) == 0 {
		return shown(live)
	}
	var secret secrets
	secret.addFrom(live, v)
	secret.addFrom(request, v)
	live = writeOnly.over(live, request, root, secret.add)
	open := map[string]bool{}
	if request != nil {
		v.withoutSensitive(shown(request)).Rewrite(func(part *tree.Value) *tree.Value {
			open[part.Text()] = true
			return part
		})
	}
	withoutCopies := func(v *tree.Value) *tree.Value {
		return v.Rewrite(func(part *tree.Value) *tree.Value {
			if text := part.Text(); len(text) >= shortestSecret && !open[text] && secret.areIn(text) {
				return tree.NewNull(tree.Pos{})
			}
			return part
		})
	}
	return shown(live.MapFields(func(field tree.Field) *tree.Value {
		switch {
		case field.Key == "metadata":
			return secret.withoutForeignCopies(field.Value, request.Get("metadata"))
		case field.Key == "apiVersion" || field.Key == "kind" || isSecret(live):
			return field.Value
		}
		return withoutCopies(field.Value)
	}))
}

// withoutForeignCopies keeps only those of others' labels and annotations that are a short
// word with no secret in it. Tools keep copies of a manifest there, some of them compressed.
func (s secrets) withoutForeignCopies(metadata, ours *tree.Value) *tree.Value {
	const longestWord = 63
	return metadata.MapFields(func(field tree.Field) *tree.Value {
		if field.Key != "labels" && field.Key != "annotations" {
			return field.Value
		}
		kept := field.Value.MapFields(func(entry tree.Field) *tree.Value {
			text := entry.Value.Text()
			if ours.Dig(field.Key, entry.Key) == nil && (len(text) > longestWord || strings.ContainsAny(text, "{\"= \n") || s.areIn(text)) {
				return nil
			}
			return entry.Value
		})
		if kept.Len() == 0 {
			return nil
		}
		return kept
	})
}
