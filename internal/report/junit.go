package report

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check"
)

// junit has a suite for each file and a case for each resource. The counts come
// first in the XML, so this is the one format that is held until the end.
type junit struct {
	out    io.Writer
	suites []*junitSuite
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	ClassName string        `xml:"classname,attr"`
	File      string        `xml:"file,attr"`
	Line      int           `xml:"line,attr"`
	Failure   *junitOutcome `xml:"failure"`
	Skipped   *junitOutcome `xml:"skipped"`
	Warnings  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

func (j *junit) Result(result check.Result) {
	if result.Status == check.Ignored {
		return
	}
	if len(j.suites) == 0 || j.suites[len(j.suites)-1].Name != result.File {
		j.suites = append(j.suites, &junitSuite{junitCounts: junitCounts{Name: result.File}})
	}
	suite := j.suites[len(j.suites)-1]
	// The line keeps apart resources of one name, which CI systems would merge.
	test := junitCase{Name: fmt.Sprintf("%s (line %d)", cmp.Or(subject(result), "document"), result.Line),
		ClassName: result.File, File: result.File, Line: result.Line}
	if result.Root != "" {
		test.Name += " in " + result.Root
	}
	if result.Deployer != "" {
		test.Name += " by " + result.Deployer
	}
	if result.Cluster != "" {
		test.Name += " in the cluster " + result.Cluster
	}
	var failures, warnings []byte
	for _, found := range result.Diagnostics {
		text := &warnings
		if found.Severity == diag.Error {
			text = &failures
			test.Failure = cmp.Or(test.Failure, &junitOutcome{Message: atPath(found.Path, found.Detail()), Type: string(found.Code)})
		}
		*text = fmt.Appendf(*text, "%s: %s[%s]: %s\n", found.Position, found.Severity, found.Code, sentence(result, found))
	}
	test.Warnings = string(warnings)
	if test.Failure != nil {
		test.Failure.Text = string(failures)
		suite.Failures++
	} else if result.Status == check.Skipped {
		test.Skipped = &junitOutcome{Message: result.Reason}
		suite.Skipped++
	}
	suite.Tests++
	suite.Cases = append(suite.Cases, test)
}

func (j *junit) Finish(summary check.Summary) {
	fmt.Fprint(j.out, xml.Header)
	var text bytes.Buffer
	encoder := xml.NewEncoder(&text)
	encoder.Indent("", "  ")
	_ = encoder.Encode(struct { // plain data always encodes
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []*junitSuite `xml:"testsuite"`
	}{junitCounts: junitCounts{Name: "morphcheck", Tests: summary.Total(), Failures: summary.Invalid, Skipped: summary.Skipped}, Suites: j.suites})
	fmt.Fprintf(j.out, "%s\n", replaceHidden(text.Bytes(), func(escaped []byte, r rune) []byte { return fmt.Appendf(escaped, "&#x%X;", r) }))
}
