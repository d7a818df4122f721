package manifests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

const configMap = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"key": "%s"}}`

func change(address, fields string) string {
	resourceType, _, _ := strings.Cut(address, ".")
	fields = strings.NewReplacer("OLD", fmt.Sprintf(configMap, "old"), "NEW", fmt.Sprintf(configMap, "new")).Replace(fields)
	return fmt.Sprintf(`{"address": %q, "mode": "managed", "type": %q, "change": {%s}}`, address, resourceType, fields)
}

func planned(t *testing.T, rest string, changes ...string) []*Resource {
	plan, found := yamljson.ParseJSON("plan.json", []byte(`{"format_version": "1.2", `+rest+`"resource_changes": [`+strings.Join(changes, ",")+"]}"))
	require.Empty(t, found)
	require.True(t, IsPlan(plan))
	return Planned(plan)
}

func TestAPlansBeforeIsTheBaseOfAnUpdate(t *testing.T) {
	var got []string
	for _, r := range planned(t, "",
		change("morph_manifest.updated", `"actions": ["update"], "before": {"manifest": OLD}, "after": {"manifest": NEW}`),
		change("kubernetes_manifest.imported", `"actions": ["update"], "before": {"manifest": null, "object": OLD}, "after": {"manifest": NEW}`),
		change("kubectl_manifest.text", `"actions": ["update"], "before": {"yaml_body": "data: {key: old}"}, "after": {"yaml_body": "a: b"}`),
		change("morph_manifest.replaced", `"actions": ["delete", "create"], "before": {"manifest": OLD}, "after": {"manifest": NEW}`),
		change("morph_manifest.made", `"actions": ["create"], "before": null, "after": {"manifest": NEW}`),
		change("morph_manifest.deleted", `"actions": ["delete"], "before": {"manifest": OLD}, "after": null`),
	) {
		got = append(got, fmt.Sprint(r.Address, " ", r.Old.Dig("data", "key").Text(), " ", r.Create))
	}
	assert.Equal(t, []string{"morph_manifest.updated old false", "kubernetes_manifest.imported old false", "kubectl_manifest.text old false",
		"morph_manifest.replaced  true", "morph_manifest.made  false"}, got)
}

func TestAPlansMarksAreKept(t *testing.T) {
	r := planned(t, "", change("morph_manifest.a", `"actions": ["update"], "before": {"manifest": OLD}, "before_sensitive": {"manifest": true},
		"after": {"manifest": NEW, "sensitive_fields": ["metadata.name"]}, "after_sensitive": {"manifest": {"data": true}}, "after_unknown": {"manifest": {"immutable": true}}`))[0]
	assert.True(t, r.Values[0].Get("data").HasSensitiveKeys())
	assert.True(t, r.Values[0].Dig("metadata", "name").IsSensitive())
	assert.True(t, r.Values[0].Get("immutable").IsUnknown())
	assert.True(t, r.Old.Dig("data", "key").IsSensitive())
}

func TestDuplicatesInAPlan(t *testing.T) {
	const made, kept = `"actions": ["create"], "after": {"manifest": NEW}`, `"actions": ["no-op"], "before": {"manifest": NEW}, "after": {"manifest": NEW}`
	const elsewhere = `"configuration": {"root_module": {"resources": [{"address": "morph_manifest.b", "provider_config_key": "morph.east"}]}},`
	for _, test := range []struct {
		rest, first, second string
		want                diag.Severity
	}{
		{"", made, made, diag.Error}, {"", kept, made, diag.Error}, {"", kept, kept, diag.Warning},
		{"", made, made + `, "importing": {"id": "a"}`, diag.Warning}, {elsewhere, made, made, ""},
	} {
		resources, objects := planned(t, test.rest, change("morph_manifest.a", test.first), change("morph_manifest.b", test.second)), Objects{}
		objects.Add(resources[0])
		objects.Add(resources[1])
		assert.Nil(t, objects.Duplicate(resources[0], kinds.Namespaced))
		var got diag.Severity
		if found := objects.Duplicate(resources[1], kinds.Namespaced); found != nil {
			got = found.Severity
		}
		assert.Equal(t, test.want, got, test)
	}
}

func FuzzPlan(f *testing.F) {
	f.Add(`{"resource_changes": [` + change(`kubectl_manifest.a["b"]`, `"before": {"object": OLD}, "after": {"yaml_body": "a: [b]"}, "after_sensitive": true`) + "]}")
	f.Add(`{"values": {"root_module": {"resources": [{"type": "morph_patch", "index": "{", "values": {"manifest": {"a": [1]}}, "sensitive_values": {"manifest": {"a": [true]}}}]}}}`)
	f.Fuzz(func(_ *testing.T, text string) {
		plan, _ := yamljson.ParseJSON("plan.json", []byte(text))
		objects := Objects{}
		for _, r := range Planned(plan) {
			objects.Add(r)
			_ = objects.Duplicate(r, kinds.Namespaced)
			r.Stored()
		}
	})
}
