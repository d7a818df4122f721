package check_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/morphcheck/morphcheck/check"
)

func ExampleRun() {
	report, err := check.Run(context.Background(), check.Config{FS: fstest.MapFS{
		"kustomization.yaml": {Data: []byte("resources: [settings.yaml]\nnamePrefix: live-\n")},
		"settings.yaml":      {Data: []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndta: {mode: fast}\n")},
	}})
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range report.Results {
		fmt.Println(result.Kind, result.Name, "is", result.Status)
		for _, finding := range result.Findings {
			fmt.Println(finding.Diagnostic.Error())
		}
	}
	// Output:
	// ConfigMap live-settings is invalid
	// settings.yaml:4:1: dta: unknown field; did you mean "data"?
}
