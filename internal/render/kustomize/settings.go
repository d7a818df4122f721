package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// settings are the kustomizations and the configurations of plugins that apply to
// a resource, the last one first. They explain what no resource or patch has written.
type settings []*tree.Value

func settingsOf(chain []*kustomization) settings {
	var all settings
	for _, k := range chain {
		for _, e := range slices.Backward(k.entries) {
			if e.body != nil && (e.role == pluginRole || e.role == resourceRole && isPluginConfig(e.body.read())) {
				all = append(all, valuesOf(e.body.read().parts)...)
			}
			for _, read := range e.inputs {
				for i := 0; e.key == "replacements" && i < len(read.read().parts); i++ {
					listed := read.read().parts[i].value
					if listed.Kind() != tree.List {
						listed = tree.NewList([]*tree.Value{listed}, listed.Pos())
					}
					all = append(all, tree.NewObject([]tree.Field{{Key: "replacements", Value: listed}}, listed.Pos()))
				}
			}
		}
		all = append(all, k.value)
	}
	return all
}

func isPluginConfig(c *content) bool {
	return len(c.parts) > 0 && c.parts[0].value.Get("apiVersion").Text() == "builtin"
}

func (s settings) explain(keys []string, value, was *tree.Value) *setting {
	if len(keys) == 0 {
		return nil
	}
	for _, config := range s {
		if found := cmp.Or(replacementOf(config, keys), settingOf(config, keys[len(keys)-1], value)); found != nil {
			return found
		}
	}
	if was != nil && strings.Contains(value.Text(), was.Text()) && !isOdd(was.Text()) {
		return s.affixOf(value.Text(), was.Text())
	}
	return nil
}

func at(value *tree.Value) *setting { return &setting{keyPos: value.Pos(), pos: value.Pos()} }

// settingOf finds a label, an annotation, a namespace, a number of replicas or an image.
func settingOf(config *tree.Value, key string, value *tree.Value) *setting {
	maps := []*tree.Value{config.Get("commonLabels"), config.Get("commonAnnotations"), config.Get("labels"), config.Get("annotations"),
		config.Dig("generatorOptions", "labels"), config.Dig("generatorOptions", "annotations")}
	for _, labels := range config.Get("labels").Items() {
		maps = append(maps, labels.Get("pairs"))
	}
	for _, pairs := range maps {
		if written := pairs.Get(key); written != nil && written.Literal() == value.Literal() {
			return &setting{keyPos: pairs.Locate(pathOf(key), true), pos: written.Pos()}
		}
	}
	switch key {
	case "namespace", "name":
		if written := cmp.Or(config.Get("namespace"), config.Dig("metadata", "namespace")); written != nil && tree.Equal(written, value) {
			return at(written)
		}
	case "replicas":
		for _, replica := range slices.Concat(config.Get("replicas").Items(), []*tree.Value{config.Get("replica")}) {
			if count := replica.Get("count"); count != nil && tree.Equal(count, value) {
				return at(count)
			}
		}
	case "image":
		for _, image := range slices.Concat(config.Get("images").Items(), []*tree.Value{config.Get("imageTag")}) {
			written := cmp.Or(image.Get("digest"), image.Get("newTag"), image.Get("newName"))
			if name := cmp.Or(image.Get("newName"), image.Get("name")); written != nil && strings.HasPrefix(value.Text(), name.Text()) && strings.Contains(value.Text(), written.Text()) {
				return at(written)
			}
		}
	}
	return nil
}

// replacementOf finds a replacement whose target has the keys of a field, whatever items it selects.
func replacementOf(config *tree.Value, keys []string) *setting {
	for _, replacement := range slices.Backward(config.Get("replacements").Items()) {
		for _, target := range replacement.Get("targets").Items() {
			for _, path := range target.Get("fieldPaths").Items() {
				if leadsTo(path.Text(), keys) {
					found := at(path)
					found.isSecret = replacement.Dig("source", "kind").Text() == "Secret" && !strings.HasPrefix(cmp.Or(replacement.Dig("source", "fieldPath").Text(), "metadata."), "metadata.")
					return found
				}
			}
		}
	}
	return nil
}

// leadsTo reports whether a path like "spec.containers.[name=web].image" names a field or one above it.
func leadsTo(path string, keys []string) bool {
	path = strings.TrimPrefix(path, ".")
	for _, key := range keys {
		rest, found := strings.CutPrefix(path, key)
		if !found {
			rest, found = strings.CutPrefix(path, "["+key+"]")
		}
		if !found || rest != "" && rest[0] != '.' && rest[0] != '[' {
			return false
		}
		if path = withoutItems(rest); path == "" {
			return true
		}
	}
	return false
}

// withoutItems drops the steps that select items from the start of a path.
func withoutItems(path string) string {
	for {
		path = strings.TrimPrefix(path, ".")
		step, rest, _ := strings.Cut(path, ".")
		if strings.HasPrefix(path, "[") {
			step, rest, _ = strings.Cut(path, "]")
		}
		if step == "" || !strings.Contains(step, "=") && strings.Trim(step, "0123456789*") != "" {
			return path
		}
		path = rest
	}
}

// affixOf blames a prefix or a suffix for a name that was fine without: one with
// a character that no name has, or else the last one, which has made it too long.
func (s settings) affixOf(name, was string) *setting {
	var last *setting
	for _, config := range s {
		for _, key := range [...]string{"namePrefix", "nameSuffix", "prefix", "suffix"} {
			switch affix := config.Get(key); {
			case affix.Text() == "" || !strings.Contains(strings.Replace(name, was, "\x00", 1), affix.Text()):
			case isOdd(affix.Text()):
				return at(affix)
			case last == nil:
				last = at(affix)
			}
		}
	}
	return last
}

func isOdd(name string) bool {
	return strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != ""
}
