package features

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/kinds/builtin"
	in "github.com/morphcheck/morphcheck/internal/testkit/testinput"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func TestEnabled(t *testing.T) {
	for _, row := range []struct {
		settings string
		gate     Gate
		minor    int
		want     bool
	}{
		{"", ImageVolume, 34, false},
		{"", ImageVolume, 35, true},
		{"", EnvFiles, 33, false},
		{" ImageVolume = true, ", ImageVolume, 31, true},
		{"kube:ImageVolume=1", ImageVolume, 34, true},
		{"ImageVolume=true,ImageVolume=false", ImageVolume, 35, false},
		{"AllAlpha=true", EnvFiles, 34, true},
		{"AllAlpha=true", EnvFiles, 33, false},
		{"AllAlpha=true", ImageVolume, 34, false},
		{"AllBeta=true", ImageVolume, 34, true},
		{"AllBeta=false", ImageVolume, 36, true},
		{"EnvFiles=false,AllAlpha=true", EnvFiles, 34, false},
		{"SidecarContainers=true", "SidecarContainers", 38, true},
	} {
		gates, err := Parse(row.settings)
		require.NoError(t, err)
		require.NoError(t, gates.Validate(row.minor))
		assert.Equal(t, row.want, gates.Enabled(row.gate, row.minor), "%+v", row)
	}
}

func TestWrongSettings(t *testing.T) {
	for settings, want := range map[string]string{
		"ImageVolume":        `"ImageVolume" must be ImageVolume=true or ImageVolume=false`,
		"ImageVolume=yes":    `"ImageVolume=yes" must be ImageVolume=true or ImageVolume=false`,
		"ImageVolumes=true":  `unknown feature gate "ImageVolumes"; did you mean "ImageVolume"?`,
		"=true":              `unknown feature gate ""`,
		"JobManagedBy=false": "the feature gate JobManagedBy cannot be false in Kubernetes 1.35",
		"CgroupOptions=true": "the feature gate CgroupOptions cannot be true in Kubernetes 1.35",
	} {
		gates, err := Parse(settings)
		if err == nil {
			err = gates.Validate(35)
		}
		assert.EqualError(t, err, want)
	}
}

func TestEveryLineOfTheTableIsRead(t *testing.T) {
	for line := range strings.Lines(gatesText) {
		assert.Regexp(t, `^(#.*|\w+( \d\d:(alpha|beta|beta-off|on|off|always|never))+)\n$`, line)
	}
}

func TestNamedGatesAndFieldsExist(t *testing.T) {
	names, err := os.ReadFile("names.go")
	require.NoError(t, err)
	for _, match := range regexp.MustCompile(`(\w+) +Gate = "(\w+)"`).FindAllStringSubmatch(string(names), -1) {
		assert.Equal(t, match[1], match[2])
		assert.Contains(t, histories(), Gate(match[2]))
	}
	releases := builtin.Releases()
	newest, err := builtin.Open(releases[len(releases)-1])
	require.NoError(t, err)
	for field, gate := range gateOfField() {
		assert.NotEmpty(t, histories()[gate], gate)
		definition, _ := newest.Definition(field.definition)
		assert.True(t, strings.Contains(string(definition), `"`+field.key+`":`), field)
	}
}

func TestDrop(t *testing.T) {
	pod := func(spec string) *tree.Value { return in.Value(t, in.Object("v1 Pod", "spec: {"+spec+"}")) }
	kind := in.Kind(t, in.Registry(t, "1.34"), pod(""))
	written := pod("hostnameOverride: a, hostUsers: false, containers: [{lifecycle: {stopSignal: SIGINT}}]")
	assert.Equal(t, pod("hostUsers: false, containers: [{}]").ToGo(), Gates{}.Drop(written, kind).ToGo())

	alpha, err := Parse("AllAlpha=true")
	require.NoError(t, err)
	assert.Same(t, written, alpha.Drop(written, kind))
	assert.Zero(t, testing.AllocsPerRun(10, func() { alpha.Drop(written, kind) }))
}
