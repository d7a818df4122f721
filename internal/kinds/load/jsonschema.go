package load

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// buildJSONSchema reads a file as the CRD's schema that it was made from.
func (c *Catalog) buildJSONSchema(file File, names kinds.Names, version string) (*kinds.Kind, error) {
	schema, err := readSchemaFile(file)
	if err != nil {
		return nil, err
	}
	if schema.Kind() != tree.Object {
		return nil, fmt.Errorf("%s: the file holds %s, and no schema", file.Name, schema.Describe())
	}
	schema, hasRef := asCRDSchema(schema)
	builder := &kinds.Builder{ObjectMeta: c.release.objectMeta}
	if hasRef || schema.Get("$schema") != nil { // written as a JSON schema, not converted
		builder.Resolve = newResolver(c.release, file, schema, nil).resolve
	}
	if !hasRef && !declaresContent(schema) {
		// Made from a CRD of before v1, which kept every field unless it said otherwise.
		schema = schema.With("x-kubernetes-preserve-unknown-fields", tree.NewBool(true, schema.Pos()))
	}
	root, err := builder.Resource(schema, nil)
	if err != nil {
		return nil, err
	}
	kind := &kinds.Kind{Names: names, APIVersion: kinds.JoinAPIVersion(names.Group, version), Root: root,
		Minor: c.release.data.Minor(), StatusSubresource: root.Property("status") != nil}
	stated := statedKinds(schema, root)
	switch i := slices.IndexFunc(stated, func(name string) bool { return strings.ToLower(name) == names.Kind }); {
	case i >= 0:
		kind.Kind = stated[i]
	case len(stated) > 0:
		return nil, fmt.Errorf("%s: the file holds the schema of %s", file.Name, tree.Quote(stated[0]))
	default:
		kind.Kind, kind.SpellingIsGuessed = describedKind(root, names.Kind), true
	}
	return kind, nil
}

func declaresContent(schema *tree.Value) bool {
	return schema.Get("properties").Without("apiVersion", "kind", "metadata").Len() > 0 || schema.Get("additionalProperties").Kind() == tree.Object
}

// asCRDSchema undoes the conversion of a CRD's schema. That writes int-or-string
// as a oneOf, and adds "additionalProperties: false" beside each key "properties":
// to a free-form object too, and as a stray entry where the key is a field's name.
func asCRDSchema(schema *tree.Value) (_ *tree.Value, hasRef bool) {
	schema = schema.Rewrite(func(part *tree.Value) *tree.Value {
		hasRef = hasRef || part.Get("$ref").Kind() == tree.String
		if isIntOrString(part.Get("oneOf").Items()) {
			part = part.Without("oneOf").With("x-kubernetes-int-or-string", tree.NewBool(true, part.Pos()))
		}
		if closed := part.Get("additionalProperties"); closed.Kind() == tree.Bool && !closed.IsTrue() {
			part = part.Without("additionalProperties")
		}
		return part
	})
	return schema, hasRef
}

func isIntOrString(branches []*tree.Value) bool {
	isOnly := func(name string) func(*tree.Value) bool {
		return func(branch *tree.Value) bool { return branch.Len() == 1 && branch.Get("type").Text() == name }
	}
	return len(branches) == 2 && slices.ContainsFunc(branches, isOnly("string")) && slices.ContainsFunc(branches, isOnly("integer"))
}

// statedKinds returns the kinds that a schema says it is for: as pull-crds records one, or in the enum of the field kind.
func statedKinds(schema *tree.Value, root *kinds.Node) []string {
	var names []string
	for _, entry := range kindsIn(schema) {
		names = append(names, idOf(entry).kind)
	}
	if names == nil {
		names = tree.NewList(root.Field("kind").Enum, tree.Pos{}).Strings()
	}
	return names
}

// describedKind returns a kind's name with the capitals that the first word of its description gives it.
func describedKind(root *kinds.Node, lowerCase string) string {
	word, _, _ := strings.Cut(root.Description, " ")
	if !strings.ContainsFunc(word, unicode.IsLower) {
		return lowerCase // a heading, or an acronym that the kind may spell otherwise
	}
	if strings.ToLower(word) == lowerCase && len(word) == len(lowerCase) {
		return word
	}
	return lowerCase
}
