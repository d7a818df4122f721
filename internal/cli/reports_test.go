package cli

import (
	"encoding/json"
	"encoding/xml"
	"net/url"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
)

const awkwardName = "a: b,#%<&>.yaml"

func awkward(t *testing.T, format string) []byte {
	inFolder(t, map[string]string{awkwardName: goodMap + "---\n" + goodMap + "\"]]><\\0\": 1\nimmutable: true\nimmutable: false\n"})
	return []byte(run("", "-o", format, awkwardName).stdout)
}

// The assertions are the required properties, enums and minimums of the SARIF 2.1.0 schema.
func TestSARIFHasWhatItsSchemaRequires(t *testing.T) {
	var log struct {
		Version string
		Runs    []struct {
			Tool struct {
				Driver struct {
					Name  string
					Rules []struct{ ID string }
				}
			}
			Results []struct {
				RuleID, Level string
				RuleIndex     int
				Message       struct{ Text string }
				Locations     []struct {
					PhysicalLocation struct {
						ArtifactLocation struct{ URI string }
						Region           struct{ StartLine, StartColumn int }
					}
				}
			}
		}
	}
	require.NoError(t, json.Unmarshal(awkward(t, "sarif"), &log))
	assert.Equal(t, "2.1.0", log.Version)
	require.Len(t, log.Runs, 1)
	assert.NotEmpty(t, log.Runs[0].Tool.Driver.Name)
	require.Len(t, log.Runs[0].Results, 3)
	for _, result := range log.Runs[0].Results {
		assert.Equal(t, result.RuleID, log.Runs[0].Tool.Driver.Rules[result.RuleIndex].ID)
		assert.Contains(t, []string{"error", "warning"}, result.Level)
		assert.NotEmpty(t, result.Message.Text)
		location := result.Locations[0].PhysicalLocation
		assert.Positive(t, min(location.Region.StartLine, location.Region.StartColumn))
		uri, err := url.Parse(location.ArtifactLocation.URI)
		require.NoError(t, err)
		assert.Equal(t, "./"+awkwardName, uri.Path)
	}
}

func TestJUnitIsWellFormed(t *testing.T) {
	var report struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Cases    []struct {
			File    string `xml:"file,attr"`
			Failure string `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	require.NoError(t, xml.Unmarshal(awkward(t, "junit"), &report))
	require.Len(t, report.Cases, 2)
	assert.Equal(t, []int{2, 1}, []int{report.Tests, report.Failures})
	assert.Equal(t, awkwardName, report.Cases[1].File)
	assert.Contains(t, report.Cases[1].Failure, "]]><")
}

func TestGitHubEscapesProperties(t *testing.T) {
	assert.Contains(t, string(awkward(t, "github")), "::error file=a%3A b%2C#%25<&>.yaml,line=8,col=1,")
}

func TestAFingerprintOutlivesItsLineAndTheWorkingDirectory(t *testing.T) {
	fingerprint := func() string {
		out := run("", "-o", "sarif", ".").stdout
		assert.Contains(t, out, `"uri":"apps/a.yaml"`)
		return regexp.MustCompile(`"morphcheck/v1":"\w+:1"`).FindString(out)
	}
	inFolder(t, map[string]string{"apps/a.yaml": badMap})
	first := fingerprint()
	require.NotEmpty(t, first)
	t.Chdir("apps")
	testfiles.Write(t, map[string]string{"a.yaml": "# moved\n" + badMap})
	assert.Equal(t, first, fingerprint())
	testfiles.Write(t, map[string]string{"a.yaml": goodMap + "other: 1\n"})
	assert.NotEqual(t, first, fingerprint())
}
