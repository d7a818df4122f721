package pull

import (
	"context"
	"path"

	"github.com/opencontainers/go-digest"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

func (p *puller) fetchFile(ctx context.Context, want cache.Want) (cache.Record, error) {
	text, err := p.Client.Get(ctx, want.URL)
	if want.Kind == cache.FileOrGit && (err != nil || !holdsResources(text)) {
		repository, _, _ := cache.KustomizeRepository(want.URL)
		return p.fetchGit(ctx, repository)
	}
	if err != nil {
		return cache.Record{}, err
	}
	extension := ".yaml"
	if path.Ext(cache.ShownURL(want.URL)) == ".json" {
		extension = ".json"
	}
	sum := digest.FromBytes(text).String()
	record := cache.Record{Digest: sum, Checksum: sum, Content: contentName(want, sum, extension)}
	return record, p.store.saveFile(record, text)
}

// holdsResources tells manifests from the web page of a repository.
func holdsResources(data []byte) bool {
	text, err := yamljson.Text(data)
	if err != nil {
		return false
	}
	for document := range yamljson.Split("", text) {
		if value, _ := document.Parse(); value.Get("kind").Text() != "" {
			return true
		}
	}
	return false
}
