package manifests

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/terraform/codec"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/terraform/types"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A Release is what a helm_release gives Helm, in the spelling of provider 2 or 3. Any part of it may be unknown.
type Release struct {
	// Each of these is a string, or null if it is not set.
	Name, Namespace, Chart, Repository, Version *tree.Value
	// Values come in rising priority.
	Values []Values
	// Each of these is set if its argument is true, or may be.
	CreatesNamespace, SkipsCRDs, SkipsHooks, SkipsValidation, TakesPrereleases bool
	// IsPostRendered is set if a program changes what the chart gives.
	IsPostRendered bool
}

// Values are one item of values, or one assignment.
type Values struct {
	// Value is a map, or with a Path the text of an assignment. An unknown with no Path may set anything.
	Value *tree.Value
	// Path is as in helm's --set, and IsString makes that --set-string.
	Path     string
	IsString bool
	PathPos  tree.Pos
}

// A releaseReader reads the attributes of one helm_release.
type releaseReader struct {
	*Resource
	budget *limits.Budget
	args   arguments
	values []Values
}

// readRelease is read for a helm_release. Of the candidates for an uncertain instance, it takes the first.
func (r *Resource) readRelease(budget *limits.Budget, args arguments) {
	if r.Release != nil {
		return
	}
	attributes := r.kept(budget, args.Attributes()).Certain()
	if attributes.IsUnknown() {
		r.reportParts(attributes, true)
		r.explain("its arguments are not known", attributes.Cause())
		return
	}
	for _, f := range attributes.Fields() {
		if f.Key != "values" {
			r.reportParts(f.Value, true)
		}
	}
	if r.Absent {
		attributes = withUsualChart(attributes)
	}
	reader := &releaseReader{Resource: r, budget: budget, args: args}
	for _, text := range itemsOf(attributes.Dig("values")) {
		r.reportParts(text, !text.IsUnknown()) // a missing file of values is as bad as a missing manifest
		reader.addDocument(text)
	}
	reader.addAssignments(attributes.Dig("set"), reader.scalar)
	reader.addAssignments(attributes.Dig("set_list"), reader.list)
	reader.addAssignments(attributes.Dig("set_sensitive"), reader.secret)
	if revision := attributes.Dig("set_wo_revision"); attributes.Dig("set_wo").IsEmpty() && !revision.IsNull() { // no plan holds set_wo
		reader.addUnknown(revision)
	}
	reader.addAssignments(attributes.Dig("set_wo"), reader.secret)

	text := func(name string) *tree.Value { return reader.text(attributes.Dig(name)).ToTree() }
	mayBe := func(name string) bool {
		v := types.Convert(budget, attributes.Dig(name), cty.Bool)
		return v.IsTrue() || v.IsUnknown()
	}
	r.Release = &Release{Name: text("name"), Namespace: text("namespace"), Chart: text("chart"), Repository: text("repository"), Version: text("version"),
		Values: reader.values, CreatesNamespace: mayBe("create_namespace"), SkipsCRDs: mayBe("skip_crds"), SkipsHooks: mayBe("disable_webhooks"),
		SkipsValidation: mayBe("disable_openapi_validation"), TakesPrereleases: mayBe("devel"),
		IsPostRendered: slices.ContainsFunc(itemsOf(attributes.Dig("postrender")), func(v *partial.Value) bool { return !v.IsUnknown() })}
	for _, name := range chartArguments {
		if v := attributes.Dig(name); v.HasUnknown() {
			r.explain("not rendered, since its "+name+" is not known", v.Cause())
		}
	}
	r.claimRelease(attributes, mayBe("upgrade_install") || mayBe("replace"))
}

// chartArguments say which chart a release has.
var chartArguments = [...]string{"chart", "repository", "version"}

// withUsualChart is for a release that is switched off. The variable that would switch it on is unknown
// then, and is often merged over the chart's address. That address is taken as the code writes it.
func withUsualChart(attributes *partial.Value) *partial.Value {
	for _, name := range chartArguments {
		if v := attributes.Dig(name); v.IsUnknown() && len(v.Branches()) == 1 {
			attributes = attributes.With(name, v.Branches()[0])
		}
	}
	return attributes
}

// claimRelease takes a release for an object of a kind of its own, since a namespace holds only one of each name.
func (r *Resource) claimRelease(attributes *partial.Value, adopts bool) {
	r.claim.refusesExisting, r.claim.adopts = true, r.claim.adopts || adopts
	r.claim.identify(partial.ObjectOf("metadata", attributes, r.Pos).
		With("apiVersion", partial.String("helm.sh/v3", r.Pos)).With("kind", partial.String("Release", r.Pos)))
}

// itemsOf takes anything but a list or null for one item: an unknown, or the one block that JSON writes as an object.
func itemsOf(list *partial.Value) []*partial.Value {
	if list.Kind() == tree.List || list.IsNull() {
		return list.Items()
	}
	return []*partial.Value{list}
}

func (r *releaseReader) text(v *partial.Value) *partial.Value {
	return types.Convert(r.budget, v, cty.String).Bound()
}

func (r *releaseReader) addUnknown(v *partial.Value) {
	r.values = append(r.values, Values{Value: tree.NewUnknown(v.Pos())})
}

// addDocument reads one item of values. The provider takes its first document.
func (r *releaseReader) addDocument(text *partial.Value) {
	if text.IsEmpty() || text.IsText() && !slices.ContainsFunc(strings.Split(text.Text(), "\n"), holdsData) {
		return
	}
	values, _ := codec.Decode(r.budget, text.WithoutBranches(), codec.Kubectl, text.Pos())
	switch why := values.Cause(); {
	case values.IsNull():
	case values.Kind() == tree.Object:
		r.Sensitive = r.Sensitive || values.IsSensitive()
		for _, f := range values.Fields() {
			r.noteDocument(f.Pos)
		}
		r.values = append(r.values, Values{Value: values.Certain().ToTree()})
	case values.IsUnknown():
		if why != text.Cause() { // that one is reported already
			r.report(why, r.Uncertain, true)
		}
		r.addUnknown(text)
	default:
		r.Diagnostics = append(r.Diagnostics, diag.Diagnostic{Severity: diag.Error, Code: diag.CodeHelm, Position: values.Pos().Position(),
			Message: "an item of values must be a map, and this is " + strings.Replace(values.Noun(), "the ", "a ", 1)})
		r.addUnknown(text)
	}
}

func holdsData(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line != "---" && !strings.HasPrefix(line, "#")
}

// addAssignments reads the blocks of provider 2, or the list of provider 3.
func (r *releaseReader) addAssignments(list *partial.Value, valueOf func(*partial.Value) *partial.Value) {
	for _, entry := range partial.List(itemsOf(list), list.Pos()).Entries() {
		name, value, syntax := r.text(entry.Value.Dig("name")), valueOf(entry.Value.Dig("value")), entry.Value.Dig("type")
		switch {
		case !name.IsText() || name.Text() == "":
			r.addUnknown(entry.Value)
		case entry.Uncertain || value.HasUnknown() || entry.Value.IsUnknownAt("type"):
			r.values = append(r.values, Values{Path: name.Text(), PathPos: name.Pos(), Value: tree.NewUnknown(value.Pos())})
		case syntax.Text() == "literal": // the provider reads YAML, and takes the whole name for one key
			decoded, _ := codec.Decode(r.budget, value, codec.Kubectl, value.Pos())
			r.values = append(r.values, Values{Value: partial.ObjectOf(name.Text(), decoded, name.Pos()).ToTree()})
		default:
			r.values = append(r.values, Values{Path: name.Text(), PathPos: name.Pos(), Value: value.ToTree(), IsString: syntax.Text() == "string"})
		}
		r.Sensitive = r.Sensitive || value.IsSensitive()
	}
}

func (r *releaseReader) scalar(v *partial.Value) *partial.Value {
	if v.IsNull() {
		return partial.String("", v.Pos())
	}
	return r.text(v)
}

func (r *releaseReader) secret(v *partial.Value) *partial.Value {
	v = r.scalar(v).AsSensitive()
	r.args.Hide(v)
	return v
}

// list writes the items as the provider does, in braces. The two providers differ on an empty one.
func (r *releaseReader) list(v *partial.Value) *partial.Value {
	var texts []string
	for _, item := range v.Items() {
		if item = r.text(item); item.IsText() && item.Text() != "" {
			texts = append(texts, item.Text())
		} else if !item.IsNull() {
			return partial.UnknownFrom(v.Pos(), v)
		}
	}
	if v.Kind() != tree.List {
		return partial.UnknownFrom(v.Pos(), v)
	}
	return partial.String("{"+strings.Join(texts, ",")+"}", v.Pos()).DerivedFrom(v)
}
