package morph_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testcorpus"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/morph"
	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/schema"
)

func TestWhatTheServerAcceptsSurvivesTerraform(t *testing.T) {
	for _, project := range testcorpus.Projects(t) {
		t.Run(filepath.Base(project), func(t *testing.T) {
			t.Parallel()
			sources := []openapi.Source{openapi.Kubernetes("1.34")}
			for _, folder := range testcorpus.CRDs(project) {
				sources = append(sources, openapi.Path(folder))
			}
			registry, err := openapi.Load(sources...)
			require.NoError(t, err)
			for _, row := range testcorpus.Rows(t, project) {
				if row.Verdict != "valid" {
					continue
				}
				text, err := os.ReadFile(filepath.Join(project, row.File))
				require.NoError(t, err)
				resources, _ := manifest.Parse(row.File, text)
				require.Len(t, resources, 1)
				s, err := registry.For(resources[0])
				require.NoError(t, err)
				value, found := morph.ToSchema(resources[0], s)
				require.NoError(t, found.Err())
				payload, found := morph.Payload(throughTerraform(t, value), s)
				assert.NoError(t, found.Err(), row.File)
				assert.Equal(t, withoutDeclaredNulls(plain(resources[0]), s), payload, row.File)
			}
		})
	}
}

func withoutDeclaredNulls(value any, s *schema.Schema) any {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = withoutDeclaredNulls(item, s.Element())
		}
	case map[string]any:
		for key, entry := range value {
			declared := s.Field(key)
			if declared == nil {
				declared = s.Element()
			}
			if value[key] = withoutDeclaredNulls(entry, declared); entry == nil && declared != nil {
				delete(value, key)
			}
		}
	}
	return value
}
