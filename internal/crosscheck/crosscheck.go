// Package crosscheck warns of what an API server accepts, but what cannot work or destroys data.
//
// [Check] gives the warnings that one object and its older self suffice for. The packages below
// this one have the rules: reference for names that lead nowhere, crdchange for a CRD that accepts
// less than it did, and dataloss for what a deployer will delete.
package crosscheck

import (
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/crosscheck/crdchange"
	"github.com/morphcheck/morphcheck/internal/crosscheck/reference"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Check returns the warnings on a resource that need no other object, given the server's verdict on it.
func Check(resource *render.Resource, verdict render.Verdict) (found diag.List) {
	if verdict.Schema == nil || !verdict.Schema.Kind().Builtin || resource.IsPatch || resource.CompletedBy != "" || resource.Value == nil {
		return nil
	}
	isStored := !verdict.Diagnostics.HasErrors()
	switch {
	case verdict.Kind == "StatefulSet" && isStored:
		found = nameTooLong(verdict.Value)
	case verdict.Kind == render.CRDKind:
		if isStored {
			found = badBundle(verdict.Value)
		}
		if verdict.Old != nil && resource.Recreate != render.CreateOnly {
			found = append(found, crdchange.Compare(verdict.Old, verdict.Value)...)
		}
	}
	return append(found, reference.MissingPorts(verdict.Value)...)
}

// longestSetName leaves room in a label's 63 characters for a dash and a hash of ten.
const longestSetName = 52

// nameTooLong warns of a StatefulSet whose pods the server refuses for their label controller-revision-hash.
func nameTooLong(set *tree.Value) diag.List {
	length := len(set.Dig("metadata", "name").Text())
	if length <= longestSetName {
		return nil
	}
	return cannotWork(set, []string{"metadata", "name"},
		fmt.Sprintf("the StatefulSet gets no pods: they carry its name and a hash in one label, and a name of %d characters makes that too long", length),
		fmt.Sprintf("shorten the name to %d characters", longestSetName))
}

// badBundle warns of a CRD that never becomes Established.
func badBundle(crd *tree.Value) diag.List {
	keys := []string{"spec", "conversion", "webhook", "clientConfig", "caBundle"}
	bundle, err := base64.StdEncoding.DecodeString(crd.Dig(keys...).Text())
	if err != nil || len(bundle) == 0 || x509.NewCertPool().AppendCertsFromPEM(bundle) {
		return nil
	}
	annotations := crd.Dig("metadata", "annotations")
	isInjected := slices.ContainsFunc(annotations.Fields(), func(field tree.Field) bool { return strings.Contains(field.Key, "inject") })
	if isInjected || annotations.IsUnknown() || annotations.IsOpen() {
		return nil
	}
	return cannotWork(crd, keys, "the kind is never served, since this is no certificate in PEM",
		"write the certificate of the webhook's authority here, or leave the field out if a program fills it in")
}

func cannotWork(manifest *tree.Value, keys []string, message, help string) diag.List {
	var path diag.Path
	for _, key := range keys {
		path = append(path, diag.Key(key))
	}
	return diag.List{{Severity: diag.Warning, Code: diag.CodeCannotWork, Path: path, Position: manifest.Locate(path, false).Position(), Message: message, Help: help}}
}
