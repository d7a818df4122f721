package chart

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"

	helmcommon "helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
)

// largestSecret is what the server stores in one Secret, which is where Helm keeps a release.
const largestSecret = 1 << 20

// storedSize returns the size of the release's Secret, or 0 if it is far below the limit.
// Helm stores JSON of the chart without its subcharts, the values and the output, with gzip and base64.
func (r *Result) storedSize() int {
	root := r.chart.root
	stored := struct {
		Chart    helmchart.Chart
		Config   map[string]any
		Manifest []string
	}{Chart: helmchart.Chart{Metadata: root.Metadata, Values: root.Values, Schema: root.Schema, Files: root.Files}}
	var taken sample
	taken.add(root.Schema, true)
	for _, t := range root.Templates {
		stored.Chart.Templates = append(stored.Chart.Templates, &helmcommon.File{Name: t.Name, Data: t.Text})
		taken.add(t.Text, true)
	}
	for _, file := range root.Files {
		taken.add(file.Data, true)
	}
	for _, file := range r.base.Files {
		taken.add(file.Text, false)
	}
	// Compressing all would cost as much as the render.
	const surelyFits = largestSecret * 2 / 3
	unsampled := root.values.LeastJSONSize() + r.values.LeastJSONSize()
	if unsampled+taken.total < surelyFits || unsampled+sampleShare*compressedSize(taken.text, gzip.BestSpeed) < surelyFits {
		return 0
	}
	stored.Config = plainMap(r.values.Value)
	for _, file := range r.base.Files {
		stored.Manifest = append(stored.Manifest, string(file.Text))
	}
	text, _ := json.Marshal(stored) // which has only plain data
	if compressedSize(text, gzip.BestSpeed) <= largestSecret {
		return 0
	}
	return compressedSize(text, gzip.BestCompression)
}

// A sample has the first of each sampleShare blocks of some texts. It compresses worse than the whole.
type sample struct {
	text  []byte
	total int
}

const (
	sampleBlock = 3 << 10
	sampleShare = 16
)

func (s *sample) add(text []byte, inBase64 bool) {
	for len(text) > 0 {
		piece := text[:min(len(text), sampleBlock-s.total%sampleBlock)]
		switch isTaken := s.total/sampleBlock%sampleShare == 0; {
		case isTaken && inBase64:
			s.text = base64.StdEncoding.AppendEncode(s.text, piece)
		case isTaken:
			s.text = append(s.text, piece...)
		}
		text, s.total = text[len(piece):], s.total+len(piece)
	}
}

func compressedSize(text []byte, level int) int {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, level) // neither the level nor a write to memory can fail
	_, _ = writer.Write(text)
	_ = writer.Close()
	return base64.StdEncoding.EncodedLen(packed.Len())
}
