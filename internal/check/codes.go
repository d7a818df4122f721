package check

import "github.com/morphcheck/morphcheck/diag"

// CodeInfo describes a diagnostic code in a line.
type CodeInfo struct {
	Code        diag.Code
	Description string
}

// Codes returns every diagnostic code.
func Codes() []CodeInfo {
	return []CodeInfo{
		{diag.CodeSyntax, "The file is not valid YAML or JSON, or is past a limit."},
		{diag.CodeDuplicateKey, "A key is repeated, and a value is lost."},
		{diag.CodeUnknownField, "The schema has no such field."},
		{diag.CodeType, "The value has the wrong type."},
		{diag.CodeRequired, "A required field is missing."},
		{diag.CodeValue, "The API server refuses the value."},
		{diag.CodeCEL, "A CEL rule of the CRD fails."},
		{diag.CodeRemovedAPI, "The API has been removed from Kubernetes."},
		{diag.CodeDeprecatedAPI, "The API is deprecated."},
		{diag.CodeMissingSchema, "There is no usable schema for the kind."},
		{diag.CodeTerraform, "The Terraform code cannot be evaluated, or the provider refuses it."},
		{diag.CodeImmutable, "The field cannot be changed; the object must be replaced."},
		{diag.CodeServerWarning, "The API server accepts the value, with a warning."},
		{diag.CodePodSecurity, "The pod breaks the Pod Security level of its namespace."},
		{diag.CodePolicy, "A ValidatingAdmissionPolicy refuses the object, or warns of it."},
		{diag.CodeKustomize, "The kustomization cannot be built."},
		{diag.CodeHelm, "The chart cannot be rendered."},
		{diag.CodeDuplicate, "The same object is written twice."},
	}
}
