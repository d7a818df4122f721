package plan_test

import (
	"fmt"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/testkit/testplan"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/plan"
	"github.com/morphcheck/morphcheck/schema"
)

var registry = sync.OnceValues(func() (*schema.Registry, error) { return openapi.Load(openapi.Path("testdata/crate.yaml")) })

// world plays Terraform, with its checks, and a server that stores what it is
// sent, with the schema's defaults.
type world struct {
	t       require.TestingT
	planner plan.Planner
	// settings has the resource's attributes other than manifest.
	settings, state plan.State
	live            *tree.Value
	// admit plays a mutating webhook.
	admit  func(*tree.Value) *tree.Value
	writes []*plan.Write
}

func newWorld(t require.TestingT) *world {
	schemas, err := registry()
	require.NoError(t, err)
	return &world{t: t, planner: plan.Planner{Schemas: schemas}, admit: func(v *tree.Value) *tree.Value { return v }}
}

// parse reads YAML, in which the string "?" is an unknown.
func (w *world) parse(text string) *tree.Value {
	values, found := manifest.Parse("test.yaml", []byte(text))
	require.NoError(w.t, found.Err())
	return (*tree.Value)(values[0]).Rewrite(func(part *tree.Value) *tree.Value {
		if part.Text() == "?" {
			return tree.NewUnknown(tree.Pos{})
		}
		return part
	})
}

func (w *world) config(written *tree.Value) plan.State {
	config := w.settings
	_, config.Manifest = w.wire(tfvalue.Build(written, nil))
	return config
}

// wire passes a value through Terraform's own decoder and encoder.
func (w *world) wire(value tftypes.Value) (cty.Value, tftypes.Value) {
	sent, err := tfprotov6.NewDynamicValue(tftypes.DynamicPseudoType, value)
	require.NoError(w.t, err)
	decoded, err := msgpack.Unmarshal(sent.MsgPack, cty.DynamicPseudoType)
	require.NoError(w.t, err)
	sent.MsgPack, err = msgpack.Marshal(decoded, cty.DynamicPseudoType)
	require.NoError(w.t, err)
	value, err = sent.Unmarshal(tftypes.DynamicPseudoType)
	require.NoError(w.t, err)
	return decoded, value
}

func (w *world) plan(written *tree.Value) plan.Change {
	change, found := w.planner.Plan(w.state, w.config(written))
	require.NoError(w.t, found.Err())
	_, change.Planned.Object = w.wire(change.Planned.Object)
	return change
}

// apply plans, applies, refreshes, and requires that nothing is left to do.
func (w *world) apply(written *tree.Value) {
	change := w.plan(written)
	require.False(w.t, change.Replace)
	state := change.Planned
	if !state.Object.IsFullyKnown() {
		write, found := w.planner.Apply(w.state, state, w.object())
		require.NoError(w.t, found.Err())
		w.store(write)
		state, _ = write.Result(w.object(), w.object())
		require.True(w.t, state.Object.IsFullyKnown())
		w.requireKept(change.Planned.Object, state.Object)
	}
	w.state = state
	w.refresh()
	require.True(w.t, w.plan(written).Planned.Object.Equal(w.state.Object), "the second plan is not empty")
}

func (w *world) store(write *plan.Write) {
	w.writes = append(w.writes, write)
	body, _ := tree.FromGo(write.Body)
	schemas, _ := registry()
	s, _ := schemas.For((*manifest.Value)(body))
	w.live = w.admit(stored.SchemaDefaults(body, (*kinds.Handle)(s).Node()))
	w.change("metadata.resourceVersion", fmt.Sprintf("'%d'", len(w.writes)))
	w.change("metadata.namespace", "default")
}

func (w *world) object() map[string]any {
	object, _ := w.live.ToGo().(map[string]any)
	return object
}

func (w *world) refresh() {
	state, err := w.planner.Read(w.state, w.object())
	require.NoError(w.t, err)
	_, state.Object = w.wire(state.Object)
	w.state = state
}

// change plays someone who edits the live object.
func (w *world) change(path, value string) { w.live = w.with(w.live, path, value) }

func (w *world) with(v *tree.Value, path, value string) *tree.Value {
	key, rest, deeper := strings.Cut(path, ".")
	switch {
	case deeper:
		return v.With(key, w.with(v.Get(key), rest, value))
	case value == "":
		return v.Without(key)
	}
	return v.With(key, w.parse("value: "+value).Get("value"))
}

// requireKept is the check behind "inconsistent final plan" and "inconsistent result after apply".
func (w *world) requireKept(planned, actual tftypes.Value) {
	require.NoError(w.t, testplan.Kept(planned, actual))
}

// leaves returns the values of an object by path: "?" for unknown, and no nulls.
func leaves(value tftypes.Value) map[string]string {
	found := map[string]string{}
	var walk func(v *tree.Value, path string)
	walk = func(v *tree.Value, path string) {
		for _, field := range v.Fields() {
			walk(field.Value, strings.TrimPrefix(path+"."+field.Key, "."))
		}
		for i, item := range v.Items() {
			walk(item, fmt.Sprintf("%s[%d]", path, i))
		}
		if v.IsUnknown() {
			found[path] = "?"
		} else if !v.IsNull() && v.Kind() != tree.List && v.Kind() != tree.Object {
			found[path] = v.Literal()
		}
	}
	read, _ := tfvalue.Read(value)
	walk(read, "")
	return found
}

// changes returns the leaves that a plan would show.
func (w *world) changes(written *tree.Value) map[string]string {
	before, after := leaves(w.state.Object), leaves(w.plan(written).Planned.Object)
	for path, value := range before {
		if after[path] == value {
			delete(after, path)
		}
	}
	return after
}

func (w *world) crate(spec string) *tree.Value {
	return w.parse("{apiVersion: example.com/v1, kind: Crate, metadata: {name: a, namespace: default}, spec: " + spec + "}")
}

func (w *world) deployment(container string) *tree.Value {
	return w.parse(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, namespace: default, labels: {tier: web}},
  spec: {replicas: 2, selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: main, ` + container + `}]}}}}`)
}

func (w *world) lastBody() *tree.Value {
	body, _ := tree.FromGo(w.writes[len(w.writes)-1].Body)
	return body
}

func textOf(found diag.List) string {
	var text strings.Builder
	for _, d := range found {
		fmt.Fprintln(&text, d.Error(), d.Help)
	}
	return text.String()
}
