//go:build acceptance

package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/testkit/testcluster"
	in "github.com/morphcheck/morphcheck/internal/testkit/testinput"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Each update gets the server's verdict from a manifest and from both kinds of export,
// and from an export it ends in the very object that the server would store.
func TestUpdatesAgreeWithARealServer(t *testing.T) {
	cluster, registry := testcluster.Start(t), in.Registry(t, "1.34", thingCRD)
	_, _, err := cluster.Apply(t, in.Value(t, thingCRD))
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		_, _, err := cluster.Apply(t, in.Value(t, thing("")), "--dry-run=server")
		return err == nil
	}, time.Minute, 200*time.Millisecond)

	_, _, err = cluster.Apply(t, in.Value(t, deployment("", nullKey)))
	require.NoError(t, err)
	_, _, err = cluster.Apply(t, in.Value(t, deployment("", nullKey)))
	require.ErrorContains(t, err, "ports[1].name: Duplicate value")

	for i, u := range updates {
		named := func(text string) *tree.Value {
			return in.Value(t, strings.Replace(text, "{name: a", fmt.Sprintf("{namespace: default, name: a%d", i), 1))
		}
		old, manifest := named(u.old), named(u.new)
		export, _, err := cluster.Apply(t, old)
		require.NoError(t, err, u.name)
		applied, _, refusal := cluster.Apply(t, manifest, "--dry-run=server")
		assert.Equal(t, strings.HasPrefix(u.want, "error"), refusal != nil, "%s: %v", u.name, refusal)

		kind := in.Kind(t, registry, manifest)
		plain := stored.EditMetadata(export, func(metadata *tree.Value) *tree.Value { return metadata.Without("managedFields") })
		for form, base := range map[string]*tree.Value{"export": export, "export without managedFields": plain} {
			got, found := new(server.Server).DryRun(t.Context(), server.Request{Object: manifest, Old: base, Kind: kind})
			want := u.want
			if base == plain && u.name == "a Job's selector goes" {
				want = "" // the export equals that of a Job which never set a selector, and whose update the server accepts
			}
			assert.Equal(t, want, in.Outcome(slices.DeleteFunc(found, isServerWarning)), "%s, from an %s", u.name, form)
			if refusal == nil {
				assert.Equal(t, stored.WithoutServerFields(applied, kind).ToGo(), got.ToGo(), "%s, from an %s", u.name, form)
			}
		}
	}
}
