package pull

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/pull/web"
)

// maxTags ends a listing whose pages never do.
const maxTags = 1_000_000

// chartMediaTypes are those of the layer that holds a chart: today's, and that of Helm before 3.7.
var chartMediaTypes = []string{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"}

// artifact is what a Want resolves to in a registry.
type artifact struct {
	repository ociRepository
	// version is the tag, or empty for a digest.
	version, manifestDigest string
	layer                   ocispec.Descriptor
}

func (p *puller) fetchOCI(ctx context.Context, want cache.Want) (cache.Record, error) {
	if archives := p.mirroredArchives(want); len(archives) > 0 {
		return p.fetchMirroredArchive(want, archives)
	}
	found, err := p.resolveOCI(ctx, want)
	if err != nil {
		return cache.Record{}, err
	}
	record := cache.Record{Version: found.version, Digest: found.manifestDigest, Content: contentName(want, found.layer.Digest.String(), "")}
	if want.Kind == cache.Chart {
		record.Content, record.Checksum = record.Content+chartExtension, found.layer.Digest.String()
	}
	if p.store.has(record) {
		return record, nil
	}
	data, err := found.download(ctx)
	switch {
	case err != nil:
		return record, err
	case want.Kind == cache.Chart:
		return record, p.saveChart(record, data)
	}
	return record, p.store.saveFolder(record.Content, func(into *unpacker) error { return into.addArchive(data) })
}

// downloadOCIChart serves an index whose charts are in a registry, as oci://host/name:tag.
func (p *puller) downloadOCIChart(ctx context.Context, address, version string) (data []byte, manifestDigest string, err error) {
	parent, last := path.Split(address)
	name, tag, _ := strings.Cut(last, ":")
	found, err := p.resolveOCI(ctx, cache.Want{Kind: cache.Chart, URL: parent + name, Ref: cmp.Or(tag, version)})
	if err != nil {
		return nil, "", err
	}
	data, err = found.download(ctx)
	return data, found.manifestDigest, err
}

func (p *puller) resolveOCI(ctx context.Context, want cache.Want) (found artifact, err error) {
	if found.repository, err = p.registry.open(ctx, want.Address()); err != nil {
		return found, err
	}
	reference, err := chooseReference(ctx, found.repository, want)
	if err != nil {
		return found, registryError(err)
	}
	if !strings.Contains(reference, ":") {
		// A tag cannot hold the "+" of a version, so Helm writes "_" for it.
		found.version, reference = reference, strings.ReplaceAll(reference, "+", "_")
	}
	descriptor, text, err := oras.FetchBytes(ctx, found.repository, reference, oras.DefaultFetchBytesOptions)
	if err != nil {
		return found, registryError(err)
	}
	found.manifestDigest = descriptor.Digest.String()
	var manifest ocispec.Manifest
	if err := json.Unmarshal(text, &manifest); err != nil {
		return found, fmt.Errorf("its manifest cannot be read: %w", err)
	}
	at := slices.IndexFunc(manifest.Layers, func(layer ocispec.Descriptor) bool {
		if want.MediaType != "" {
			return layer.MediaType == want.MediaType
		}
		return want.Kind != cache.Chart || slices.Contains(chartMediaTypes, layer.MediaType)
	})
	if at < 0 && want.MediaType == "" && want.Chart == "" && len(manifest.Layers) > 0 {
		at = 0 // Flux's chartRef takes the first layer, whatever has pushed it
	}
	if at < 0 {
		return found, notFound(fmt.Sprintf("it has no layer that is a %s", cmp.Or(want.MediaType, string(want.Kind))))
	}
	found.layer = manifest.Layers[at]
	return found, found.layer.Digest.Validate()
}

// chooseReference returns a digest, a tag or a version.
func chooseReference(ctx context.Context, repository ociRepository, want cache.Want) (string, error) {
	if want.Ref != "" || want.Kind == cache.Artifact && want.Version == "" {
		return cmp.Or(want.Ref[strings.LastIndex(want.Ref, "@")+1:], "latest"), nil
	}
	// Some registries let a user pull a tag, but not list them.
	if isVersion(want.Version) && want.TagFilter == "" {
		if _, err := repository.Resolve(ctx, strings.ReplaceAll(want.Version, "+", "_")); !errors.Is(err, errdef.ErrNotFound) {
			return want.Version, err
		}
	}
	filter, err := regexp.Compile(want.TagFilter)
	if err != nil {
		return "", fmt.Errorf("its filter for tags: %w", err)
	}
	var versions []string
	listed := 0
	err = repository.Tags(ctx, "", func(page []string) error {
		if listed += max(len(page), 100); listed > maxTags {
			return errors.New("its list of tags does not end")
		}
		for _, tag := range page {
			if filter.MatchString(tag) {
				versions = append(versions, strings.ReplaceAll(tag, "_", "+"))
			}
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return choose(want.Version, versions)
}

// download returns the layer, once it matches its digest.
func (a artifact) download(ctx context.Context) ([]byte, error) {
	if a.layer.Size > web.MaxSize {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", web.MaxSize>>20)
	}
	data, err := content.FetchAll(ctx, a.repository, a.layer)
	return data, registryError(err)
}

func registryError(err error) error {
	response := &errcode.ErrorResponse{}
	errors.As(err, &response)
	switch {
	case errors.Is(err, errdef.ErrNotFound) || response.StatusCode == http.StatusNotFound:
		return notFound("the registry does not have it")
	case errors.Is(err, auth.ErrBasicCredentialNotFound) || response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden:
		return errors.New("the registry denies access; if the name is right, log in with helm registry login or docker login")
	}
	return err
}
