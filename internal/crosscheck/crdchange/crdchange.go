// Package crdchange finds where a served version of a CRD accepts less than it did.
//
// The server takes such an update, and checks no stored object against it. Clients fail
// later, and a field that the schema has lost is dropped from each object as it is read.
package crdchange

import (
	"fmt"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// mostFindings is more than anyone reads about one CRD.
const mostFindings = 50

const help = "keep this version as it was, and make the change in a new one"

// Compare returns a warning for each such change from one CRD to the next.
func Compare(before, after *tree.Value) diag.List {
	c, versions := comparison{crd: after}, after.Dig("spec", "versions")
	path, places := diag.Path{diag.Key("spec"), diag.Key("versions")}, map[string]int{}
	for i, version := range versions.Items() {
		places[version.Get("name").Text()] = i
	}
	if _, hasUnknownName := places[""]; hasUnknownName || versions.Kind() != tree.List {
		return nil
	}
	for _, old := range before.Dig("spec", "versions").Items() {
		name := old.Get("name")
		if !old.Get("served").IsTrue() || name.Text() == "" || name.IsSensitive() {
			continue
		}
		c.version = name.Text()
		i, isKept := places[c.version]
		if !isKept {
			c.add(path, "the version "+c.version+" is no longer served", "serve it until no client uses it, and no object is stored in it")
			continue
		}
		version, at := versions.Items()[i], with(path, diag.Index(i))
		if served := version.Get("served"); served.IsTrue() {
			c.schemas(old.Dig("schema", "openAPIV3Schema"), version.Dig("schema", "openAPIV3Schema"), with(at, diag.Key("schema"), diag.Key("openAPIV3Schema")), "")
		} else if !served.IsUnknown() {
			c.add(with(at, diag.Key("served")), "the version "+c.version+" is no longer served", "serve it until no client uses it")
		}
	}
	if c.leftOut > 0 {
		c.found[len(c.found)-1].Message += fmt.Sprintf(" (and %d more changes of this sort)", c.leftOut)
	}
	return c.found
}

type comparison struct {
	crd     *tree.Value
	version string
	found   diag.List
	leftOut int
}

func with(path diag.Path, steps ...diag.Step) diag.Path { return append(slices.Clip(path), steps...) }

func (c *comparison) add(path diag.Path, message, help string) {
	if len(c.found) == mostFindings {
		c.leftOut++
		return
	}
	c.found = append(c.found, diag.Diagnostic{Severity: diag.Warning, Code: diag.CodeCRDChange, Path: tree.ReportedPath(path),
		Position: c.crd.Locate(path, false).Position(), Message: message, Help: help})
}

// A change is the old and the new schema of one field.
type change struct {
	*comparison
	old, now *tree.Value
	// path leads to the new schema in the CRD, and field to what it describes in an object.
	path  diag.Path
	field string
}

// warn reports what has happened to the field, at a keyword of its schema.
func (c change) warn(keyword, what string) {
	subject := "an object"
	if c.field != "" {
		subject = tree.Shorten(strings.TrimPrefix(c.field, "."), 300)
	}
	c.add(with(c.path, diag.Key(keyword)), fmt.Sprintf("in the served version %s, %s %s", c.version, subject, what), help)
}

func isKnown(mapping *tree.Value) bool {
	return !mapping.IsUnknown() && !mapping.IsOpen() && !mapping.HasSensitiveKeys()
}

func (c *comparison) schemas(old, now *tree.Value, path diag.Path, field string) {
	if old.Kind() != tree.Object || now.Kind() != tree.Object || !isKnown(old) || !isKnown(now) {
		return
	}
	this := change{c, old, now, path, field}
	if this.changesType() {
		return
	}
	this.enum()
	this.bounds()
	this.keywords()
	this.required()
	this.properties()
	c.schemas(old.Get("items"), now.Get("items"), with(path, diag.Key("items")), field+"[*]")
	c.schemas(old.Get("additionalProperties"), now.Get("additionalProperties"), with(path, diag.Key("additionalProperties")), field+".*")
}

const (
	intOrString = "x-kubernetes-int-or-string"
	preserves   = "x-kubernetes-preserve-unknown-fields"
)

func typeOf(schema *tree.Value) string {
	if schema.Get(intOrString).IsTrue() {
		return "integer or string"
	}
	if name := schema.Get("type").Text(); name != "" {
		return name
	}
	return "any"
}

// changesType passes over a new type that takes all values of the old one.
func (c change) changesType() bool {
	old, now := typeOf(c.old), typeOf(c.now)
	isWider := now == "any" || old == "integer" && now == "number" || now == "integer or string" && (old == "integer" || old == "string")
	if old == now || isWider || c.old.Get("type").IsUnknown() || c.now.Get("type").IsSensitive() || c.old.Get("type").IsSensitive() {
		return false
	}
	c.warn("type", "changes its type from "+old+" to "+now)
	return true
}

func (c change) enum() {
	old, now := c.old.Get("enum"), c.now.Get("enum")
	if now.Len() == 0 || now.HasUnknown() || old.HasUnknown() {
		return
	}
	if old.Len() == 0 {
		c.warn("enum", "takes only the values of a new enum")
		return
	}
	isKept := map[string]bool{}
	for _, value := range now.Items() {
		isKept[string(value.AppendIdentity(nil))] = true
	}
	var lost []string
	for _, value := range old.Items() {
		if !isKept[string(value.AppendIdentity(nil))] {
			lost = append(lost, value.Show())
		}
	}
	if lost != nil {
		c.warn("enum", "no longer takes "+tree.Shorten(strings.Join(lost, ", "), 300))
	}
}

// bounds are the keywords that limit a value. Sign is 1 where less is tighter.
var bounds = []struct {
	keyword, exclusive string
	sign               float64
}{
	{"maximum", "exclusiveMaximum", 1}, {"maxLength", "", 1}, {"maxItems", "", 1}, {"maxProperties", "", 1},
	{"minimum", "exclusiveMinimum", -1}, {"minLength", "", -1}, {"minItems", "", -1}, {"minProperties", "", -1},
}

func (c change) bounds() {
	for _, bound := range bounds {
		old, now := c.old.Get(bound.keyword), c.now.Get(bound.keyword)
		switch isSize := bound.exclusive == ""; {
		case now.Kind() != tree.Number || old.IsUnknown():
		case old.IsNull():
			if !isSize || bound.sign > 0 || now.Float() > 0 { // no size is below 0
				c.warn(bound.keyword, "gains a "+bound.keyword+" of "+now.Show())
			}
		case bound.sign*now.Float() < bound.sign*old.Float():
			c.warn(bound.keyword, "has a tighter "+bound.keyword+": "+now.Show()+", from "+old.Show())
		case !isSize && now.Float() == old.Float() && c.turnsOn(bound.exclusive):
			c.warn(bound.exclusive, "no longer takes its "+bound.keyword+" of "+now.Show())
		}
	}
}

func isOff(flag *tree.Value) bool { return !flag.IsTrue() && !flag.IsUnknown() }

func (c change) turnsOn(flag string) bool  { return isOff(c.old.Get(flag)) && c.now.Get(flag).IsTrue() }
func (c change) turnsOff(flag string) bool { return c.old.Get(flag).IsTrue() && isOff(c.now.Get(flag)) }

// keywords looks at the other limits. Whether one pattern takes all that another does cannot be told, so only a first one counts.
func (c change) keywords() {
	for _, keyword := range [...]string{"pattern", "multipleOf"} {
		if now := c.now.Get(keyword); c.old.Get(keyword).IsNull() && !now.IsNull() && !now.IsUnknown() {
			c.warn(keyword, "gains a "+keyword+" of "+now.Show())
		}
	}
	if c.turnsOff("nullable") {
		c.warn("nullable", "no longer takes null")
	}
	hadAny, hasAny := c.old.Get("additionalProperties"), c.now.Get("additionalProperties")
	if (c.turnsOff(preserves) && typeOf(c.now) == "object" || hadAny.Kind() == tree.Object) && hasAny.IsNull() && isOff(c.now.Get(preserves)) {
		c.warn("properties", "loses each field that the schema does not name")
	}
	const listType = "x-kubernetes-list-type"
	old, now := c.old.Get(listType), c.now.Get(listType).Text()
	if (old.IsNull() || old.Text() == "atomic") && (now == "set" || now == "map") {
		c.warn(listType, "no longer takes an item twice")
	}
}

// required passes over a field with a default, which the server fills in.
func (c change) required() {
	old := c.old.Get("required")
	if old.HasUnknown() {
		return
	}
	was := map[string]bool{}
	for _, name := range old.Strings() {
		was[name] = true
	}
	for i, name := range c.now.Get("required").Items() {
		property := c.now.Dig("properties", name.Text())
		if name.Text() != "" && !name.IsSensitive() && !was[name.Text()] && property.Get("default").IsNull() && isKnown(property) {
			message := fmt.Sprintf("in the served version %s, %s is now required", c.version, tree.Shorten(strings.TrimPrefix(c.field+"."+name.Text(), "."), 300))
			c.add(with(c.path, diag.Key("required"), diag.Index(i)), message, "give it a default, or "+help)
		}
	}
}

func (c change) properties() {
	old, now := c.old.Get("properties"), c.now.Get("properties")
	if old.HasSensitiveKeys() {
		return
	}
	others := c.now.Get("additionalProperties")
	keepsOthers := !isKnown(now) || !isOff(c.now.Get(preserves)) || !others.IsNull()
	for _, property := range old.Fields() {
		field := c.field + "." + property.Key
		switch {
		case now.Get(property.Key) != nil:
			c.schemas(property.Value, now.Get(property.Key), with(c.path, diag.Key("properties"), diag.Key(property.Key)), field)
		case others.Kind() == tree.Object:
			c.schemas(property.Value, others, with(c.path, diag.Key("additionalProperties")), field)
		case !keepsOthers && !c.isImplicit(property.Key):
			change{c.comparison, c.old, c.now, c.path, field}.warn("properties", "is removed, so stored objects lose it")
		}
	}
}

// isImplicit reports whether the server knows a field without the schema.
func (c change) isImplicit(name string) bool {
	isResource := c.field == "" || c.now.Get("x-kubernetes-embedded-resource").IsTrue()
	return c.field == ".metadata" || isResource && (name == "apiVersion" || name == "kind" || name == "metadata")
}
