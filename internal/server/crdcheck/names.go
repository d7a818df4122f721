package crdcheck

import (
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiservercel "k8s.io/apiserver/pkg/cel"
)

// boundedNamesSince is the release whose estimates of cost know that a resource's name is short.
const boundedNamesSince = 37

const maxName = 253

// boundNames puts that bound into the CEL type of a schema, for each resource in it.
func boundNames(schema *apiextensions.JSONSchemaProps, declared *apiservercel.DeclType, isRoot bool) {
	if schema == nil || declared == nil {
		return
	}
	if (isRoot || schema.XEmbeddedResource) && !declaresIdentity(schema) {
		metadata, types := schema.Properties["metadata"], fieldType(declared, "metadata")
		boundLength(metadata.Properties["name"].MaxLength, fieldType(types, "name"), maxName)
		boundLength(metadata.Properties["generateName"].MaxLength, fieldType(types, "generateName"), maxName-1)
	}
	for name, property := range schema.Properties {
		boundNames(&property, fieldType(declared, name), false)
	}
	if schema.Items != nil {
		boundNames(schema.Items.Schema, declared.ElemType, false)
	}
	if schema.AdditionalProperties != nil {
		boundNames(schema.AdditionalProperties.Schema, declared.ElemType, false)
	}
}

// declaresIdentity reports a schema that has all the fields that the server would add. It is taken as written.
func declaresIdentity(schema *apiextensions.JSONSchemaProps) bool {
	fields, metadata := schema.Properties, schema.Properties["metadata"].Properties
	return fields["apiVersion"].Type != "" && fields["kind"].Type != "" && metadata["name"].Type != "" && metadata["generateName"].Type != ""
}

func boundLength(maxLength *int64, text *apiservercel.DeclType, limit int64) {
	const maxBytesOfRune = 4
	if maxLength != nil {
		limit = max(0, min(limit, *maxLength))
	}
	if text != nil {
		text.MaxElements = limit * maxBytesOfRune
	}
}

// fieldType is nil for a field that CEL cannot see.
func fieldType(object *apiservercel.DeclType, name string) *apiservercel.DeclType {
	escaped, _ := apiservercel.Escape(name)
	if object == nil || object.Fields[escaped] == nil {
		return nil
	}
	return object.Fields[escaped].Type
}
