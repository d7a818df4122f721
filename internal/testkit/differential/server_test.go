//go:build acceptance

package differential

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/testkit/testcluster"
	"github.com/morphcheck/morphcheck/internal/tree"
)

type server struct {
	client  rest.Interface
	release string
}

func startServer(t *testing.T) server {
	config := testcluster.Start(t).Config
	config.WarningHandler = rest.NoWarnings{}
	client, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(config))
	require.NoError(t, err)
	text, err := client.Get().AbsPath("/version").DoRaw(t.Context())
	require.NoError(t, err)
	var version struct{ Major, Minor string }
	require.NoError(t, json.Unmarshal(text, &version))
	return server{client, version.Major + "." + version.Minor}
}

// answer holds the server's reasons to refuse. One is empty if it accepts.
type answer struct{ create, apply string }

// ask tries a create and a server-side apply, as dry runs.
func (s server) ask(ctx context.Context, kind *kinds.Kind, resource *tree.Value) (answer, error) {
	send := func(request *rest.Request) (string, error) {
		prefix := "/apis/"
		if kind.Group == "" {
			prefix = "/api/"
		}
		namespace := resource.Dig("metadata", "namespace").Text()
		if namespace == "" {
			namespace = "default"
		}
		err := request.AbsPath(prefix+kind.APIVersion).NamespaceIfScoped(namespace, kind.Scope == kinds.Namespaced).Resource(kind.Plural).
			Param("dryRun", "All").Param("fieldValidation", "Strict").Param("fieldManager", "differential").
			Body(encode(resource)).Do(ctx).Error()
		// A request whose handler panics is cut off. That is a refusal too.
		if unreachable := new(url.Error); err == nil || errors.As(err, &unreachable) && !strings.Contains(err.Error(), "INTERNAL_ERROR") {
			return "", err
		}
		return strings.ReplaceAll(err.Error(), "\n", " "), nil
	}
	create, err := send(s.client.Post().SetHeader("Content-Type", "application/json"))
	name := resource.Dig("metadata", "name").Text()
	if err != nil || name == "" { // there is no apply without a name
		return answer{create, create}, err
	}
	apply, err := send(s.client.Patch(types.ApplyPatchType).Name(name))
	return answer{create, apply}, err
}

func encode(value *tree.Value) []byte {
	text, _ := json.Marshal(value.ToExactGo()) // a tree without unknowns is JSON
	return text
}
