package conform_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/testkit/testinput"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

func show(t *testing.T, v *tree.Value) string {
	text, err := json.Marshal(v.WithUnknownsAs(tree.NewString("?", tree.Pos{})).ToExactGo())
	require.NoError(t, err)
	return string(text)
}

func summary(found diag.List) string {
	var lines []string
	for _, d := range found {
		lines = append(lines, strings.Join(strings.Fields(string(d.Severity)+" "+d.Path.String()+" "+d.Message+" "+d.Suggestion+" "+d.Help), " "))
	}
	return strings.Join(lines, "; ")
}

func TestAResourceIsMadeToFit(t *testing.T) {
	registry := testinput.Registry(t, "1.34")
	for _, row := range []struct {
		spec       string
		convert    bool
		fits, want string
	}{
		{`{hostname: a, nodeName: null}`, false, `{"hostname":"a"}`, ``},
		{`{hostnme: a}`, false, `{"hostname":"?"}`, `error spec.hostnme unknown field hostname`},
		{`{hostname: 1}`, false, `{"hostname":"?"}`, `error spec.hostname is the number 1, but must be a string put it in quotes`},
		{`{priority: "1"}`, false, `{"priority":"?"}`, `error spec.priority is the string "1", but must be an integer remove the quotes`},
		{`{priority: "1", hostname: 1, hostPID: "true"}`, true, `{"hostPID":true,"hostname":"1","priority":1}`, ``},
		{`{priority: 3000000000}`, true, `{"priority":"?"}`, `but must be a 32-bit integer`},
		{`{overhead: {cpu: much}}`, false, `{"overhead":{"cpu":"?"}}`, `but must be a quantity`},
		{`{volumes: {name: a}}`, false, `{"volumes":"?"}`, `make it an item of a list`},
		{`{runAsUser: 1}`, false, `{}`, `securityContext`},
		{`{dnsConfig: {hostname: a}}`, false, `{"dnsConfig":{}}`, `move it one level up`},
		{`{volumes: [{name: a}, {name: a}]}`, false, `{"volumes":[{"name":"a"},{"name":"a"}]}`, `warning spec.volumes[1] has the same "name" as item 0`},
	} {
		pod := testinput.Value(t, "{apiVersion: v1, kind: Pod, spec: "+row.spec+"}")
		c := findings.New(pod)
		fitted := conform.Resource(c, pod, testinput.Kind(t, registry, pod), conform.Options{Convert: row.convert})
		assert.Equal(t, row.fits, show(t, fitted.Get("spec")), row.spec)
		assert.Contains(t, summary(c.Diagnostics()), row.want)
		assert.Equal(t, row.want == "", c.Len() == 0, row.spec)
	}
}

func TestARequestIsMadeToFit(t *testing.T) {
	node := testinput.Definition(t, `{T: {properties: {size: {type: integer}, name: {type: string}, note: {type: string, nullable: true},
  any: {items: true}, must: {required: [a], properties: {a: {type: string}}}, set: {x-kubernetes-list-type: set, items: {type: string}}}, additionalProperties: true}}`).Node()
	for request, want := range map[string][2]string{
		`size: 18446744073709551615`: {`{"size":18446744073709551615}`, ``},
		`any: {a: 1}`:                {`{"any":{"a":1}}`, ``},
		`{name: null, note: null}`:   {`{"note":null}`, `warning name is null, which the schema does not allow, so it is left out`},
		`must: {a: null}`:            {`{"must":{"a":"?"}}`, `error must.a is null, but must be a string give it a value`},
		`must: {a: x, other: 1}`:     {`{"must":{"a":"x"}}`, `error must.other unknown field`},
		`set: [a, a]`:                {`{"set":["a","a"]}`, `error set[1] repeats item 0, but the list is a set`},
	} {
		value := testinput.Value(t, request)
		c := findings.New(value)
		assert.Equal(t, want[0], show(t, conform.Value(c, value, node, conform.Options{})), request)
		assert.Contains(t, summary(c.Diagnostics()), want[1])
		assert.Equal(t, want[1] == "", c.Len() == 0, request)
	}
}

func TestLenientKeepsWhatCanBeMadeToFit(t *testing.T) {
	node := testinput.Definition(t, `{T: {properties: {a: {type: integer}, b: {type: string}, c: {items: {type: boolean}}, d: {type: string}}}}`).Node()
	response := testinput.Value(t, `{a: "1", b: [x], c: ["true", 2], d: null, e: 1}`)
	assert.Equal(t, `{"a":1,"c":[true,null]}`, show(t, conform.Lenient(response, node)))
}

func TestWithoutReadOnly(t *testing.T) {
	node := testinput.Definition(t, `{T: {additionalProperties: {items: {oneOf: [
  {required: [made], properties: {made: true, id: {readOnly: true}}}, {required: [named], properties: {named: true, id: true}}]}}}}`).Node()
	var set []string
	request := conform.WithoutReadOnly(testinput.Value(t, `a: [{made: 1, id: 1}, {named: 1, id: 2}, {made: 1, id: null}]`), node,
		func(path diag.Path) { set = append(set, path.String()) })
	assert.Equal(t, `{"a":[{"made":1},{"id":2,"named":1},{"made":1}]}`, show(t, request))
	assert.Equal(t, []string{"a[0].id"}, set)
}
