package manifest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/manifest"
)

func TestParseGivesEachResourceAndEachMistake(t *testing.T) {
	resources, found := manifest.Parse("a.yaml", []byte("\ufeffapiVersion: v1\r\nkind: List\r\nitems:\r\n"+
		"- {apiVersion: v1, kind: Pod, metadata: {name: a}}\r\n- {apiVersion: v1, kind: Pod, metadata: {name: b}}\r\n---\r\nkind: a: b\r\n"))
	assert.Len(t, resources, 2)
	require.Len(t, found, 1)
	assert.Equal(t, diag.CodeSyntax, found[0].Code)
	assert.Equal(t, 7, found[0].Position.Line)
}
