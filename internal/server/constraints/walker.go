package constraints

import (
	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/celrules"
	"github.com/morphcheck/morphcheck/internal/server/rules"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// walker checks a conforming, defaulted value against a schema's constraints.
type walker struct {
	*findings.Collector
	rules         *celrules.Run
	minor         int
	lacksDefaults bool
	// keepsStatus is set if status is the stored one, which the request cannot touch.
	keepsStatus bool
	// blockers counts the mistakes after which CEL is not run on what holds them:
	// a rule may count on required fields, enums and sizes.
	blockers int
	// trial is set while a branch of anyOf, oneOf or not is tried, and takes the
	// place of the collector.
	trial *trial
	// old is the stored counterpart of the value that the walk is at, or nil.
	old *tree.Value
	// paired is the nearest value, at or above that one, that has a counterpart.
	paired      *pair
	suggestions suggest.Budget
}

type trial struct{ failed, readUnknown bool }

// refuse reports a broken constraint. The message is built only if it is needed.
func (w *walker) refuse(code diag.Code, message func() string) *findings.Finding {
	if w.trial != nil {
		w.trial.failed = true
		return &findings.Finding{}
	}
	finding := w.Errorf(code, "%s", message())
	if w.paired.IsUnchanged() {
		finding.Ratcheted()
	}
	return finding
}

func (w *walker) block(code diag.Code, message func() string) *findings.Finding {
	if w.trial == nil && !w.paired.IsUnchanged() {
		w.blockers++
	}
	return w.refuse(code, message)
}

// known reports whether a constraint may read v as a whole.
func (w *walker) known(v *tree.Value) bool {
	if v.HasUnknown() && w.trial != nil {
		w.trial.readUnknown = true
	}
	return !v.HasUnknown()
}

// value checks v against node. That is either declared, the node that gives v
// its type, or a node in one of the branches above it.
func (w *walker) value(v *tree.Value, node, declared *kinds.Node) {
	switch {
	case node == nil || node.GoTyped || node.Plain || w.trial != nil && w.trial.failed:
		return
	case v.IsUnknown():
		w.known(v)
		return
	case node != declared && !v.IsNull() && !node.Shape.Fits(v):
		w.block(diag.CodeType, func() string { return "is " + v.Describe() + ", but must be " + node.Shape.Noun() })
		return
	}
	blockers := w.blockers
	w.enum(v, node)
	switch v.Kind() {
	case tree.Null:
		if w.old.Len() > 0 && node == declared && node.Shape == kinds.Object && !node.Nullable { // no other null gets this far
			w.block(diag.CodeType, func() string {
				return "loses its last field, so server-side apply makes it null, which the schema refuses"
			}).
				WithHelp("leave it out, or keep a field in it")
		}
		return
	case tree.String:
		w.text(v, node)
	case tree.Number:
		w.number(v, node)
	case tree.List:
		w.list(v, node, declared)
	case tree.Object:
		w.object(v, node, declared)
	}
	if node.Constraints != nil {
		w.branches(v, node.Constraints, declared)
	}
	if len(node.Rules) > 0 && declared != nil && w.trial == nil && w.blockers == blockers {
		w.rules.Check(celrules.Subject{Value: v, Old: w.old, Node: node, Declared: declared, Update: w.paired})
	}
}

// member checks a field or an item, unless a branch merely refers to the node
// that it is checked against anyway.
func (w *walker) member(step diag.Step, v, old *tree.Value, node, declared *kinds.Node, inBranch bool) {
	if node == nil || inBranch && node == declared {
		return
	}
	outerOld, outerPair := w.old, w.paired
	if w.old = old; old != nil {
		w.paired = &pair{value: v, old: old, node: declared}
	}
	w.Push(step)
	w.value(v, node, declared)
	w.Pop()
	w.old, w.paired = outerOld, outerPair
}

func (w *walker) list(v *tree.Value, node, declared *kinds.Node) {
	if c := node.Constraints; c != nil {
		w.size(v.Len(), c.MinItems, c.MaxItems, "item")
		if c.UniqueItems && w.known(v) {
			w.unique(v)
		}
	}
	oldItems := keyedItems(w.old, declared)
	for i, item := range v.Items() {
		w.member(diag.Index(i), item, oldItems.find(item), node.Items, declared.Item(), node != declared)
	}
}

func (w *walker) object(v *tree.Value, node, declared *kinds.Node) {
	if c := node.Constraints; c != nil && (c.MinProperties != nil || c.MaxProperties != nil) && w.known(v) {
		w.size(v.Len(), c.MinProperties, c.MaxProperties, "key")
	}
	for _, name := range node.Required {
		if property := declared.Property(name); property == nil || !property.ReadOnly {
			w.required(v, name)
		}
	}
	for _, field := range v.Fields() {
		if w.keepsStatus && field.Key == "status" && len(w.Path()) == 0 {
			continue
		}
		w.member(diag.Key(field.Key), field.Value, oldField(w.old, field.Key), node.Field(field.Key), declared.Field(field.Key), node != declared)
	}
	if !node.Resource || node != declared {
		return
	}
	if metadata := v.Get("metadata"); metadata != nil {
		w.member(diag.Key("metadata"), metadata, w.old.Get("metadata"), node.DeclaredMetadata, node.DeclaredMetadata, false)
	}
	if len(w.Path()) > 0 && w.trial == nil {
		rules.EmbeddedMetadata(w.Collector, v)
	}
}

func (w *walker) required(object *tree.Value, name string) {
	switch value := object.Get(name); {
	case value.IsUnknown(): // it may turn out to be null
		w.known(value)
	case value != nil:
	case object.IsOpen():
		w.known(object)
	default:
		finding := w.block(diag.CodeRequired, func() string { return "required field is missing" }).Below(diag.Key(name))
		if w.lacksDefaults {
			finding.UnlessDefaulted()
		}
	}
}
