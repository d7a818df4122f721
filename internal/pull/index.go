package pull

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/opencontainers/go-digest"
	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/chart/loader/archive"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/pull/web"
	"github.com/morphcheck/morphcheck/internal/suggest"
)

const chartExtension = ".tgz"

// index is the part of a Helm repository's index.yaml that a pull needs: the versions of each chart.
type index map[string][]indexEntry

type indexEntry struct {
	Version, Digest string
	URLs            []string
}

func (p *puller) fetchFromIndex(ctx context.Context, want cache.Want) (_ cache.Record, err error) {
	repository := want.URL
	if name, isAlias := strings.CutPrefix(strings.Replace(repository, "alias:", "@", 1), "@"); isAlias {
		if repository, err = p.Client.HelmRepository(name); err != nil {
			return cache.Record{}, err
		}
	}
	// An index can take 20 MB, so all of its charts share one download.
	read, _ := p.indexes.LoadOrStore(strings.TrimRight(repository, "/"), sync.OnceValues(func() (index, error) { return p.readIndex(ctx, repository) }))
	charts, err := read.(func() (index, error))()
	if err != nil {
		return cache.Record{}, err
	}
	entry, err := charts.find(want.Chart, cmp.Or(want.Ref, want.Version))
	if err != nil {
		return cache.Record{}, err
	}
	address, err := resolveChartURL(repository, entry.URLs[0])
	if err != nil {
		return cache.Record{}, err
	}
	promised := ""
	if entry.Digest != "" {
		promised = "sha256:" + strings.TrimPrefix(strings.ToLower(entry.Digest), "sha256:")
	}
	if record := archiveRecord(want, entry.Version, promised); promised != "" && p.store.has(record) {
		return record, nil
	}
	var data []byte
	var manifest string
	if strings.HasPrefix(address, "oci://") {
		data, manifest, err = p.downloadOCIChart(ctx, address, entry.Version)
	} else {
		data, err = p.Client.GetAs(ctx, repository, address)
	}
	if err != nil {
		return cache.Record{}, err
	}
	sum := digest.FromBytes(data).String()
	if promised != "" && promised != sum && promised != manifest {
		return cache.Record{}, fmt.Errorf("its digest is %s, but the index says %s", sum, promised)
	}
	record := archiveRecord(want, entry.Version, sum)
	return record, p.saveChart(record, data)
}

func archiveRecord(want cache.Want, version, sum string) cache.Record {
	return cache.Record{Version: version, Digest: sum, Checksum: sum, Content: contentName(want, sum, chartExtension)}
}

func (p *puller) readIndex(ctx context.Context, repository string) (index, error) {
	address := web.Below(repository, "index.yaml")
	text, err := p.Client.GetAs(ctx, repository, address)
	if err != nil {
		// With no index, the source cannot be read. That is more than one chart that is not found.
		return nil, errors.New(err.Error())
	}
	var file struct{ Entries index }
	if yaml.Unmarshal(text, &file) != nil || file.Entries == nil {
		return nil, fmt.Errorf("%s is no index of a Helm repository", cache.ShownURL(address))
	}
	return file.Entries, nil
}

func (i index) find(chart, wanted string) (indexEntry, error) {
	entries, found := i[chart]
	if !found {
		if near := suggest.Closest(chart, maps.Keys(i)); near != "" {
			return indexEntry{}, notFound(fmt.Sprintf("the index has no such chart; did you mean %q?", near))
		}
		return indexEntry{}, notFound("the index has no such chart")
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry indexEntry) bool { return len(entry.URLs) == 0 })
	versions := make([]string, len(entries))
	for i, entry := range entries {
		versions[i] = entry.Version
	}
	version, err := choose(wanted, versions)
	if err != nil {
		return indexEntry{}, err
	}
	return entries[slices.Index(versions, version)], nil
}

// resolveChartURL reads a relative URL as Helm does: below the repository, and with its query.
func resolveChartURL(repository, written string) (string, error) {
	base, baseErr := url.Parse(repository)
	address, err := url.Parse(written)
	if baseErr != nil || err != nil {
		return "", errors.New("the index gives no usable URL for it")
	}
	if address.IsAbs() {
		return written, nil
	}
	if address = base.JoinPath("/").ResolveReference(address); address.Host == base.Host {
		address.RawQuery = cmp.Or(address.RawQuery, base.RawQuery)
	}
	return address.String(), nil
}

// saveChart stores an archive as it is, if Helm would open it.
func (p *puller) saveChart(record cache.Record, data []byte) error {
	files, err := archive.LoadArchiveFiles(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("its archive is refused: %w", err)
	}
	if !slices.ContainsFunc(files, func(file *archive.BufferedFile) bool { return file.Name == "Chart.yaml" }) {
		return errors.New("its archive has no Chart.yaml")
	}
	return p.store.saveFile(record, data)
}
