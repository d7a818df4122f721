package provider

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write the reference pages anew")

// The pages stand where a registry looks for them.
func TestReferencePagesAreCurrent(t *testing.T) {
	all, err := New().GetProviderSchema(t.Context(), nil)
	require.NoError(t, err)
	pages := map[string]string{"index.md": schemaPage(t, "morph Provider", all.Provider)}
	for name, s := range all.ResourceSchemas {
		pages["resources/"+strings.TrimPrefix(name, "morph_")+".md"] = schemaPage(t, name+" (Resource)", s)
	}
	for name, s := range all.DataSourceSchemas {
		pages["data-sources/"+strings.TrimPrefix(name, "morph_")+".md"] = schemaPage(t, name+" (Data Source)", s)
	}
	for name, s := range all.EphemeralResourceSchemas {
		pages["ephemeral-resources/"+strings.TrimPrefix(name, "morph_")+".md"] = schemaPage(t, name+" (Ephemeral Resource)", s)
	}
	for name, f := range all.Functions {
		page := pageHead(name+" (Function)", f.Summary) + f.Description + "\n\n| Argument | Type | Meaning |\n|---|---|---|\n"
		for _, parameter := range f.Parameters {
			page += fmt.Sprintf("| `%s` | %s | %s |\n", parameter.Name, typeName(parameter.Type), parameter.Description)
		}
		pages["functions/"+name+".md"] = page
	}
	for name, page := range pages {
		path := filepath.Join("../../docs", name)
		if *update {
			require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o750))
			require.NoError(t, os.WriteFile(path, []byte(page), 0o600))
		}
		written, _ := os.ReadFile(path)
		assert.Equal(t, page, string(written), "run: go test ./internal/provider -run Reference -update")
	}
}

func pageHead(title, description string) string {
	return fmt.Sprintf("---\npage_title: %q\n---\n\n<!-- Generated from the provider's schema. -->\n\n# %s\n\n%s\n\n", title, title, description)
}

func schemaPage(t *testing.T, title string, s *tfprotov6.Schema) string {
	return pageHead(title, s.Block.Description) + "| Name | Type | Use | Meaning |\n|---|---|---|---|\n" + rowsOf(t, "", s.Block)
}

func rowsOf(t *testing.T, prefix string, block *tfprotov6.SchemaBlock) (rows string) {
	assert.NotEmpty(t, block.Description, prefix)
	rank := func(a *attribute) int { return slices.Index([]bool{a.Required, a.Optional, a.Computed}, true) }
	for _, a := range slices.SortedStableFunc(slices.Values(block.Attributes), func(a, b *attribute) int { return cmp.Compare(rank(a), rank(b)) }) {
		assert.NotEmpty(t, a.Description, prefix+a.Name)
		use := []string{"required", "optional", "read-only"}[rank(a)]
		if a.WriteOnly {
			use += ", write-only"
		} else if a.Sensitive {
			use += ", sensitive"
		}
		rows += fmt.Sprintf("| `%s%s` | %s | %s | %s |\n", prefix, a.Name, typeName(a.Type), use, a.Description)
	}
	for _, nested := range block.BlockTypes {
		form := map[int64]string{0: "blocks", 1: "block"}[nested.MaxItems]
		rows += fmt.Sprintf("| `%s%s` | %s | optional | %s |\n", prefix, nested.TypeName, form, nested.Block.Description)
		rows += rowsOf(t, prefix+nested.TypeName+".", nested.Block)
	}
	return rows
}

func typeName(t tftypes.Type) string {
	switch t := t.(type) {
	case tftypes.List:
		return "list(" + typeName(t.ElementType) + ")"
	case tftypes.Map:
		return "map(" + typeName(t.ElementType) + ")"
	}
	return strings.ToLower(strings.NewReplacer("tftypes.", "", "DynamicPseudoType", "any").Replace(t.String()))
}
