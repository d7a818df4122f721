package rules_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/rules"
	"github.com/morphcheck/morphcheck/internal/testkit/differential"
	"github.com/morphcheck/morphcheck/internal/tree"
)

const (
	samplesFolder = "../../testkit/differential/testdata"
	// recordedFile has the verdicts of a real server.
	recordedFile = "testdata/recorded.jsonl"
	// labelledFile has the cases that no server at hand could confirm. They are model-labelled, from upstream's source.
	labelledFile = "testdata/labelled.jsonl"
)

// fixture is one line of those files: a small request, with what we must find in it.
type fixture struct {
	Release string `json:"release"`
	Gates   string `json:"gates,omitempty"`
	// Findings holds the code and path of each diagnostic.
	Findings []string        `json:"findings"`
	Old      json.RawMessage `json:"old,omitempty"`
	Object   json.RawMessage `json:"object"`
}

// trial is a request that is ready to be judged.
type trial struct {
	suite   *differential.Suite
	request differential.Request
	// definitions holds the keys of the rows that could fire.
	definitions map[string]bool
}

func (t trial) findings() []string { return places(t.suite.Judge(t.request)) }

func places(found diag.List) []string {
	all := []string{}
	for _, d := range found {
		place := fmt.Sprintf("%s %s", d.Code, d.Path)
		if d.Severity == diag.Warning && d.Code != diag.CodeServerWarning {
			place += " (warning)"
		}
		all = append(all, place)
	}
	return all
}

// fires reports whether the findings would be others without the row.
func (t trial) fires(row rules.Row, findings []string) (fires bool) {
	if t.definitions[row.Definition] && row.CanMake(findings) {
		row.Without(func() { fires = !slices.Equal(findings, t.findings()) })
	}
	return fires
}

func newTrial(suite *differential.Suite, request differential.Request) trial {
	t := trial{suite, request, map[string]bool{rules.AnyKind: true, rules.PodTemplateDefinition: request.Kind.Kind == "Pod"}}
	var collect func(*tree.Value, *kinds.Node)
	collect = func(v *tree.Value, node *kinds.Node) {
		if node != nil {
			t.definitions[node.Definition] = true
		}
		for _, item := range v.Items() {
			collect(item, node.Item())
		}
		for _, field := range v.Fields() {
			collect(field.Value, node.Field(field.Key))
		}
	}
	collect(request.Object, request.Kind.Root)
	return t
}

// expanded spells out "[64K zeros]" and "[1M zeros]", which keep the fixtures of size limits small.
func expanded(object []byte) []byte {
	for short, size := range map[string]int{"[64K zeros]": 64 << 10, "[1M zeros]": 1 << 20} {
		if before, after, found := bytes.Cut(object, []byte(short)); found {
			return slices.Concat(before, bytes.Repeat([]byte("0"), size), after)
		}
	}
	return object
}

func readFixtures(t *testing.T, files ...string) (fixtures []fixture, trials []trial) {
	suites := map[[2]string]*differential.Suite{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for line := range bytes.Lines(text) {
			var f fixture
			require.NoError(t, json.Unmarshal(line, &f), "%s", line)
			server := [2]string{f.Release, f.Gates}
			if suites[server] == nil {
				suites[server] = differential.NewSuite(t, samplesFolder, f.Release, f.Gates)
			}
			request := differential.Request{Object: differential.Decode(t, expanded(f.Object)), History: string(line)}
			if f.Old != nil {
				request.Old = differential.Decode(t, f.Old)
			}
			request.Kind, err = suites[server].KindOf(request.Object)
			require.NoError(t, err)
			fixtures, trials = append(fixtures, f), append(trials, newTrial(suites[server], request))
		}
	}
	return fixtures, trials
}

func TestFixturesKeepTheirVerdicts(t *testing.T) {
	fixtures, trials := readFixtures(t, recordedFile, labelledFile)
	for i, trial := range trials {
		assert.Equal(t, fixtures[i].Findings, trial.findings(), trial.request.History)
	}
}

func unfiredRows(t *testing.T) []rules.Row {
	_, trials := readFixtures(t, recordedFile, labelledFile)
	rows := rules.Rows()
	for _, trial := range trials {
		findings := trial.findings()
		rows = slices.DeleteFunc(rows, func(row rules.Row) bool { return trial.fires(row, findings) })
	}
	return rows
}

// A row that fails this needs a fixture: see docs/built-in-rules.md.
func TestEveryRowIsFiredByAFixture(t *testing.T) {
	for _, row := range unfiredRows(t) {
		t.Errorf("no fixture fires %s", row.Name)
	}
}
