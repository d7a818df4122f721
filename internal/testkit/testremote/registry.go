package testremote

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/stretchr/testify/require"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/registry/remote"
)

// The media types of the layers that Helm and Flux push.
const (
	ChartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	FluxLayer  = "application/vnd.cncf.flux.content.v1.tar+gzip"
)

// Registry stands in for an OCI registry where no program may be installed.
// Acceptance tests repeat what it shows with a real one.
func Registry() http.Handler {
	var mutex sync.Mutex
	stored, tags := map[string][]byte{}, map[string][]string{}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		folder, reference := path.Split(r.URL.Path)
		repository := path.Dir(path.Clean(folder))
		body, _ := io.ReadAll(r.Body) // what is cut short has another digest
		switch data, found := stored[r.URL.Path]; {
		case r.Method == http.MethodPost:
			w.Header().Set("Location", path.Dir(path.Clean(folder))+"/upload")
			w.WriteHeader(http.StatusAccepted)
		case r.Method == http.MethodPut:
			stored[r.URL.Path], stored[folder+digest.FromBytes(body).String()] = body, body
			if strings.HasSuffix(folder, "/manifests/") && !strings.Contains(reference, ":") {
				tags[repository] = append(tags[repository], reference)
			}
			w.WriteHeader(http.StatusCreated)
		case reference == "list" && tags[repository] != nil:
			_ = json.NewEncoder(w).Encode(map[string]any{"tags": tags[repository]})
		case found:
			w.Header().Set("Content-Type", ocispec.MediaTypeImageManifest)
			w.Header().Set("Content-Length", strconv.Itoa(len(data)))
			w.Header().Set("Docker-Content-Digest", digest.FromBytes(data).String())
			_, _ = w.Write(data)
		default:
			http.NotFound(w, r)
		}
	})
}

// Remote returns a repository at a URL such as http://127.0.0.1:5000/name, to push to.
func Remote(t *testing.T, address string) oras.Target {
	repository, err := remote.NewRepository(strings.TrimPrefix(address, "http://"))
	require.NoError(t, err)
	repository.PlainHTTP = true
	return repository
}

// Push tags an artifact of one layer, and returns the digest of its manifest.
func Push(t *testing.T, target oras.Target, tag, mediaType string, data []byte) string {
	layer, err := oras.PushBytes(t.Context(), target, mediaType, data)
	require.NoError(t, err)
	manifest, err := oras.PackManifest(t.Context(), target, oras.PackManifestVersion1_0, "application/vnd.example.config.v1+json",
		oras.PackManifestOptions{Layers: []ocispec.Descriptor{layer}})
	require.NoError(t, cmp.Or(err, target.Tag(t.Context(), manifest, tag)))
	return manifest.Digest.String()
}
