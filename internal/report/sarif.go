package report

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/fix/span"
	"github.com/morphcheck/morphcheck/internal/version"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

type object = map[string]any

const homePage = "https://github.com/morphcheck/morphcheck"

// mostSARIFResults is GitHub's limit. It refuses the whole of a file that has more.
const mostSARIFResults = 25_000

type sarif struct {
	list     *JSONList
	codes    []check.CodeInfo
	fromRoot func(string) string
	// seen counts the findings that have one fingerprint.
	seen map[[sha256.Size]byte]int
	// held has the results in order, of which errors and warnings each take at most the limit.
	held []sarifResult
	// counts has the number of findings by severity.
	counts map[diag.Severity]int
}

type sarifResult struct {
	severity diag.Severity
	text     json.RawMessage
}

func newSARIF(out io.Writer, fromRoot func(string) string) *sarif {
	s := &sarif{codes: check.Codes(), fromRoot: fromRoot, seen: map[[sha256.Size]byte]int{}, counts: map[diag.Severity]int{}}
	var rules []object
	for _, info := range s.codes {
		rules = append(rules, object{"id": info.Code, "shortDescription": object{"text": info.Description}, "fullDescription": object{"text": info.Description},
			"help": object{"text": info.Fix}, "helpUri": homePage + "/blob/main/docs/diagnostics.md"})
	}
	tool := object{"driver": object{"name": "morphcheck", "version": version.String(), "informationUri": homePage, "rules": rules}}
	s.list = NewJSONList(out, fmt.Sprintf(
		`{"$schema":%q,"version":"2.1.0","runs":[{"tool":%s,"columnKind":"unicodeCodePoints","results":[`, sarifSchema, Compact(tool)))
	return s
}

// fingerprint lets a code host follow a finding while its line and its wording change.
func (s *sarif) fingerprint(result check.Result, found check.Diagnostic) string {
	sum := sha256.Sum256(Compact([]string{s.fromRoot(found.Position.File), result.Address, result.Kind, result.Namespace, result.StableName(),
		string(found.Code), found.Path.String()}))
	s.seen[sum]++
	return fmt.Sprintf("%x:%d", sum[:16], s.seen[sum])
}

func (s *sarif) Result(result check.Result) {
	for _, found := range result.Diagnostics {
		if s.counts[found.Severity]++; s.counts[found.Severity] > mostSARIFResults {
			continue
		}
		entry := object{
			"partialFingerprints": object{"morphcheck/v1": s.fingerprint(result, found)},
			"ruleId":              found.Code,
			"ruleIndex":           slices.IndexFunc(s.codes, func(info check.CodeInfo) bool { return info.Code == found.Code }),
			"level":               found.Severity,
			"message":             object{"text": sarifText(sentence(result, found))},
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": s.artifact(found.Position.File), "region": region(found.Position, found.End),
			}}},
		}
		if found.Exact {
			entry["properties"] = object{"exact": true}
		}
		if len(found.Edits) > 0 {
			entry["fixes"] = []object{s.fix(found.Edits)}
		}
		s.held = append(s.held, sarifResult{found.Severity, Compact(entry)})
	}
}

func (s *sarif) artifact(file string) object { return object{"uri": fileURI(s.fromRoot(file))} }

func region(start, end diag.Position) object {
	region := object{"startLine": max(start.Line, 1), "startColumn": max(start.Column, 1)}
	if end.Line > 0 {
		region["endLine"], region["endColumn"] = end.Line, end.Column
	}
	return region
}

// fix takes the edits of one finding, which are all in one file.
func (s *sarif) fix(edits []diag.Edit) object {
	replacements := make([]object, len(edits))
	for i, edit := range edits {
		replacements[i] = object{"deletedRegion": region(edit.Start, edit.End), "insertedContent": object{"text": edit.Text}}
	}
	return object{"description": object{"text": sarifText(span.Describe(edits))},
		"artifactChanges": []object{{"artifactLocation": s.artifact(edits[0].Start.File), "replacements": replacements}}}
}

// sarifText keeps a viewer from reading a user's "[text](target)" as a link, or "{0}" as a placeholder.
func sarifText(text string) string { return sarifEscapes.Replace(text) }

var sarifEscapes = strings.NewReplacer("](", `\](`, "{", "{{", "}", "}}")

func fileURI(name string) string {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(name))}
	if filepath.IsAbs(name) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}

// Finish writes as many results as GitHub takes. Warnings get the room that errors leave.
func (s *sarif) Finish(check.Summary) {
	room := mostSARIFResults - s.counts[diag.Error]
	for _, result := range s.held {
		if result.severity != diag.Error {
			if room--; room < 0 {
				continue
			}
		}
		s.list.Add(result.text)
	}
	invocations := ""
	if left := s.counts[diag.Error] + s.counts[diag.Warning] - mostSARIFResults; left > 0 {
		message := fmt.Sprintf("%d findings are left out, since GitHub takes at most %d; the format json has all", left, mostSARIFResults)
		invocations = fmt.Sprintf(`,"invocations":%s`, Compact([]object{{"executionSuccessful": true,
			"toolExecutionNotifications": []object{{"level": "warning", "message": object{"text": message}}}}}))
	}
	s.list.End("]" + invocations + "}]}")
}
