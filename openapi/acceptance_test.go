//go:build acceptance

package openapi_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/yaml"

	"github.com/morphcheck/morphcheck/internal/testkit/testcluster"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/schema"
	"github.com/morphcheck/morphcheck/validate"
)

func TestAServersOwnDocumentsServeAsSchemas(t *testing.T) {
	client := discovery.NewDiscoveryClientForConfigOrDie(testcluster.Start(t).Config).RESTClient()
	read := func(name string) []byte {
		data, err := os.ReadFile("../examples/" + name)
		require.NoError(t, err)
		return data
	}
	definition, err := yaml.YAMLToJSON(read("crds/certificates.yaml"))
	require.NoError(t, err)
	require.NoError(t, client.Post().AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions").
		SetHeader("Content-Type", "application/json").Body(definition).Do(t.Context()).Error())

	for _, path := range []string{"/openapi/v2", "/openapi/v3/apis/certs.example.com/v1"} {
		var certificate *schema.Schema
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			text, err := client.Get().AbsPath(path).SetHeader("Accept", "application/json").DoRaw(t.Context())
			require.NoError(c, err)
			registry, err := openapi.Load(openapi.Bytes(path, text))
			require.NoError(c, err)
			certificate, err = registry.Lookup("certs.example.com/v1", "Certificate")
			require.NoError(c, err)
		}, 2*time.Minute, time.Second)

		good, _ := manifest.Parse("good", read("manifests/shop.yaml"))
		assert.NoError(t, validate.New().Validate(good[0], certificate).Err(), path)
		bad, _ := manifest.Parse("bad", read("mistakes/certificate.yaml"))
		assert.EqualError(t, validate.New().Validate(bad[0], certificate).Err(), `bad:7:3: spec.dnsName: unknown field; did you mean "dnsNames"?`)
	}
}
