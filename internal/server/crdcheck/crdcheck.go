// Package crdcheck checks a CustomResourceDefinition with the API server's own
// validation, and puts what that finds at its place in the manifest.
//
// That code is of one release, so the CEL rules are compiled again where another
// release would judge them otherwise. What an update may not change is in package rules.
package crdcheck

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/rules"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// maxSchemaDepth bounds the nesting of a CRD. Upstream's checks are quadratic in
// it, and the deepest CRDs in use have about 40 levels.
const maxSchemaDepth = 500

// Upstream reports the missing name of a conversion webhook's Service at its namespace, and the reverse.
var swappedServiceFields = strings.NewReplacer("service.namespace", "service.name", "service.name", "service.namespace")

// Check reports what the server refuses in a conforming CRD, its plain metadata aside.
// The stored CRD is nil for a create, and the release is 1.minor.
func (m *Memo) Check(c *findings.Collector, crd, stored *tree.Value, minor int) {
	if crd.Depth() > maxSchemaDepth {
		c.Errorf(diag.CodeValue, "is nested deeper than the limit of %d levels for a CRD", maxSchemaDepth).Below(diag.Key("spec"))
		return
	}
	// An update that leaves the spec alone passes if a create does, and the check of its base needs that answer too.
	if stored == nil || !tree.Equal(crd.Get("spec"), stored.Get("spec")) || !m.accepts(findings.New(crd), crd, nil, minor) {
		m.accepts(c, crd, stored, minor)
	}
	if !c.HasErrors() {
		warn(c, crd, stored, minor)
	}
}

func (m *Memo) accepts(c *findings.Collector, crd, stored *tree.Value, minor int) bool {
	key := keyOf(crd, stored, minor)
	_, isAccepted := m.accepted.Load(key)
	if isAccepted = isAccepted || accepts(c, crd, stored, minor); isAccepted && !crd.HasUnknown() {
		m.accepted.Store(key, true)
	}
	return isAccepted
}

// accepts runs the server's validation, and reports what that refuses.
func accepts(c *findings.Collector, crd, stored *tree.Value, minor int) bool {
	internal, err := decode(crd)
	if err != nil {
		message := err.Error()
		if mismatch := (*json.UnmarshalTypeError)(nil); errors.As(err, &mismatch) {
			message = "has " + mismatch.Value + " as " + mismatch.Field
		}
		c.Errorf(diag.CodeType, "a schema cannot be read: %s", tree.Shorten(message, 300)).Below(diag.Key("spec"), diag.Key("versions"))
		return false
	}
	reported := map[string]bool{}
	problems := validate(internal, stored, minor)
	if slices.ContainsFunc(problems, func(p *field.Error) bool { return strings.HasPrefix(p.Detail, ruleCost) }) {
		problems = slices.DeleteFunc(problems, func(p *field.Error) bool { return strings.Contains(p.Detail, totalCost) })
	}
	for _, problem := range problems {
		path, value := locate(crd, problem.Field)
		if problem.Type == field.ErrorTypeRequired && value.Text() != "" {
			path, value = locate(crd, swappedServiceFields.Replace(problem.Field))
		}
		if isOwn(problem, crd) && !value.HasUnknown() && !reported[path.String()] {
			reported[path.String()] = true
			report(c, problem, value).Below(path...)
		}
	}
	return len(reported) == 0
}

// validate judges the CRD as new if the stored one cannot be read.
func validate(crd *apiextensions.CustomResourceDefinition, stored *tree.Value, minor int) field.ErrorList {
	if stored == nil || stored.Depth() > maxSchemaDepth {
		return forRelease(validation.ValidateCustomResourceDefinition(context.Background(), crd), crd, nil, minor)
	}
	old, err := decode(stored)
	if err != nil {
		return validate(crd, nil, minor)
	}
	if rules.IsEstablished(stored) {
		apiextensions.SetCRDCondition(old, apiextensions.CustomResourceDefinitionCondition{Type: apiextensions.Established, Status: apiextensions.ConditionTrue})
	}
	problems := validation.ValidateCustomResourceDefinitionUpdate(context.Background(), crd, old)
	return forRelease(slices.DeleteFunc(problems, func(p *field.Error) bool { return p.Detail == apivalidation.FieldImmutableErrorMsg }), crd, old, minor)
}

// decode returns the CRD as the server has it when it validates a new one.
func decode(crd *tree.Value) (*apiextensions.CustomResourceDefinition, error) {
	known := crd.Without("status").WithUnknownsAs(tree.NewNull(tree.Pos{}))
	text, err := json.Marshal(known.ToGo())
	if err != nil {
		return nil, err
	}
	var external v1.CustomResourceDefinition
	if err := kubejson.Unmarshal(text, &external); err != nil {
		return nil, err
	}
	v1.SetObjectDefaults_CustomResourceDefinition(&external)
	var internal apiextensions.CustomResourceDefinition
	return &internal, v1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&external, &internal, nil)
}

// isOwn leaves out what another check reports, and what merely echoes another problem.
func isOwn(problem *field.Error, crd *tree.Value) bool {
	namesKnown := !crd.Dig("spec", "group").HasUnknown() && !crd.Dig("spec", "names").HasUnknown() && !crd.Get("spec").IsUnknown()
	switch name := problem.Field; {
	case name == "metadata.name":
		return strings.Contains(problem.Detail, "spec.names.plural") && namesKnown
	case strings.HasPrefix(name, "metadata."):
		return strings.Contains(name, "api-approved")
	case name == "spec.names.singular" || name == "spec.names.listKind":
		return crd.Dig(strings.Split(name, ".")...) != nil // or else it is made from the kind
	default:
		return name != "spec.version" && !strings.HasPrefix(name, "status.")
	}
}

func report(c *findings.Collector, problem *field.Error, value *tree.Value) *findings.Finding {
	detail, _, _ := strings.Cut(problem.Detail, "\n")
	detail = strings.TrimSpace(strings.Replace(detail, " in body ", " ", 1))
	code := diag.CodeValue
	switch {
	case problem.Type == field.ErrorTypeRequired:
		code, detail = diag.CodeRequired, strings.TrimSuffix("required field is missing: "+detail, ": ")
	case value.IsSensitive() || detail == "":
		detail = strings.ToLower(problem.Type.String())
	case problem.Type == field.ErrorTypeNotSupported:
		detail = "is " + value.Show() + ", but must be one of " + strings.TrimPrefix(detail, "supported values: ")
	}
	if strings.Contains(problem.Field, rulesKey) {
		code = diag.CodeCEL
	}
	return c.Errorf(code, "%s", tree.Shorten(detail, 400))
}

// locate turns a path in the server's internal type into one in the manifest, and
// returns the value there. For an absent one it returns nil, or an unknown that may hide it.
func locate(crd *tree.Value, name string) (diag.Path, *tree.Value) {
	// The internal type lifts out of the versions what they all have in common.
	for _, moved := range [...][2]string{
		{"spec.validation", "spec.versions[0].schema"},
		{"spec.subresources", "spec.versions[0].subresources"},
		{"spec.additionalPrinterColumns", "spec.versions[0].additionalPrinterColumns"},
		{"spec.selectableFields", "spec.versions[0].selectableFields"},
		{"spec.conversion.webhookClientConfig", "spec.conversion.webhook.clientConfig"},
		{"spec.conversion.conversionReviewVersions", "spec.conversion.webhook.conversionReviewVersions"},
	} {
		if rest, found := strings.CutPrefix(name, moved[0]); found {
			name = moved[1] + rest
		}
	}
	var path diag.Path
	for value := crd; ; {
		if name == "" || value.IsUnknown() {
			return path, value
		}
		var key string
		key, name = nextStep(name)
		if index, err := strconv.Atoi(key); err == nil && index >= 0 && index < len(value.Items()) {
			path, value = append(path, diag.Index(index)), value.Items()[index]
			continue
		}
		if key == "JSONPath" && name == "" {
			key = "jsonPath"
		}
		if value.IsOpen() && value.Get(key) == nil {
			return path, value
		}
		path, value = append(path, diag.Key(key)), value.Get(key)
	}
}

func nextStep(name string) (key, rest string) {
	if inside, bracketed := strings.CutPrefix(name, "["); bracketed {
		key, rest, _ = strings.Cut(inside, "]")
		return key, rest
	}
	name = strings.TrimPrefix(name, ".")
	if end := strings.IndexAny(name, ".["); end >= 0 {
		return name[:end], name[end:]
	}
	return name, ""
}
