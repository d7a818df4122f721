package load

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func blockCRD(kind string) string {
	return "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n  group: example.com\n  names: {kind: " + kind +
		"}\n  versions:\n  - {name: v1, served: true, schema: {openAPIV3Schema: {type: object}}}\n"
}

// requireSameIndex compares a file that can be indexed by its head with the same text in memory, which cannot.
func requireSameIndex(t *testing.T, text string) Index {
	t.Helper()
	files, err := FS(fstest.MapFS{"a.yaml": {Data: []byte(text)}})
	require.NoError(t, err)
	catalog, err := New("")
	require.NoError(t, err)
	indexes, err := catalog.Add(append(files, Bytes("a.yaml", []byte(text))))
	require.NoError(t, err)
	require.Equal(t, indexes[1].Problems, indexes[0].Problems)
	require.Len(t, indexes[0].Entries, len(indexes[1].Entries))
	for i, entry := range indexes[1].Entries {
		require.Equal(t, entry.Names, indexes[0].Entries[i].Names)
		require.Equal(t, entry.Origin, indexes[0].Entries[i].Origin)
	}
	return indexes[0]
}

func TestALaterDocumentIsFoundAtEveryPlaceInAChunk(t *testing.T) {
	first := "\uFEFF# licence\n---\n" + blockCRD("A")
	for _, boundary := range []int{chunkSize, 2 * chunkSize} {
		for shift := -6; shift <= 2; shift++ {
			padded := first + "#" + strings.Repeat("-", boundary+shift-len(first)-1)
			_, err := requireSameIndex(t, padded).Entries[0].Load()
			require.NoError(t, err)
			require.Len(t, requireSameIndex(t, padded+"\n---\n"+blockCRD("B")).Entries, 2, "%d%+d", boundary, shift)
		}
	}
}

func FuzzIndexByHead(f *testing.F) {
	f.Add(blockCRD("A"))
	f.Add("openapi: 3.0.0\ninfo: [\n---\n" + blockCRD("A"))
	f.Add(strings.ReplaceAll(blockCRD("A")+"--- x\n"+blockCRD("B"), "\n", "\r\n"))
	f.Fuzz(func(t *testing.T, text string) { requireSameIndex(t, text) })
}
