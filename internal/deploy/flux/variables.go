package flux

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// variables are those of a Kustomization's postBuild.
type variables struct {
	workspace *workspace.Workspace
	// values are strings, each where it is written.
	values map[string]*tree.Value
	// isOpen is set if something outside the repository may hold any other variable.
	isOpen bool
	// isGuess is set if it is not even known that anything is substituted.
	isGuess bool
	// isLenient is set if the cluster's Flux takes a variable that is not set for an empty one.
	isLenient bool
	// growth is how many bytes they have added to the Kustomization's objects so far.
	growth int
}

var variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[_A-Za-z][_A-Za-z0-9]*$`) })

// variablesOf returns nil if a Kustomization substitutes nothing.
func variablesOf(step *deploy.Step) *variables {
	postBuild := step.Spec().Get("postBuild")
	v := &variables{workspace: step.Workspace(), values: map[string]*tree.Value{}, isOpen: step.LacksParent() && step.Has(UsesVariables)}
	if postBuild.IsNull() {
		if v.isGuess = true; v.isOpen {
			return v
		}
		return nil
	}
	add := func(fields []tree.Field) {
		for _, field := range fields {
			if !variableName().MatchString(field.Key) && !render.HasStandIn(field.Key) {
				step.Refuse(field.Value.At(field.Pos), "the variable "+tree.Quote(field.Key)+" has a name that Flux refuses, so nothing is applied").
					Help = "use only letters, digits and _, and start with no digit"
			}
			text := field.Value.Text()
			if field.Value.Kind() != tree.String && field.Value.Kind() != tree.Null {
				text = render.StandIn // its schema refuses it, or its ConfigMap is refused
			}
			v.values[field.Key] = tree.NewString(strings.ReplaceAll(text, "\n", ""), tree.Pos{}).Replacing(field.Value)
		}
	}
	for _, from := range postBuild.Get("substituteFrom").Items() {
		holder := findData(step, from)
		v.isOpen = v.isOpen || holder == nil || holder.Value.Get("data").Kind() == tree.String
		add(dataOf(holder))
	}
	add(postBuild.Get("substitute").Fields())
	if len(v.values) == 0 && !v.isOpen && postBuild.Get("substituteStrategy").Text() != "Always" {
		return nil
	}
	v.isLenient = isLenient(step)
	return v
}

// findData returns the ConfigMap or Secret that an entry of substituteFrom or valuesFrom names, or nil.
func findData(step *deploy.Step, from *tree.Value) *deploy.Object {
	return step.Find(object.ID{Kind: cmp.Or(from.Get("kind").Text(), "ConfigMap"), Namespace: step.ID.Namespace, Name: from.Get("name").Text()})
}

// dataOf returns the keys of a ConfigMap or a Secret, with their values as plain text. It accepts nil.
func dataOf(holder *deploy.Object) []tree.Field {
	if holder == nil {
		return nil
	}
	fields := slices.Clone(holder.Value.Get("data").Fields())
	for i, field := range fields {
		if holder.ID.Kind == "Secret" {
			decoded, err := base64.StdEncoding.DecodeString(field.Value.Text())
			if err != nil || render.HasStandIn(field.Value.Text()) {
				decoded = []byte(render.StandIn)
			}
			fields[i].Value = tree.NewString(string(decoded), field.Value.Pos())
		}
	}
	fields = append(fields, holder.Value.Get("stringData").Fields()...)
	for i, field := range fields {
		// A generator may have read a file that SOPS has encrypted.
		if text := field.Value.Text(); render.IsCiphertext(text) || strings.Contains(text, `"data": "ENC[`) {
			fields[i].Value = tree.NewString(render.StandIn, field.Value.Pos())
		}
		if holder.ID.Kind == "Secret" {
			fields[i].Value = fields[i].Value.AsSensitive()
		}
	}
	return fields
}

// firstStrictMinor is the 9 of kustomize-controller 1.9 and of Flux 2.9, which first refuse a variable that is not set.
const firstStrictMinor = 9

var minorVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|:)v?([012])\.(\d+)`) })

// isLenient reports whether the cluster's own manifests name a Flux that takes an unset variable for an empty one.
func isLenient(step *deploy.Step) bool {
	var version, settings string
	if controller := step.Peek(object.ID{Group: "apps", Kind: "Deployment", Name: "kustomize-controller"}); controller != nil {
		for _, container := range controller.Spec().Dig("template", "spec", "containers").Items() {
			version, settings = cmp.Or(version, container.Get("image").Text()), settings+strings.Join(container.Get("args").Strings(), " ")
		}
	} else if instance := step.Peek(object.ID{Group: operatorGroup, Kind: "FluxInstance", Name: "flux"}); instance != nil {
		version, settings = instance.Spec().Dig("distribution", "version").Text(), string(instance.Spec().Get("kustomize").AppendIdentity(nil))
	}
	if version == "" {
		// The manifests that Flux's bootstrap writes have its version as a label.
		if namespace := step.Peek(object.ID{Kind: "Namespace", Name: bootstrapName}); namespace != nil {
			version = namespace.Value.Dig("metadata", "labels", "app.kubernetes.io/version").Text()
		}
	}
	if _, setting, isSet := strings.Cut(settings, "StrictPostBuildSubstitutions="); isSet {
		return strings.HasPrefix(setting, "false")
	}
	match := minorVersion().FindStringSubmatch(version)
	if match == nil {
		return false
	}
	minor, _ := strconv.Atoi(match[2]) // it is digits
	return match[1] == "0" || minor < firstStrictMinor
}
