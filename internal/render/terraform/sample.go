package terraform

import (
	"fmt"
	"slices"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/manifests"
)

// A few lines of code can make millions of findings. Instances are judged side by
// side, so a running count would stop at another one each time. Instead the first
// of each group stands for the rest.
const instancesPerSample = 64

type sample struct {
	first *manifests.Resource
	// instances is the number that the whole block has.
	instances int

	once     sync.Once
	findings int
}

func samplesOf(resources []*manifests.Resource) map[*manifests.Resource]*sample {
	byBlock, samples := map[string][]*manifests.Resource{}, map[*manifests.Resource]*sample{}
	for _, resource := range resources {
		if len(resource.Values) > 0 {
			byBlock[resource.Block] = append(byBlock[resource.Block], resource)
		}
	}
	for _, instances := range byBlock {
		for group := range slices.Chunk(instances, instancesPerSample) {
			shared := &sample{first: group[0], instances: len(instances)}
			for _, resource := range group[1:] {
				samples[resource] = shared
			}
		}
	}
	return samples
}

// tooManyFindings returns an error in place of judging an instance whose block has too many findings, or nil.
func (d decider) tooManyFindings() *diag.Diagnostic {
	s, pos := d.sample, d.resource.Pos
	if s == nil {
		return nil
	}
	s.once.Do(func() {
		if d.resource = s.first; s.instances*s.first.Values[0].JSONSize() > limits.BlockFindings {
			s.findings = len(d.send(s.first.Values[0], asCreate).Diagnostics)
		}
	})
	if s.findings*s.instances <= limits.BlockFindings {
		return nil
	}
	return &diag.Diagnostic{Severity: diag.Error, Code: diag.CodeTerraform, Position: pos.Position(),
		Message: fmt.Sprintf("is not checked, since its block would have more than the limit of %d findings", limits.BlockFindings),
		Help:    fmt.Sprintf("fix the %d of %s first", s.findings, s.first.Address)}
}
