package kustomize

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"reflect"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// kustomization is a kustomization file, with what it lists looked up.
type kustomization struct {
	folder string
	file   *file
	// written is what the file has, with a deployer's edits. Value has its keys spelt
	// as kustomize's own type does, which reads them in any case.
	written, value *tree.Value
	// unreadable is why the file cannot be used at all.
	unreadable *diag.Diagnostic
	asFlux     bool
	entries    []*entry
	// faults are the mistakes that show without a build.
	faults diag.List
	// pulled has the path in the cache for each of its strings that names something remote.
	pulled map[*tree.Value]string
	// outside has a fault for each file that is not below the folder.
	outside diag.List
	asRoot  *root
}

func (k *kustomization) isComponent() bool { return k.value.Get("kind").Text() == types.ComponentKind }

func (k *kustomization) refuse(pos tree.Pos, message, help string) {
	found := fault(pos, message)
	found.Help = help
	k.faults = append(k.faults, *found)
}

// kustomizationIn returns the kustomization of a folder, or nil. A file that only
// has the name of one, such as Flux's resource, is none.
func (p *Project) kustomizationIn(folder string) *kustomization {
	k, known := p.kustomizations[folder]
	if known {
		return k
	}
	found := p.namesIn(folder)
	if p.kustomizations[folder] = nil; len(found) == 0 {
		return nil
	}
	k = &kustomization{folder: folder, file: p.file(filepath.Join(folder, found[0]))}
	c := k.file.read()
	if len(c.parts) > 0 {
		k.written = c.parts[0].value
	}
	if apiVersion := k.written.Get("apiVersion").Text(); yamljson.IsManifest(k.written) && k.written.Get("spec") != nil && !strings.HasPrefix(apiVersion, "kustomize.config.") {
		return nil
	}
	if p.kustomizations[folder], k.unreadable = k, c.fault; len(found) > 1 {
		k.unreadable = fault(render.Start(k.file.name), "the folder has both "+found[0]+" and "+found[1])
		k.unreadable.Help = "remove one of the two"
	}
	p.lookUpAll(k)
	return k
}

// lookUpAll decodes a kustomization, and looks up what it lists.
func (p *Project) lookUpAll(k *kustomization) {
	if k.value = k.written; k.unreadable != nil {
		k.faults = append(k.faults, *k.unreadable)
	} else {
		k.decode()
	}
	p.list(k)
}

func (k *kustomization) decode() {
	var decoded types.Kustomization
	if isRead := k.asFlux && json.Unmarshal(asJSON(k.value), &decoded) == nil; !isRead && !decodes(k.value, &decoded) {
		k.faults = append(k.faults, undecodable(k.value, nil, func(whole *tree.Value) *tree.Value { return whole }))
		return
	}
	spelled, _ := json.Marshal(decoded) // it was JSON a moment ago
	value, _ := yamljson.ParseJSON("", spelled)
	k.value = align(value, k.value, render.Start(k.file.name), nil)
	if decoded.FixKustomization(); decoded.CheckEmpty() != nil && !k.asFlux {
		k.refuse(render.Start(k.file.name), "the kustomization is empty", "list a resource, or write: resources: []")
	}
	for _, problem := range decoded.EnforceFields() {
		k.refuse(k.value.Pos(), problem, "")
	}
}

func decodes(value *tree.Value, into *types.Kustomization) bool {
	decoder := json.NewDecoder(bytes.NewReader(asJSON(value)))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into) == nil
}

// undecodable finds the field that kustomize cannot read, by giving it one at a
// time. Alone returns a kustomization that has nothing but a value at path.
func undecodable(value *tree.Value, path diag.Path, alone func(*tree.Value) *tree.Value) diag.Diagnostic {
	fails := func(part *tree.Value) bool { return !decodes(alone(part), new(types.Kustomization)) }
	for _, field := range value.Fields() {
		holding := func(inner *tree.Value) *tree.Value {
			return tree.NewObject([]tree.Field{{Key: field.Key, Value: inner}}, tree.Pos{})
		}
		if fails(tree.NewObject(nil, tree.Pos{})) {
			break
		}
		below := tree.ReportedPath(path, diag.Key(field.Key))
		if fails(holding(tree.NewNull(tree.Pos{}))) {
			found := fault(field.Pos, "a kustomization has no such field")
			if found.Path = below; len(path) == 0 {
				found.Suggestion = suggest.Closest(field.Key, topLevelKeys)
			}
			if meant := found.Suggestion; meant != "" && suggest.IsOnlyTypoOf(field.Key, meant, topLevelKeys) && value.Get(meant) == nil {
				found.Edits = []diag.Edit{{Text: meant}} // package span finds its place
			}
			return *found
		} else if fails(holding(field.Value)) {
			return undecodable(field.Value, below, func(inner *tree.Value) *tree.Value { return alone(holding(inner)) })
		}
	}
	holding := func(items ...*tree.Value) *tree.Value { return tree.NewList(items, tree.Pos{}) }
	for i, item := range value.Items() {
		if !fails(holding()) && fails(holding(item)) {
			return undecodable(item, tree.ReportedPath(path, diag.Index(i)), func(inner *tree.Value) *tree.Value { return alone(holding(inner)) })
		}
	}
	found := fault(value.Pos(), "is "+value.AsSensitive().Describe()+", which kustomize cannot read here")
	if found.Path = path; value.Len() == 0 && !fails(tree.NewString("", tree.Pos{})) {
		found.Help = "put it in quotes"
		found.Edits = []diag.Edit{{Text: `"`}} // package span finds their places
	} else if len(path) == 2 && path[0] == diag.Key("patches") {
		found.Help = "since kustomize 5 a patch's file is written as: - path: FILE"
	}
	return *found
}

func topLevelKeys(yield func(string) bool) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[types.Kustomization]()) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && !yield(key) {
			return
		}
	}
}

func asJSON(value *tree.Value) []byte {
	text, _ := json.Marshal(value.ToExactGo()) // a tree that was read holds only JSON
	return text
}
