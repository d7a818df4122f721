package check

import "github.com/morphcheck/morphcheck/diag"

// CodeInfo describes a diagnostic code in a line.
type CodeInfo struct {
	Code        diag.Code
	Description string
	// Fix says what usually has to be done.
	Fix string
}

// Codes returns every diagnostic code.
func Codes() []CodeInfo {
	return []CodeInfo{
		{diag.CodeSyntax, "The file is not valid YAML or JSON, or is past a limit.",
			"Correct the text at the position. Quote a value that holds a colon, and indent with spaces."},
		{diag.CodeDuplicateKey, "A key is repeated, and a value is lost.",
			"Keep one of the two keys, or put \"---\" between two resources."},
		{diag.CodeUnknownField, "The schema has no such field.",
			"Rename, move or remove the field. morphcheck explain lists the fields of a kind."},
		{diag.CodeType, "The value has the wrong type.",
			"Write the value as the type that the message names. Quote a string that looks like a number or a boolean."},
		{diag.CodeRequired, "A required field is missing.",
			"Add the field."},
		{diag.CodeValue, "The API server refuses the value.",
			"Change the value as the message says."},
		{diag.CodeCEL, "A CEL rule of the CRD fails.",
			"Change the object so that the rule holds. morphcheck explain shows a field's rules."},
		{diag.CodeRemovedAPI, "The API has been removed from Kubernetes.",
			"Move to the API version that the message names."},
		{diag.CodeDeprecatedAPI, "The API is deprecated.",
			"Move to the API version that the message names, before this one is removed."},
		{diag.CodeMissingSchema, "There is no usable schema for the kind.",
			"Correct apiVersion and kind, or get the schema with morphcheck pull or --crd."},
		{diag.CodeTerraform, "The Terraform code cannot be evaluated, or the provider refuses it.",
			"Change the code as the message says."},
		{diag.CodeImmutable, "The field cannot be changed; the object must be replaced.",
			"Restore the old value, or replace the object. Deleting a CRD or a claim loses data: follow the finding's help."},
		{diag.CodeServerWarning, "The API server accepts the value, with a warning.",
			"Change the value as the message says."},
		{diag.CodePodSecurity, "The pod breaks the Pod Security level of its namespace.",
			"Change the pod's settings, or the level on its Namespace."},
		{diag.CodePolicy, "An admission policy refuses the object, warns of it, or cannot be evaluated.",
			"Change the object as the policy's message says."},
		{diag.CodeKustomize, "The kustomization cannot be built.",
			"Correct the entry or the file at the position, until kustomize build succeeds."},
		{diag.CodeHelm, "The chart cannot be rendered.",
			"Correct the template or the values, until helm template succeeds."},
		{diag.CodeDuplicate, "The same object is written twice.",
			"Rename or remove one of the two."},
		{diag.CodeFlux, "Flux refuses the object or its path, or never applies it.",
			"Correct the path, the source, the dependency or the variable that the message names."},
		{diag.CodeArgoCD, "Argo CD refuses the Application, or one of its objects.",
			"Correct the path, the file, the generator or the namespace that the message names."},
		{diag.CodeUnusedValue, "The chart neither declares nor reads this key of its values.",
			"Rename or move the key as the message says, or remove it."},
		{diag.CodeReference, "A name leads to no object, key or port of the cluster.",
			"Correct the name, or add what it names."},
		{diag.CodeDataLoss, "The change makes a deployer delete a claim, a volume, a Namespace or a CRD.",
			"Keep the object, or protect it as the finding's help says before you make this change."},
		{diag.CodeCRDChange, "A served version of a CRD no longer accepts all that it did.",
			"Keep the old schema in this version, and make the change in a new one."},
		{diag.CodeCannotWork, "The server stores the object, but it is never served or gets no pods.",
			"Change the value as the message says."},
	}
}
