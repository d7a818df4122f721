//go:build acceptance

package morphcheck

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheManualsInstallOfTheProviderPlansTheExample(t *testing.T) {
	scripts := blocks(t, "sh")
	i := slices.IndexFunc(scripts, func(script string) bool { return strings.Contains(script, providerInstall) })
	require.NotEqual(t, -1, i)
	home := t.TempDir()
	// Go keeps its caches and settings; all else gets a new home, where tofu also works.
	prelude := `eval "$(go env | grep -E '^GO(CACHE|MODCACHE|ENV)=' | sed 's/^/export /')"
export HOME=` + home + `
cp -r examples "$HOME"
tofu() { command tofu -chdir="$HOME/examples/terraform" "$@"; }
`
	output, err := shell(".", prelude+scripts[i]+"\ntofu plan -no-color", "CHECKPOINT_DISABLE=1", "TF_CLI_CONFIG_FILE=")
	require.NoError(t, err, output)
	assert.Contains(t, output, "1 to add")
}

func TestGeneratingChangesNothing(t *testing.T) {
	output, err := shell(".", `cp -r go.mod go.sum internal "$COPY"
(cd "$COPY" && go generate ./internal/kinds/builtin)
for file in internal/kinds/builtin/data/*; do cmp <(gzip -dc "$file") <(gzip -dc "$COPY/$file"); done`, "COPY="+t.TempDir())
	assert.NoError(t, err, output)
}
