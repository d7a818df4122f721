package modules

import (
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/terraform/codec"
	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/expr"
	"github.com/morphcheck/morphcheck/internal/terraform/files"
	"github.com/morphcheck/morphcheck/internal/terraform/funcs"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/terraform/types"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A dataSource is an instance of a block that needs nothing but its arguments and local files.
type dataSource struct {
	Body
	folder *files.Folder
	pos    tree.Pos
}

// localData returns what such a block computes, and the arguments that code
// reads back. Its other attributes are unknown.
func (s *scope) localData(budget *limits.Budget, b *config.Block, env expr.Env) *partial.Value {
	d := dataSource{Body{budget, b, env, s.run.evaluator}, s.run.folder, b.Pos}
	rest := []partial.Field{partial.OtherFields(b.Pos, partial.Because(b.Pos, "%s is not wholly known before a plan", b.Name))}
	for _, name := range [...]string{"content", "pattern"} {
		if b.Attributes[name] != nil {
			rest = append(rest, partial.NewField(name, b.Pos, d.Argument(name)))
		}
	}
	computed := partial.Object(nil, b.Pos)
	if b.Kind == config.Data {
		computed = d.computed(b.Labels[0])
	}
	v := computed.Apply(budget, func(computed *partial.Value) *partial.Value {
		if computed.IsUnknown() {
			return computed.WithoutBranches()
		}
		return partial.Object(slices.Concat(rest, computed.Fields()), b.Pos)
	})
	if b.Labels[0] == "local_sensitive_file" {
		return s.sensitive(budget, v)
	}
	return v
}

func (d dataSource) computed(dataType string) *partial.Value {
	switch dataType {
	case "local_file", "local_sensitive_file":
		return partial.ObjectOf("content", d.atPath("filename", d.read), d.pos)
	case "template_file":
		return partial.ObjectOf("rendered", partial.Across(d.Budget, []*partial.Value{d.Argument("template"), d.vars()},
			func(args []*partial.Value) *partial.Value { return d.env.Render(d.Budget, args[0], args[1], d.pos) }), d.pos)
	case "kubectl_file_documents":
		return d.withManifests(d.documents(d.Argument("content")))
	}
	return d.atPath("pattern", func(pattern string) *partial.Value {
		switch names, ok := d.folder.Glob(d.Budget, "", pattern); {
		case !ok:
			return partial.PastLimit(d.pos, "the pattern looks at more than the limit of %d files", limits.GlobEntries)
		case dataType == "kubectl_filename_list":
			return d.filenames(names)
		default:
			return d.withManifests(d.documentsIn(names))
		}
	})
}

// atPath passes an argument to read, on each of its branches where it is known and may be shown.
func (d dataSource) atPath(argument string, read func(string) *partial.Value) *partial.Value {
	return d.Argument(argument).Apply(d.Budget, func(path *partial.Value) *partial.Value {
		if !path.IsText() || path.IsSensitive() {
			return partial.UnknownFrom(d.pos, path)
		}
		return read(path.Text())
	})
}

// read only warns of a missing file, since a resource may make it.
func (d dataSource) read(name string) *partial.Value {
	return d.folder.ReadText(d.Budget, name, false, d.pos)
}

// vars merges the variables of a template, which are all strings.
func (d dataSource) vars() *partial.Value {
	merged := funcs.Merge(d.Budget, d.pos, d.Argument("vars"), d.Argument("sensitive_vars").AsSensitive())
	return types.Convert(d.Budget, merged, cty.Map(cty.String)).Bound()
}

func (d dataSource) filenames(names []string) *partial.Value {
	bases := make([]string, len(names))
	for i, name := range names {
		bases[i] = path.Base(name)
	}
	return partial.Object([]partial.Field{
		partial.NewField("matches", d.pos, partial.Strings(names, d.pos)), partial.NewField("basenames", d.pos, partial.Strings(bases, d.pos))}, d.pos)
}

func (d dataSource) documentsIn(names []string) *partial.Value {
	vars, verbatim := d.vars(), types.Convert(d.Budget, d.Argument("disable_template"), cty.Bool).IsTrue()
	var documents []*partial.Value
	for _, name := range names {
		text := d.read(name)
		if !verbatim {
			text = d.env.Render(d.Budget, text, vars, d.pos)
		}
		if list := d.documents(text); list.IsUnknown() {
			documents = append(documents, partial.Optional(d.pos, list.Cause(), list.Flattened()...))
		} else {
			documents = append(documents, list.Items()...)
		}
	}
	return partial.List(documents, d.pos)
}

func (d dataSource) documents(text *partial.Value) *partial.Value {
	return text.Apply(d.Budget, func(text *partial.Value) *partial.Value { return codec.Documents(d.Budget, text, d.pos) }).WithBranchesOnItems()
}

// withManifests returns the attributes documents and manifests, which has them by their paths in the API.
func (d dataSource) withManifests(documents *partial.Value) *partial.Value {
	manifests := documents.Apply(d.Budget, func(documents *partial.Value) *partial.Value {
		if documents.IsUnknown() {
			return partial.UnknownFrom(d.pos, documents)
		}
		fields := make([]partial.Field, documents.Len())
		for i, document := range documents.Items() {
			manifest, _ := codec.Decode(d.Budget.Child(), document, codec.Kubectl, document.Pos())
			fields[i] = partial.Field{Key: selfLink(manifest), Pos: document.Pos(), Value: document.AsReformatted()}
		}
		return partial.Object(fields, d.pos)
	})
	return partial.Object([]partial.Field{{Key: "documents", Value: documents}, {Key: "manifests", Value: manifests}}, d.pos)
}

// selfLink is the key under which the kubectl provider lists a manifest.
func selfLink(manifest *partial.Value) string {
	apiVersion, kind, name := manifest.TextAt("apiVersion"), strings.ToLower(manifest.TextAt("kind")), manifest.TextAt("metadata", "name")
	if slices.Contains([]string{apiVersion, kind, name}, "") || manifest.IsSensitive() {
		return partial.Hole
	}
	link := "/apis/" + apiVersion
	if apiVersion == "v1" {
		link = "/api/v1"
	}
	if namespace := manifest.Dig("metadata", "namespace"); !namespace.IsEmpty() {
		link += "/namespaces/" + partial.Field{}.KeyedBy(namespace).Key
	}
	if strings.HasSuffix(kind, "s") {
		kind += "e"
	}
	return link + "/" + kind + "s/" + name
}
