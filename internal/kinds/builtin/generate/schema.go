package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/constant"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

type schema struct {
	Ref                  string             `json:"$ref,omitempty"`
	Type                 string             `json:"type,omitempty"`
	Format               string             `json:"format,omitempty"`
	Properties           map[string]*schema `json:"properties,omitempty"`
	AdditionalProperties *schema            `json:"additionalProperties,omitempty"`
	Items                *schema            `json:"items,omitempty"`
	Required             []string           `json:"required,omitempty"`
	Enum                 []string           `json:"enum,omitempty"`
	Default              any                `json:"default,omitempty"`
	ListType             string             `json:"x-kubernetes-list-type,omitempty"`
	ListMapKeys          []string           `json:"x-kubernetes-list-map-keys,omitempty"`
	MapType              string             `json:"x-kubernetes-map-type,omitempty"`
	FreeForm             bool               `json:"x-kubernetes-preserve-unknown-fields,omitempty"`
	IntOrString          bool               `json:"x-kubernetes-int-or-string,omitempty"`
	Pointer              bool               `json:"x-pointer,omitempty"`

	// description is stored apart, since only an editor asks for it.
	description string
}

// definer turns Go types into schemas, and gathers the definitions they reach.
type definer struct {
	source      *source
	definitions map[string]*schema
}

func definitionName(t *types.TypeName) string {
	// The CRD types kept their names when they moved to a module of their own.
	folder := strings.Replace(t.Pkg().Path(), "/apiextensions-api/", "/apiextensions-apiserver/", 1)
	return "io.k8s." + strings.ReplaceAll(strings.TrimPrefix(folder, "k8s.io/"), "/", ".") + "." + t.Name()
}

// define adds the definition of a struct type and returns its name.
func (d *definer) define(t *types.Named) (string, error) {
	name := definitionName(t.Obj())
	if _, ok := d.definitions[name]; ok {
		return name, nil
	}
	if custom := customEncoding(name); custom != nil {
		d.definitions[name] = custom
		return name, nil
	}
	for method := range t.Methods() {
		if method.Name() == "UnmarshalJSON" {
			return "", fmt.Errorf("%s reads its own JSON: add it to customEncoding", name)
		}
	}
	object := &schema{Type: "object", Properties: map[string]*schema{}, MapType: mapType(d.source.markers[t.Obj().Pos()])}
	object.description = descriptionIn(d.source.comments[t.Obj().Pos()])
	d.definitions[name] = object // Before its fields, which may lead back to it.
	return name, d.addFields(object, t)
}

func (d *definer) addFields(object *schema, t types.Type) error {
	fields, ok := t.Underlying().(*types.Struct)
	if !ok {
		return fmt.Errorf("%s is not a struct", t)
	}
	for i := range fields.NumFields() {
		field := fields.Field(i)
		name, options, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ",")
		var err error
		switch {
		case name == "" && field.Embedded():
			err = d.addFields(object, field.Type())
		case name != "-" && field.Exported():
			err = d.addProperty(object, cmp.Or(name, field.Name()), field, strings.Contains(options, "omitempty"))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", field.Name(), err)
		}
	}
	return nil
}

func (d *definer) addProperty(object *schema, name string, field *types.Var, omitEmpty bool) error {
	property, err := d.schemaOf(field.Type())
	if err != nil {
		return err
	}
	marks := d.source.markers[field.Pos()]
	_, property.Pointer = field.Type().(*types.Pointer)
	property.description = descriptionIn(d.source.comments[field.Pos()])
	property.ListType = marks.first("listType")
	property.ListMapKeys = marks["listMapKey"]
	property.MapType = mapType(marks)
	if marks.has("default") {
		value, err := defaultValue(marks.first("default"), field.Pkg())
		if err != nil {
			return err
		}
		if property.Pointer || !reflect.ValueOf(value).IsZero() {
			property.Default = value
		}
	}
	if marks.has("required") || !marks.has("optional") && !omitEmpty {
		object.Required = append(object.Required, name)
	}
	object.Properties[name] = property
	return nil
}

func (d *definer) schemaOf(t types.Type) (*schema, error) {
	switch t := types.Unalias(t).(type) {
	case *types.Pointer:
		return d.schemaOf(t.Elem())
	case *types.Named:
		if _, ok := t.Underlying().(*types.Struct); ok {
			name, err := d.define(t)
			return &schema{Ref: name}, err
		}
		s, err := d.schemaOf(t.Underlying())
		if err == nil && s.Type == "string" && d.source.markers[t.Obj().Pos()].has("enum") {
			s.Enum = constantsOf(t)
		}
		return s, err
	case *types.Slice:
		if types.Identical(t.Elem(), types.Typ[types.Byte]) {
			return &schema{Type: "string", Format: "byte"}, nil
		}
		items, err := d.schemaOf(t.Elem())
		return &schema{Type: "array", Items: items}, err
	case *types.Map:
		values, err := d.schemaOf(t.Elem())
		return &schema{Type: "object", AdditionalProperties: values}, err
	case *types.Basic:
		switch t.Name() {
		case "string":
			return &schema{Type: "string"}, nil
		case "bool":
			return &schema{Type: "boolean"}, nil
		case "int32", "int64":
			return &schema{Type: "integer", Format: t.Name()}, nil
		case "float64":
			return &schema{Type: "number", Format: "double"}, nil
		}
	}
	return nil, fmt.Errorf("no schema for %s", t)
}

func mapType(marks markers) string {
	return cmp.Or(marks.first("mapType"), marks.first("structType"))
}

func constantsOf(t *types.Named) []string {
	var values []string
	scope := t.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && types.Identical(c.Type(), t) {
			values = append(values, constant.StringVal(c.Val()))
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// defaultValue reads a +default marker: JSON, or ref(NameOfAConstant).
func defaultValue(text string, pkg *types.Package) (any, error) {
	if name, ok := strings.CutPrefix(text, "ref("); ok {
		return stringConstant(pkg, strings.TrimSuffix(name, ")"))
	}
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return nil, fmt.Errorf("default %s: %w", text, err)
	}
	return value, nil
}

func stringConstant(pkg *types.Package, name string) (string, error) {
	c, ok := pkg.Scope().Lookup(name).(*types.Const)
	if !ok || c.Val().Kind() != constant.String {
		return "", fmt.Errorf("%s has no string constant %s", pkg.Path(), name)
	}
	return constant.StringVal(c.Val()), nil
}
