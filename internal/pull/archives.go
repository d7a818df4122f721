package pull

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/pull/web"
	"github.com/morphcheck/morphcheck/internal/source"
)

// mirroredArchives returns by version the files NAME-VERSION.tgz that stand in for a registry's
// chart in a mirror's folder. That is what helm pull saves, and so what people carry to a machine with no network.
func (p *puller) mirroredArchives(want cache.Want) map[string]string {
	location, err := p.Client.Locate(want.Address())
	if err != nil || location.Path == "" || want.Kind != cache.Chart || want.TagFilter != "" || strings.Contains(want.Ref, ":") {
		return nil
	}
	folder := location.Path
	listing, err := os.ReadDir(folder)
	if err != nil { // the chart has no folder of its own
		folder = filepath.Dir(folder)
		listing, _ = os.ReadDir(folder) // opening it as an image layout reports that
	}
	archives := map[string]string{}
	for _, entry := range listing {
		rest, isNamed := strings.CutPrefix(entry.Name(), path.Base(want.Address())+"-")
		if version, isArchive := strings.CutSuffix(rest, chartExtension); isNamed && isArchive && isVersion(version) {
			archives[version] = filepath.Join(folder, entry.Name())
		}
	}
	return archives
}

func (p *puller) fetchMirroredArchive(want cache.Want, archives map[string]string) (cache.Record, error) {
	version, err := choose(strings.ReplaceAll(cmp.Or(want.Ref, want.Version), "_", "+"), slices.Sorted(maps.Keys(archives)))
	if err != nil {
		return cache.Record{}, err
	}
	data, err := source.FS{}.ReadFile(archives[version], web.MaxSize)
	if err != nil {
		return cache.Record{}, err
	}
	record := archiveRecord(want, version, digest.FromBytes(data).String())
	return record, p.saveChart(record, data)
}
