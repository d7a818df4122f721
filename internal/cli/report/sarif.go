package report

import (
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/check"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

type object = map[string]any

type sarif struct {
	list  jsonList
	codes []check.CodeInfo
}

func newSARIF(out io.Writer) *sarif {
	s := &sarif{codes: check.Codes()}
	var rules []object
	for _, info := range s.codes {
		rules = append(rules, object{"id": info.Code, "shortDescription": object{"text": info.Description}})
	}
	tool := object{"driver": object{"name": "morphcheck", "informationUri": "https://github.com/morphcheck/morphcheck", "rules": rules}}
	s.list = jsonList{out: out, opening: fmt.Sprintf(
		`{"$schema":%q,"version":"2.1.0","runs":[{"tool":%s,"columnKind":"unicodeCodePoints","results":[`, sarifSchema, Compact(tool))}
	return s
}

func (s *sarif) Result(result check.Result) {
	for _, found := range result.Diagnostics {
		s.list.add(object{
			"ruleId":    found.Code,
			"ruleIndex": slices.IndexFunc(s.codes, func(info check.CodeInfo) bool { return info.Code == found.Code }),
			"level":     found.Severity,
			"message":   object{"text": sarifText(sentence(result, found))},
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": fileURI(found.Position.File)},
				"region":           object{"startLine": max(found.Position.Line, 1), "startColumn": max(found.Position.Column, 1)},
			}}},
		})
	}
}

// sarifText keeps a viewer from reading a user's "[text](target)" as a link.
func sarifText(text string) string { return strings.ReplaceAll(text, "](", `\](`) }

func fileURI(name string) string {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(name))}
	if filepath.IsAbs(name) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}

func (s *sarif) Finish(check.Summary) { s.list.end("]}]}") }
