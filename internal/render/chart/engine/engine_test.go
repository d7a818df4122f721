package engine

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	helmengine "helm.sh/helm/v4/pkg/engine"
)

func TestMain(m *testing.M) {
	Isolate() // the test program is its own child
	children.Store(nil)
	os.Exit(m.Run())
}

func chartOf(text string) *Chart {
	return &Chart{Metadata: &helmchart.Metadata{Name: "shop", Version: "1.0.0"}, Files: []*common.File{{Name: "conf/a", Data: []byte("one\ntwo\n")}},
		Templates: []*Template{{Number: 1, Name: "templates/a", Text: []byte(text)}}}
}

func someJob() Job {
	return Job{KubernetesVersion: "1.34", Values: map[string]any{"float": 1e6, "int": int64(1e6), "none": nil, "text": "{{ .Chart.Name }}",
		"map": map[string]any{"list": []any{"a", nil, true}, "empty": map[string]any{}, "long": strings.Repeat("word ", 30)}}}
}

// inBoth runs a test in this process, and with child processes.
func inBoth(t *testing.T, test func(*testing.T)) {
	t.Run("in process", test)
	t.Run("in a child", func(t *testing.T) {
		isolate(t)
		test(t)
	})
}

func isolate(t *testing.T) *pool {
	Isolate()
	pool := children.Load()
	t.Cleanup(func() {
		children.Store(nil)
		for _, c := range pool.idle {
			assert.NoError(t, c.process.Process.Kill())
			_ = c.process.Wait() // which reports the kill
		}
	})
	return pool
}

func runText(t *testing.T, text string) *Output {
	output, err := Run(t.Context(), chartOf(text), someJob())
	require.NoError(t, err)
	return output
}

func TestTemplatesGiveWhatHelmsEngineGives(t *testing.T) {
	inBoth(t, func(t *testing.T) {
		for _, text := range []string{
			`{{ .Values.float }} {{ .Values.int }} {{ .Values.none }} {{ .Values.absent }} {{ .Values.map }} {{ list 1 nil }} {{ .Template }}`,
			`{{ toYaml .Values }} {{ toYamlPretty .Values }} {{ toJson .Values }} {{ mustToYaml .Values.none }} {{ mustToJson .Values.map }}`,
			`{{ toToml (omit .Values.map "list") }} {{ toToml .Values.map }} {{ fromToml "a = 1" }} {{ fromToml "=" | keys }}`,
			`{{ fromYaml "a: [1, y]" }} {{ fromYaml "- a" }} {{ fromYamlArray "- 1" }} {{ fromYamlArray "a: b" }} {{ fromJson "{}" }} {{ fromJsonArray "[1]" }}`,
			`{{ .Files.Lines "conf/a" }} {{ (.Files.Glob "conf/*").AsConfig }} {{ .Chart.Version }} {{ .Chart.IsRoot }} {{ .Values.AsMap | len }}`,
			`{{ tpl .Values.text . }} {{ tpl "" . }} {{ tpl "a <no value>" . }} {{ tpl "{{ .Values.absent }}" . | len }} {{ tpl "{{/* */}}" . }}`,
			`{{ define "x" }}outer{{ end }}{{ define "y" }}{{ include "x" . }}{{ end }}` +
				`{{ tpl "{{ define \"x\" }}inner{{ end }}{{ include \"y\" . }}" . }} {{ include "y" . }} {{ tpl "{{ template \"x\" }}" . }}`,
			`{{ define "x" }}{{ .absent }}{{ end }}{{ define "blank" }} {{ end }}{{ include "x" dict | len }}{{ include "blank" . | len }}{{ block "z" . }}z{{ end }}`,
			`{{ range $i := until 5 }}{{ if eq $i 1 }}{{ continue }}{{ else if eq $i 3 }}{{ break }}{{ end }}{{ $i }}{{ else }}none{{ end }}`,
			`{{ seq 3 }} {{ seq 2 4 }} {{ seq 0 2 6 }} {{ untilStep 0 6 2 }} {{ repeat 2 "a" }} {{ replace "a" "bb" "aa" }} {{ printf "%5d%%" 1 }}`,
			`{{ join "-" (list 1 2) }} {{ wrapWith 1 "|" "a b" }} {{ regexReplaceAll "a" "aa" "b" }} {{ indent 2 "a\nb" }} {{ html "<" }} {{ quote nil 1 }}`,
			`{{ $d := dict "a" 1 }}{{ $_ := set $d "b" (deepCopy .Values.map) }}{{ mergeOverwrite $d (dict "a" 2) }} {{ append (list) nil }} {{ required "" 0 }}`,
		} {
			reference := &helmchart.Chart{Metadata: chartOf("").Metadata, Files: chartOf("").Files, Templates: []*common.File{{Name: "templates/a", Data: []byte(text)}}}
			want, err := helmengine.Render(reference, common.Values{"Values": common.Values(someJob().Values)})
			require.NoError(t, err)
			output := runText(t, text)
			require.Nil(t, output.Failure, text)
			assert.Equal(t, want["shop/templates/a"], string(output.Files[0].Text))
		}
	})
}

func TestWhatHelm42Adds(t *testing.T) {
	chart := chartOf(`{{ toJson .Values }} {{ mustToToml (dict "a" 1) }}`)
	chart.Values = map[string]any{"unset": nil, "removed": 1, "map": map[string]any{"unset": nil, "removed": 1, "kept": 1}}
	output, err := Run(t.Context(), chart, Job{KubernetesVersion: "1.34", Values: map[string]any{"removed": nil, "map": map[string]any{"removed": nil, "own": nil}}})
	require.NoError(t, err)
	assert.Equal(t, `{"map":{"kept":1,"own":null}} a = 1`+"\n", string(output.Files[0].Text))
}

func TestLimitsNameThemselves(t *testing.T) {
	for text, want := range map[string]error{
		`{{ range 100000000000 }}{{ end }}`:                                              errSteps,
		`{{ define "x" }}{{ include "x" . }}{{ end }}{{ include "x" . }}`:                errCallDepth,
		`{{ define "x" }}{{ template "x" . }}{{ end }}{{ template "x" . }}`:              errCallDepth,
		`{{ tpl "{{ tpl . . }}" "{{ tpl . . }}" }}`:                                      errCallDepth,
		`{{ $d := dict }}{{ $_ := set $d "self" $d }}{{ $d }}`:                           errValueDepth,
		`{{ $d := dict }}{{ $_ := merge $d (dict "self" $d) }}{{ toYaml $d }}`:           errValueDepth,
		`{{ $s := "a" }}{{ range 64 }}{{ $s = print $s $s }}{{ end }}`:                   errValueSize,
		`{{ $l := list }}{{ range 64 }}{{ $l = list $l $l }}{{ end }}{{ toJson $l }}`:    errValueSize,
		`{{ splitList "" (repeat 5000000 "a") }}`:                                        errValueSize,
		`{{ fromYaml (repeat 9000000 "a") }}`:                                            errValueSize,
		`{{ until 100000000000 }}`:                                                       errValueSize,
		`{{ repeat 100000000000 "a" }}`:                                                  errValueSize,
		`{{ nindent 100000000000 "a" }}`:                                                 errValueSize,
		`{{ randAlpha 100000000000 }}`:                                                   errValueSize,
		`{{ $s := repeat 100000 "a" }}{{ replace "a" $s $s }}`:                           errValueSize,
		`{{ $s := repeat 100000 "a" }}{{ regexReplaceAll "a" $s $s }}`:                   errValueSize,
		`{{ $s := repeat 1000000 "a" }}{{ range 100 }}{{ $s }}{{ end }}`:                 errValueSize,
		`{{ range 1000 }}{{ $s := repeat 1000 (repeat 1000 "a") }}{{ end }}`:             errSpent,
		`{{ $s := repeat 1000000 "a" }}{{ range 1000 }}{{ $_ := trunc 1 $s }}{{ end }}x`: nil,
	} {
		if failure := runText(t, text).Failure; want == nil {
			assert.Nil(t, failure)
		} else if assert.NotNil(t, failure, text) {
			assert.Equal(t, want.Error(), failure.Message, text)
			assert.Equal(t, Overrun, failure.Cause)
			assert.NotEmpty(t, failure.Places, text)
		}
	}
}

func TestChildEndsWhatNoLimitForesees(t *testing.T) {
	pool := isolate(t)
	const holdsItself = `{{ $d := dict }}{{ $_ := set $d "self" $d }}`
	assert.Nil(t, runText(t, holdsItself+`{{ len $d.self }}`).Failure)
	assert.Equal(t, errValueDepth.Error(), runText(t, holdsItself+`{{ $d }}`).Failure.Message)
	assert.Equal(t, overrun(errStack), runText(t, holdsItself+`{{ eq $d $d }}`).Failure)
	assert.Empty(t, pool.idle)

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := Run(ctx, chartOf(`{{ range 1000 }}{{ derivePassword 1 "long" "a" "b" "c" }}{{ end }}`), someJob())
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Nil(t, runText(t, "a").Failure)
}

func TestChildIsReusedAndKeepsItsCharts(t *testing.T) {
	pool := isolate(t)
	var charts []*Chart
	for i := range keptCharts + 2 {
		charts = append(charts, chartOf(strings.Repeat("a", i)))
	}
	for _, i := range []int{0, 1, 0, 2, 3, 4, 5, 6, 7, 8, 9, 0, 9} {
		output, err := Run(t.Context(), charts[i], someJob())
		require.NoError(t, err)
		assert.Len(t, output.Files[0].Text, i)
	}
	require.Len(t, pool.idle, 1)
	assert.Equal(t, keptCharts+3, pool.idle[0].sent)
}

func FuzzRun(f *testing.F) {
	f.Add("{{ define \"x\" }}a: b\n\nc: {{ . }}{{ end }}top:\n  {{- include \"x\" 1 | nindent 2 }}\n{{ template \"x\" 2 }}")
	f.Fuzz(func(t *testing.T, text string) {
		output := runText(t, text)
		if output.Failure != nil {
			require.NotContains(t, output.Failure.Message, "Helm cannot render")
			return
		}
		for _, origin := range output.Files[0].Lines {
			require.LessOrEqual(t, int(origin.Inner.Offset), len(text))
		}
	})
}
