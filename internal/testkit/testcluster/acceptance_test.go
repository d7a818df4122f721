//go:build acceptance

package testcluster_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/morphcheck/morphcheck/internal/testkit/testcluster"
)

func TestKubeconfigWorksUntilTheTestEnds(t *testing.T) {
	var client *dynamic.DynamicClient
	namespaces := schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}
	require.True(t, t.Run("running", func(t *testing.T) {
		config, err := clientcmd.BuildConfigFromFlags("", testcluster.Start(t).Kubeconfig)
		require.NoError(t, err)
		client, err = dynamic.NewForConfig(config)
		require.NoError(t, err)
		_, err = client.Resource(namespaces).Get(t.Context(), "default", metav1.GetOptions{})
		require.NoError(t, err)
	}))
	_, err := client.Resource(namespaces).Get(t.Context(), "default", metav1.GetOptions{})
	assert.Error(t, err, "the server should have stopped")
}
