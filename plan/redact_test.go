package plan_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/bundle"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/plan"
	"github.com/morphcheck/morphcheck/validate"
)

func TestRedact(t *testing.T) {
	w := newWorld(t)
	w.apply(w.deployment(`image: "example.com/tiger-lily:1", workingDir: replicas, args: [s3cr, abc, "a<b>&lily", "one\nthe second line"], ports: [{containerPort: 70000}]`))
	for message, want := range map[string]string{
		`Deployment.apps "a" is invalid: spec.replicas: Invalid value: 2: must be even`:            `Deployment.apps "a" is invalid: spec.replicas: Invalid value: (hidden): must be even`,
		`[x: Invalid value: {"a":"b: c","d":[1, 2]}: field is immutable, y: Duplicate value: "q"]`: `[x: Invalid value: (hidden): field is immutable, y: Duplicate value: (hidden)]`,
		`x: Unsupported value: "Respelled": supported values: "A", "B"`:                            `x: Unsupported value: (hidden): supported values: "A", "B"`,
		`x: Invalid value: "tier": is a bad key`:                                                   `x: Invalid value: "tier": is a bad key`,
		`denied: image example.com/tiger-lily:1 of container "main" is unsigned`:                   `denied: image (hidden) of container "main" is unsigned`,
		`denied: repository "tiger-lily" is unknown`:                                               `denied: repository (hidden) is unknown`,
		`denied: s3cr is weak, so is "abc", and port 70000 is high`:                                `denied: (hidden) is weak, so is "(hidden)", and port (hidden) is high`,
		`denied: a\u003cb\u003e\u0026lily; the second line`:                                        `denied: (hidden); (hidden)`,
		`conflict with "tuner": .spec.containers[name="main"].image`:                               `conflict with "tuner": .spec.containers[name="main"].image`,
	} {
		assert.Equal(t, want, w.writes[0].Redact(message))
	}
}

// Each string of a manifest in turn becomes the planted one, which most rules refuse.
func TestNoFindingQuotesAValue(t *testing.T) {
	w := newWorld(t)
	w.planner.Validator = validate.New()
	files, err := filepath.Glob("../internal/testkit/differential/testdata/*.yaml")
	require.NoError(t, err)
	findings := 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		manifests, err := bundle.Decode(file, string(text))
		require.NoError(t, err)
		for _, written := range manifests {
			for _, value := range []string{"Tiger_Lily/!", "tiger-lily"} {
				for _, field := range written.Without("apiVersion", "kind").Fields() {
					spoiled := field.Value.Rewrite(func(part *tree.Value) *tree.Value {
						if part.Kind() == tree.String {
							return tree.NewString(value, tree.Pos{})
						}
						return part
					})
					if field.Key == "metadata" {
						spoiled = w.with(spoiled, "name", "a").Without("namespace")
					}
					_, found := w.planner.Plan(plan.State{}, w.config(written.With(field.Key, spoiled)))
					assert.NotRegexp(t, "(?i)tiger", textOf(found), "%s, %s", file, field.Key)
					findings += len(found)
				}
			}
		}
	}
	assert.Greater(t, findings, 500)
}
