package source

import (
	"slices"
	"strconv"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A key can be secret too: one of a sensitive map, or a Secret's value that a
// slip has made into a key, as in {password:hunter2}. The functions here take a
// resource as it was written and its schema, which may be nil.

// Schema tells which keys of a resource are names of fields, and so no secret. A *kinds.Node is one.
type Schema interface {
	// Declares reports whether the object at a path has a field, and whether the schema describes that object at all.
	Declares(path diag.Path, name string) (isDeclared, isDescribed bool)
}

// HiddenKey stands for a secret key.
const HiddenKey = "(hidden)"

// shortestSecret is the length below which a key is too like a word of a message to be replaced in it.
const shortestSecret = 6

func isSecretKey(object *tree.Value, node Schema, path diag.Path, key string) bool {
	var isDeclared, isDescribed bool
	if node != nil {
		isDeclared, isDescribed = node.Declares(path, key)
	}
	switch {
	case isDeclared || !isDescribed && slices.Contains([]string{"apiVersion", "kind", "metadata", "data", "stringData"}, key):
		return false
	case object.HasSensitiveKeys():
		return object.Get(key) != nil
	}
	value := object.Get(key)
	return value.IsSensitive() && value.Len() == 0 && (value.IsNull() || strings.ContainsFunc(key, isOddInKey))
}

func isOddInKey(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("-._/", r)
}

// Redact takes the secret keys of a resource out of the paths and the wording of
// its diagnostics, in place. Their positions stay.
func Redact(resource *tree.Value, node Schema, found diag.List) diag.List {
	if len(found) == 0 {
		return found
	}
	if resource = Conceal(resource); !resource.IsSensitive() {
		return found
	}
	var pairs []string
	censor(resource, node, nil, func(key string) {
		pairs = append(pairs, tree.Quote(key), HiddenKey, strconv.Quote(key), HiddenKey)
		if len(key) >= shortestSecret {
			pairs = append(pairs, key, HiddenKey)
		}
	})
	if pairs == nil {
		return found
	}
	wording := strings.NewReplacer(pairs...)
	for i := range found {
		d := &found[i]
		d.Path, d.Message, d.Help = RedactPath(resource, node, d.Path), wording.Replace(d.Message), wording.Replace(d.Help)
	}
	return found
}

// RedactPath returns a path into a concealed resource without its secret keys.
func RedactPath(concealed *tree.Value, node Schema, path diag.Path) diag.Path {
	redacted, value := slices.Clone(path), concealed
	for i, step := range path {
		if key, isKey := step.Key(); isKey {
			if isSecretKey(value, node, path[:i], key) {
				redacted[i] = diag.Key(HiddenKey)
			}
			value = value.Get(key)
		} else if index, _ := step.Index(); index < len(value.Items()) {
			value = value.Items()[index]
		} else {
			break
		}
	}
	return redacted
}

// Censor returns a resource for printing: concealed, and with its secret keys
// numbered in place of their names. It is no longer fit to be judged or sent.
func Censor(resource *tree.Value, node Schema) *tree.Value {
	return censor(Conceal(resource), node, nil, func(string) {})
}

func censor(value *tree.Value, node Schema, path diag.Path, onSecretKey func(string)) *tree.Value {
	switch {
	case !value.IsSensitive():
		return value
	case value.Kind() == tree.List:
		return value.MapItems(func(i int, item *tree.Value) *tree.Value {
			return censor(item, node, append(path, diag.Index(i)), onSecretKey)
		})
	case value.Kind() != tree.Object:
		return value
	}
	fields, hidden := slices.Clone(value.Fields()), 0
	for i, field := range fields {
		fields[i].Value = censor(field.Value, node, append(path, diag.Key(field.Key)), onSecretKey)
		if isSecretKey(value, node, path, field.Key) {
			onSecretKey(field.Key)
			if fields[i].Key, hidden = HiddenKey, hidden+1; hidden > 1 {
				fields[i].Key += " " + strconv.Itoa(hidden)
			}
		}
	}
	return value.WithFields(fields)
}
