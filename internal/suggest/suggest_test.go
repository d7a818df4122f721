package suggest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestClosest(t *testing.T) {
	names := []string{"replicas", "dnsNames", "port", "ports", "sort", "imagePullPolicy", "x"}
	for name, want := range map[string]string{
		"replcas": "replicas", "dnsName": "dnsNames", "prot": "port", "Ports": "ports", "image_pull_policy": "imagePullPolicy",
		"fort": "port", "y": "", "selector": "", "": "",
	} {
		assert.Equal(t, want, Closest(name, slices.Values(names)), name)
		slices.Reverse(names)
		assert.Equal(t, want, Closest(name, slices.Values(names)), name)
	}
}

func TestATypoOfOnlyOneName(t *testing.T) {
	names := slices.Values([]string{"host_ipc", "host_pid", "image"})
	assert.True(t, IsOnlyTypoOf("imag", "image", names))
	assert.False(t, IsOnlyTypoOf("host_ipd", "host_ipc", names))
	assert.False(t, IsOnlyTypoOf("imagery", "image", names))
}
