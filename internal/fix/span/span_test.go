package span_test

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/fix/span"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers: [{name: a, image: a}]\n"

// marker returns a function that judges a rendered text, and marks its findings in the text that was written.
func marker(t testing.TB) func(rendered, written string) []*diag.Diagnostic {
	catalog, err := load.New("1.34")
	require.NoError(t, err)
	registry, judges := catalog.Registry(), new(server.Server)
	judge := func(value *tree.Value) (*kinds.Node, diag.List) {
		handle, err := registry.For(value)
		if missing, isMissing := errors.AsType[*kinds.LookupError](err); isMissing {
			return nil, diag.List{missing.Diagnostic}
		}
		return handle.Node(), judges.Judge(context.Background(), server.Request{Object: value, Kind: handle.Kind()})
	}
	return func(rendered, written string) (marked []*diag.Diagnostic) {
		value, _ := yamljson.Document{Text: []byte(rendered), Start: tree.Pos{Line: 1, Column: 1}}.Parse()
		_, found := judge(value)
		for i := range found {
			marked = append(marked, &found[i])
		}
		span.Mark(span.Resource{Value: value, Lines: source.NewLines(func(string) []byte { return []byte(written) }), Judge: judge}, marked)
		return marked
	}
}

func TestAFindingIsMarkedByWhatItsSourceSpells(t *testing.T) {
	mark := marker(t)
	for _, c := range []struct {
		rendered, written, marked string
		exact                     bool
		fix                       string
	}{
		{rendered: pod + "  hostnme: a", marked: "hostnme", exact: true, fix: `Change to "hostname"`},
		{rendered: pod + `  "hostnme" : a`, marked: `"hostnme"`, exact: true, fix: `Change to "hostname"`},
		{rendered: pod + "  restartPolicy: never # why", marked: "never", exact: true, fix: `Change to "Never"`},
		{rendered: pod + "  nodeSelector: {🛒: a, é: 010}", marked: "010", exact: true, fix: "Put it in quotes"},
		{rendered: pod + "  restartPolicy: it, or [that]", marked: "it, or [that]", exact: true},
		{rendered: pod + "  restartPolicy: 'it''s'", marked: "'it''s'", exact: true},
		{rendered: pod + "  hostIPD: true", marked: "hostIPD", exact: true},
		{rendered: pod + "  hostPDI: sure", marked: "hostPDI", exact: true},
		{rendered: pod + "  hostname: a\n  hostnme: b", marked: "hostnme", exact: true},
		{rendered: pod + "  os: {}", marked: "os"},
		{rendered: pod + "  restartPolicy: never", written: pod + "  restartPolicy: nevermore", marked: "nevermore"},
		{rendered: pod + "  restartPolicy: never", written: pod + "  restartPolicy: never {{ .a }}", marked: "never"},
		{rendered: pod + "  hostname: 1", written: pod + "  hostname: {{ .a }}", marked: "{"},
		{rendered: "apiversion" + strings.TrimPrefix(pod, "apiVersion"), marked: "apiversion", exact: true, fix: `Change to "apiVersion"`},
		{rendered: "apiVersion: rbac.authorization.k8s.io/v1beta1\nkind: Role\nmetadata: {name: a}", marked: "rbac.authorization.k8s.io/v1beta1",
			exact: true, fix: `Change to "rbac.authorization.k8s.io/v1"`},
		{rendered: "apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: a}\nspec: {selector: {}}", marked: "policy/v1beta1", exact: true},
	} {
		written := cmp.Or(c.written, c.rendered)
		all := mark(c.rendered, written)
		require.NotEmpty(t, all, written)
		found := all[len(all)-1]
		line := []rune(strings.Split(written, "\n")[found.Position.Line-1])
		assert.Equal(t, c.marked, string(line[found.Position.Column-1:found.End.Column-1]), written)
		assert.Equal(t, c.exact, found.Exact, written)
		if assert.Equal(t, c.fix != "", len(found.Edits) > 0, written) && c.fix != "" {
			assert.Equal(t, c.fix, span.Describe(found.Edits))
		}
	}
}

func FuzzAnEditStaysInsideItsMark(f *testing.F) {
	mark := marker(f)
	f.Add(pod+"  hostnme: 1", pod+"  'hostnme\": 1")
	f.Add(pod+"  hostname: 1", pod+"  hostname: 1")
	f.Fuzz(func(t *testing.T, rendered, written string) {
		for _, found := range mark(rendered, written) {
			for _, edit := range found.Edits {
				assert.True(t, found.Exact && found.Position.Column <= edit.Start.Column && edit.End.Column <= found.End.Column)
			}
		}
	})
}
