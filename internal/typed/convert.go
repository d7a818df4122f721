package typed

import (
	"maps"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A Conversion is what the provider makes of one resource.
type Conversion struct {
	// Object has the positions of the attributes, and is unknown and sensitive where they are. For a type
	// that edits, it is open. For a removed API, it has only metadata.
	Object *tree.Value
	// Refused holds the errors that the provider itself has for such code. A plan or a state is past them.
	Refused diag.List
	// Unread names the attributes for which no field is known, as those of a newer provider may be.
	Unread []string
	// Successor is set if the object's API is removed.
	Successor string
}

// Convert returns the object for the attributes of one resource.
func (t Type) Convert(attributes *tree.Value) Conversion {
	c := &converter{}
	c.resource(t, attributes)
	return c.Conversion
}

// A converter walks the attributes of one resource.
type converter struct {
	Conversion
	kind string
	// path leads to the field that is being made, and written to its attribute.
	path, written diag.Path
	// outer holds the definitions of the blocks around it.
	outer []string
	// spellings and defaulted are by the path of a field, and nil unless the walk is for a Speller.
	spellings map[string]spelling
	defaulted map[string]bool
	// pending is nil unless the walk is for ConvertPending.
	pending map[tree.Pos]Pending

	suggestions suggest.Budget
}

func (c *converter) resource(t Type, attributes *tree.Value) {
	if t.Name == Prefix+"horizontal_pod_autoscaler" && needsMetrics(attributes) {
		t, _ = Lookup(t.Name + "_v2beta2")
	}
	c.kind, c.Successor = t.Kind, t.Successor
	root, pos := t.Schema(), attributes.Pos()
	apiVersion, kind := tree.NewString(t.APIVersion, pos), tree.NewString(t.Kind, pos)
	var body *tree.Value
	switch {
	case t.Successor != "":
		body = c.block(root, tree.NewObject(only(attributes, "metadata"), pos)).AsOpen()
	case root.own != nil:
		if body = c.edit(t, attributes); t.Kind == "" {
			apiVersion, kind = orUnknown(attributes.Get("api_version"), pos), orUnknown(attributes.Get("kind"), pos)
		}
	case t.Kind == "Secret":
		body = c.block(root, withWriteOnly(attributes))
	default:
		body = c.block(root, attributes)
	}
	if t.Edits && t.Kind == "ServiceAccount" {
		body = withMetadata(body, "name", "default")
	}
	if t.IsNamespaced() {
		body = withMetadata(body, "namespace", object.DefaultNamespace)
	}
	header := []tree.Field{{Key: "apiVersion", Pos: pos, Value: apiVersion}, {Key: "kind", Pos: pos, Value: kind}}
	c.Object = body.WithFields(append(header, body.Without("apiVersion", "kind").Fields()...)).AsFromTerraform()
}

// needsMetrics reports whether an autoscaler with no version in its type is past what autoscaling/v1 can hold.
func needsMetrics(attributes *tree.Value) bool {
	spec := first(attributes.Get("spec"))
	return len(spec.Get("metric").Items())+len(spec.Get("behavior").Items()) > 0
}

func only(attributes *tree.Value, names ...string) []tree.Field {
	return slices.DeleteFunc(slices.Clone(attributes.Fields()), func(f tree.Field) bool { return !slices.Contains(names, f.Key) })
}

func orUnknown(v *tree.Value, pos tree.Pos) *tree.Value {
	if v.IsNull() {
		return tree.NewUnknown(pos)
	}
	return v
}

// withMetadata fills in a field of metadata that is certainly absent.
func withMetadata(body *tree.Value, key, text string) *tree.Value {
	metadata := body.Get("metadata")
	if metadata.Kind() != tree.Object || metadata.Get(key) != nil {
		return body
	}
	return body.With("metadata", metadata.With(key, tree.NewString(text, metadata.Pos())))
}

// withWriteOnly keeps, of a Secret's "data" and "data_wo", the one that the provider reads. No plan holds the second.
func withWriteOnly(attributes *tree.Value) *tree.Value {
	for _, name := range [...]string{"data", "binary_data"} {
		revision := attributes.Get(name + "_wo_revision")
		if isZero(revision) {
			attributes = attributes.Without(name + "_wo")
		} else {
			attributes = attributes.Without(name).With(name+"_wo", orUnknown(attributes.Get(name+"_wo"), revision.Pos()))
		}
	}
	return attributes
}

// first returns the one block of a list. One that may not be there gives way to one that is.
func first(blocks *tree.Value) *tree.Value {
	if blocks.Kind() != tree.List {
		return blocks
	}
	for _, block := range blocks.Items() {
		if !block.IsUnknown() {
			return orEmpty(block)
		}
	}
	if blocks.Len() > 0 {
		return tree.NewUnknown(blocks.Pos())
	}
	return nil
}

// orEmpty stands for a block with nothing set, which a state holds as null.
func orEmpty(block *tree.Value) *tree.Value {
	if block.IsNull() {
		return tree.NewObject(nil, block.Pos())
	}
	return block
}

// block converts the attributes of a resource or of one block.
func (c *converter) block(b Block, attributes *tree.Value) *tree.Value {
	if attributes.Kind() != tree.Object {
		return attributes
	}
	c.outer = append(c.outer, b.name())
	fields, isOpen := c.fields(b, attributes)
	c.outer = c.outer[:len(c.outer)-1]
	isSet := slices.ContainsFunc(attributes.Fields(), func(f tree.Field) bool { return !f.Value.IsNull() && (f.Value.Len() > 0 || f.Value.Kind() < tree.List) })
	result := withoutHeldBack(b, c.withDefaults(b, tree.NewObject(fields, attributes.Pos()), isSet))
	if isOpen {
		return result.AsOpen()
	}
	return result
}

// fields also reports whether the object may have others.
func (c *converter) fields(b Block, attributes *tree.Value) (fields []tree.Field, isOpen bool) {
	isOpen = attributes.IsOpen() || attributes.IsUnknown()
	for _, f := range attributes.Fields() {
		c.written = append(c.written, diag.Key(f.Key))
		switch a, known := b.Attribute(f.Key); {
		case f.Value.IsNull() || known && a.Form == NotSent:
		case !known:
			isOpen = c.unread(b, f, attributes) || isOpen
		case a.property == nil:
			c.enterOnly(f.Value, func(inner *tree.Value) {
				more, mayBeMore := c.fields(b, inner)
				fields, isOpen = append(fields, more...), isOpen || mayBeMore
			})
		default:
			if value := c.field(a, f.Value); value != nil {
				fields = append(fields, tree.Field{Key: a.property.Name, Pos: f.Pos, Value: value})
			}
		}
		c.written = c.written[:len(c.written)-1]
	}
	// Two spellings may name one field, which the provider would refuse.
	seen := make(map[string]bool, len(fields))
	return slices.DeleteFunc(fields, func(f tree.Field) bool {
		repeated := seen[f.Key]
		seen[f.Key] = true
		return repeated
	}), isOpen
}

// enterOnly visits the one block of a list, if there is one.
func (c *converter) enterOnly(blocks *tree.Value, visit func(*tree.Value)) {
	depth := len(c.written)
	if blocks.Kind() == tree.List {
		c.written = append(c.written, diag.Index(0))
	}
	if block := first(blocks); block != nil {
		visit(block)
	}
	c.written = c.written[:depth]
}

// unread takes a near miss for a mistake, and any other name for one that a newer provider has.
// It reports whether the attribute may send something.
func (c *converter) unread(b Block, f tree.Field, attributes *tree.Value) bool {
	if isZero(f.Value) {
		return false
	}
	var names []string
	for i := 0; b.node != nil && i < len(b.node.Properties); i++ {
		names = append(names, b.attributeName(&b.node.Properties[i]))
	}
	if meant := ""; c.suggestions.Spend() {
		if meant = suggest.Closest(f.Key, slices.Values(names)); suggest.IsTypo(f.Key, meant) {
			found := diag.Diagnostic{Severity: diag.Error, Code: diag.CodeUnknownField, Path: tree.ReportedPath(c.path, diag.Key(f.Key)),
				Position: f.Pos.Position(), Message: "unknown attribute", Suggestion: meant, Help: "rename it"}
			if suggest.IsOnlyTypoOf(f.Key, meant, slices.Values(names)) && attributes.Get(meant) == nil {
				found.Edits = []diag.Edit{{Text: meant}} // package span finds its place
			}
			c.Refused = append(c.Refused, found)
			return true
		}
	}
	c.Unread = append(c.Unread, c.written.String())
	return true
}

// field returns nil for a value that is not sent.
func (c *converter) field(a Attribute, v *tree.Value) (result *tree.Value) {
	c.path = append(c.path, diag.Key(a.property.Name))
	defer func() { c.path = c.path[:len(c.path)-1] }()
	c.noteSpelling(a.property.Node)
	c.notePending(a, v)
	switch {
	case v.IsUnknown():
		return v
	case a.Form != Nested:
		return c.plain(a, v)
	case a.property.Node.Shape == kinds.List:
		return c.blocks(a, v)
	}
	c.enterOnly(v, func(block *tree.Value) {
		c.noteSpelling(a.property.Node)
		result = c.block(a.Body, block)
	})
	return result
}

func (c *converter) blocks(a Attribute, v *tree.Value) *tree.Value {
	if v.Kind() != tree.List {
		return v
	}
	var items []*tree.Value
	for i, block := range v.Items() {
		c.written = append(c.written, diag.Index(i))
		for _, part := range c.split(a, orEmpty(block)) {
			c.path = append(c.path, diag.Index(len(items)))
			c.noteSpelling(a.Body.node)
			items = append(items, c.block(a.Body, part))
			c.path = c.path[:len(c.path)-1]
		}
		c.written = c.written[:len(c.written)-1]
	}
	if len(items) == 0 {
		return nil
	}
	return tree.NewList(items, v.Pos())
}

// split returns the items that one block makes. Only "sources" of a projected volume makes several, one for each block in it.
func (c *converter) split(a Attribute, block *tree.Value) []*tree.Value {
	if a.Body.name() != "VolumeProjection" || block.Kind() != tree.Object {
		return []*tree.Value{block}
	}
	var parts []*tree.Value
	inOrder := []string{"secret", "config_map", "downward_api", "service_account_token"}
	for _, f := range slices.Concat(only(block, inOrder[0]), only(block, inOrder[1]), only(block, inOrder[2]), only(block, inOrder[3]), block.Without(inOrder...).Fields()) {
		if f.Value.IsUnknown() {
			parts = append(parts, f.Value.AsOpen())
		}
		for _, source := range f.Value.Items() {
			if !source.IsUnknown() {
				source = tree.NewObject([]tree.Field{{Key: f.Key, Pos: source.Pos(), Value: tree.NewList([]*tree.Value{source}, source.Pos())}}, source.Pos())
			}
			parts = append(parts, source)
		}
	}
	return parts
}

// withDefaults follows the provider's SDK, to which a block with nothing set and no default has no attributes at all.
func (c *converter) withDefaults(b Block, fields *tree.Value, isSet bool) *tree.Value {
	all := c.defaultsOf(b)
	var missing []tree.Field
	for _, name := range slices.Sorted(maps.Keys(all)) {
		value, _ := tree.FromGo(all[name])
		if isSet = isSet || !isZero(value); fields.Get(name) == nil {
			missing = append(missing, tree.Field{Key: name, Pos: fields.Pos(), Value: value.At(fields.Pos())})
		}
	}
	if !isSet || len(missing) == 0 {
		return fields
	}
	c.noteDefaults(missing)
	return fields.WithFields(slices.Concat(fields.Fields(), missing))
}

func (c *converter) defaultsOf(b Block) map[string]any {
	all := defaults[b.name()]
	for _, entry := range defaultsWithin {
		if entry.inner == b.name() && slices.Contains(c.outer, entry.outer) {
			all = maps.Collect(maps.All(all))
			all[entry.field] = entry.value
		}
	}
	return all
}

func withoutHeldBack(b Block, fields *tree.Value) *tree.Value {
	return fields.MapFields(func(f tree.Field) *tree.Value {
		condition, hasCondition := onlyIf[b.name()+"."+f.Key]
		switch deciding := fields.Get(condition.field); {
		case hasCondition && deciding.IsUnknown():
			return tree.NewUnknown(f.Value.Pos())
		case hasCondition && deciding.Text() != condition.value:
			return nil
		case b.name() == "IngressRule" && f.Key == "http" && isZero(f.Value):
			return nil
		case f.Key == "protocol" && b.fullName() == "discovery.v1.EndpointPort": // the provider reads it as another Go type
			return nil
		}
		return f.Value
	})
}
