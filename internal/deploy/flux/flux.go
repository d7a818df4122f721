// Package flux follows what Flux deploys: a Kustomization's path with its edits and
// variables, a HelmRelease's chart with its values and post-renderers, the artifacts of an
// ArtifactGenerator, and the bootstrap of a FluxInstance. It takes each step in the order
// of Flux's own controllers.
package flux

import (
	"cmp"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
)

const (
	kustomizeGroup = "kustomize.toolkit.fluxcd.io"
	helmGroup      = "helm.toolkit.fluxcd.io"
	sourceGroup    = "source.toolkit.fluxcd.io"
	generatorGroup = "source.extensions.fluxcd.io"
	operatorGroup  = "fluxcd.controlplane.io"
)

// Tool is Flux.
type Tool struct{}

// Code returns the code flux.
func (Tool) Code() diag.Code { return diag.CodeFlux }

// Role says what a kind is to Flux.
func (Tool) Role(group, kind string) deploy.Role {
	switch {
	case group == kustomizeGroup && kind == "Kustomization", group == operatorGroup && kind == "FluxInstance":
		return deploy.Entry
	case group == helmGroup && kind == "HelmRelease", group == generatorGroup && kind == "ArtifactGenerator", group == operatorGroup && kind == "ResourceSet":
		return deploy.Release
	case group == sourceGroup:
		return deploy.Named
	}
	return deploy.None
}

// Words returns the starts of the apiVersions that have a role.
func (Tool) Words(role deploy.Role) []string {
	switch role {
	case deploy.Entry:
		return []string{kustomizeGroup + "/v1", operatorGroup + "/v1", generatorGroup + "/v1"}
	case deploy.Release:
		return []string{helmGroup + "/v2"}
	}
	return []string{sourceGroup + "/v1"}
}

// SourcePaths returns the path of a Kustomization or of a chart, by the name of its source.
func (Tool) SourcePaths(deployer *deploy.Object) map[string][]string {
	spec := deployer.Spec()
	if chart := spec.Dig("chart", "spec"); chart != nil {
		return map[string][]string{sourceKey(sourceID(chart.Get("sourceRef"), "")): {chart.Get("chart").Text()}}
	}
	return map[string][]string{sourceKey(sourceID(spec.Get("sourceRef"), "")): {spec.Get("path").Text()}}
}

// Follow tells a step what its deployer sends.
func (Tool) Follow(step *deploy.Step) {
	for _, dependency := range step.Spec().Get("dependsOn").Items() {
		if name := dependency.Get("name"); name.Text() != "" && dependency.Get("kind") == nil {
			step.Need(dependencyID(step, dependency), name)
		}
	}
	switch step.ID.Kind {
	case "Kustomization":
		followKustomization(step)
	case "HelmRelease":
		followRelease(step)
	case "ArtifactGenerator":
		generateArtifacts(step)
	case "FluxInstance":
		followInstance(step)
	default:
		step.Skip(render.NotBuilt, nil, "", "not rendered, since only the Flux Operator makes the objects of a "+step.ID.Kind)
	}
}

func dependencyID(step *deploy.Step, dependency *tree.Value) object.ID {
	id := step.ID
	id.Namespace, id.Name = cmp.Or(dependency.Get("namespace").Text(), id.Namespace), dependency.Get("name").Text()
	return id
}

// Review refuses the deployers that wait for each other, or deploy each other.
func (Tool) Review(steps []*deploy.Step) {
	refuseWaitingCycles(steps)
	for _, step := range steps {
		refuseDeployingCycle(step)
	}
}

// refuseDeployingCycle spares a cycle through a bootstrap, by which Flux manages itself.
func refuseDeployingCycle(step *deploy.Step) {
	var names []string
	for _, member := range slices.Backward(step.Cycle()) {
		if member.ID.Kind != "Kustomization" || member.ID.Name == bootstrapName || member.Resource.IsImplied {
			return
		}
		names = append(names, member.ID.Name)
	}
	if len(names) > 0 {
		step.Refuse(step.Spec().Get("path"), "these deploy each other in a cycle, which is past the limit of one Kustomization that deploys itself: "+render.SomeOf(names)).
			Help = "move the Kustomization " + tree.Quote(names[0]) + " out of this path"
	}
}

func refuseWaitingCycles(steps []*deploy.Step) {
	type key struct {
		destination string
		id          object.ID
	}
	const visiting, done = 1, 2
	byID, state := map[key]*deploy.Step{}, map[*deploy.Step]int{}
	for _, step := range slices.Backward(steps) {
		byID[key{step.Part.Destination, step.ID}] = step
	}
	var visit func(chain []*deploy.Step)
	visit = func(chain []*deploy.Step) {
		step := chain[len(chain)-1]
		state[step] = visiting
		for _, dependency := range step.Spec().Get("dependsOn").Items() {
			switch next := byID[key{step.Part.Destination, dependencyID(step, dependency)}]; {
			case next == nil || state[next] == done:
			case state[next] == visiting:
				var names []string
				for _, member := range chain[slices.Index(chain, next):] {
					names = append(names, member.ID.Name)
				}
				step.Refuse(dependency.Get("name"), "these wait for each other, so none of them is ever applied: "+render.SomeOf(names))
			default:
				visit(append(chain, next))
			}
		}
		state[step] = done
	}
	for _, step := range slices.SortedStableFunc(slices.Values(steps), func(a, b *deploy.Step) int { return a.ID.Compare(b.ID) }) {
		if state[step] == 0 {
			visit([]*deploy.Step{step})
		}
	}
}

// destination returns the other cluster that a deployer's kubeConfig names, or else its own.
func destination(step *deploy.Step) string {
	config := step.Spec().Get("kubeConfig")
	return cmp.Or(config.Dig("secretRef", "name").Text(), config.Dig("configMapRef", "name").Text(), step.Part.Destination)
}

// ownerLabels returns the labels by which a controller marks the objects of a deployer.
func ownerLabels(step *deploy.Step) *tree.Value {
	metadata := step.Value.Get("metadata")
	namespace := cmp.Or(metadata.Get("namespace"), tree.NewString(step.ID.Namespace, metadata.Pos()))
	return deploy.ObjectAt(metadata.Pos(), "labels", deploy.ObjectAt(metadata.Pos(), step.ID.Group+"/name", metadata.Get("name"), step.ID.Group+"/namespace", namespace))
}

// UsesVariables reports whether an object is a deployer that substitutes variables, or patches that into others.
func UsesVariables(o *deploy.Object) bool {
	return o.ID.Group == kustomizeGroup && (o.Spec().Get("postBuild") != nil ||
		slices.ContainsFunc(o.Spec().Get("patches").Items(), func(patch *tree.Value) bool { return strings.Contains(patch.Get("patch").Text(), "postBuild") }))
}

// PatchesChildren reports whether an object is a Kustomization that patches the Kustomizations which it deploys.
func PatchesChildren(o *deploy.Object) bool {
	return o.ID.Group == kustomizeGroup && slices.ContainsFunc(o.Spec().Get("patches").Items(), func(patch *tree.Value) bool {
		return patch.Dig("target", "kind").Text() == "Kustomization" || patch.Dig("target", "group").Text() == kustomizeGroup
	})
}
