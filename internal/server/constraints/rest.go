package constraints

import (
	"net/url"
	"regexp"
	"strings"
	"sync"

	"k8s.io/kube-openapi/pkg/validation/strfmt"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/jsonschema"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// request checks the body of a request to an API that is not Kubernetes'. It is
// checked as it is sent, with no defaults.
func (w *walker) request(v *tree.Value, node *kinds.Node) {
	conform.WithoutReadOnly(v, node, func(path diag.Path) {
		w.Errorf(diag.CodeValue, "is read-only, so only the server sets it").Below(path...).AtKey().WithHelp("leave it out")
	})
	jsonschema.Check(w.Collector, v, node.Schemas, restFormat)
	w.kubernetesParts(v, node)
}

// kubernetesParts checks the parts of a request whose schemas are Kubernetes' own.
func (w *walker) kubernetesParts(v *tree.Value, node *kinds.Node) {
	if node == nil || !node.Plain {
		w.value(stored.SchemaDefaults(v, node), node, node)
		return
	}
	if node = node.For(v); node.Constraints != nil {
		w.branches(stored.SchemaDefaults(v, node), node.Constraints, node)
	}
	below := func(step diag.Step, member *tree.Value, node *kinds.Node) {
		w.Push(step)
		w.kubernetesParts(member, node)
		w.Pop()
	}
	for i, item := range v.Items() {
		below(diag.Index(i), item, node.Items)
	}
	for _, field := range v.Fields() {
		below(diag.Key(field.Key), field.Value, node.Field(field.Key))
	}
}

var isoDuration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^P(\d+[YMWD])*(T(\d+([.,]\d+)?[HMS])+)?$`)
})

// restFormat checks the formats that Kubernetes' server knows, and also takes what
// JSON Schema means by one where that server is stricter.
func restFormat(format, text string) string {
	wanted := formatName(format, 0)
	if wanted == "" || strfmt.Default.Validates(format, text) {
		return ""
	}
	switch format {
	case "byte":
		if text == "" {
			return ""
		}
	case "duration":
		if text != "P" && isoDuration().MatchString(text) {
			return ""
		}
		return "a duration like PT1H30M"
	case "uri":
		if parsed, err := url.Parse(text); err == nil && parsed.IsAbs() {
			return ""
		}
	case "date-time":
		if strfmt.IsDateTime(strings.Replace(text, ":59:60", ":59:59", 1)) { // a leap second
			return ""
		}
	}
	return wanted
}
