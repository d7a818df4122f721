package stored

import (
	"cmp"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// spreadSelectorMerge is the first release that merges the matchLabelKeys of a spread constraint.
const spreadSelectorMerge = 34

// Created is Object for a new resource. Only then does the server label a Job's pods,
// add a Pod's own labels to its selectors, and copy its AppArmor annotations into its containers.
func Created(resource *tree.Value, kind *kinds.Kind) *tree.Value {
	if kind.Is("batch", "Job") && resource.Kind() == tree.Object {
		job := goStruct{Defaults(resource, kind.Root), kind.Root}
		jobNameLabels(&job)
		return Object(job.Value, kind)
	}
	pod := goStruct{Object(resource, kind), kind.Root}
	if !kind.Is("", "Pod") || pod.Kind() != tree.Object {
		return pod.Value
	}
	metadata := pod.Get("metadata")
	merge := func(term *goStruct) { mergeLabelKeys(term, metadata.Get("labels")) }
	terms := func(affinity *goStruct) {
		affinity.editEach("requiredDuringSchedulingIgnoredDuringExecution", merge)
		affinity.editEach("preferredDuringSchedulingIgnoredDuringExecution", func(weighted *goStruct) { weighted.edit("podAffinityTerm", merge) })
	}
	pod.edit("spec", func(spec *goStruct) {
		spec.editIfSet("affinity", func(affinity *goStruct) {
			affinity.editIfSet("podAffinity", terms)
			affinity.editIfSet("podAntiAffinity", terms)
		})
		if kind.Minor >= spreadSelectorMerge {
			spec.editEach("topologySpreadConstraints", merge)
		}
		if spec.Dig("os", "name").Text() != "windows" {
			ofPod := spec.Dig("securityContext", "appArmorProfile")
			copyProfile := func(container *goStruct) { copyAppArmorProfile(container, metadata.Get("annotations"), ofPod) }
			spec.editEach("initContainers", copyProfile)
			spec.editEach("containers", copyProfile)
		}
	})
	return pod.Value
}

func (s *goStruct) editIfSet(key string, change func(*goStruct)) {
	if !s.Get(key).IsNull() {
		s.edit(key, change)
	}
}

func mergeLabelKeys(term *goStruct, labels *tree.Value) {
	selector := term.Get("labelSelector")
	if selector.Kind() != tree.Object || selector.HasUnknown() {
		return
	}
	for _, list := range [...]struct{ key, operator string }{{"matchLabelKeys", "In"}, {"mismatchLabelKeys", "NotIn"}} {
		for _, key := range term.Get(list.key).Items() {
			if value := labels.Get(key.Text()); value != nil {
				added := emptyObject().With("key", key).With("operator", text(list.operator)).With("values", tree.NewList([]*tree.Value{value}, tree.Pos{}))
				selector = selector.With("matchExpressions", tree.NewList(append(slices.Clip(selector.Get("matchExpressions").Items()), added), tree.Pos{}))
			}
		}
	}
	term.set("labelSelector", selector)
}

func copyAppArmorProfile(container *goStruct, annotations, ofPod *tree.Value) {
	annotation := annotations.Get("container.apparmor.security.beta.kubernetes.io/" + container.Get("name").Text()).Text()
	profile := emptyObject()
	switch name, isLocal := strings.CutPrefix(annotation, "localhost/"); {
	case annotation == "unconfined":
		profile = profile.With("type", text("Unconfined"))
	case annotation == "runtime/default":
		profile = profile.With("type", text("RuntimeDefault"))
	case isLocal && name != "" && name == strings.TrimSpace(name):
		profile = profile.With("type", text("Localhost")).With("localhostProfile", text(name))
	default:
		return
	}
	if context := container.Get("securityContext"); context.Get("appArmorProfile").IsNull() && !context.IsUnknown() && !tree.Equal(profile, ofPod) {
		container.set("securityContext", context.With("appArmorProfile", profile))
	}
}

func updatedPod(pod goStruct, old *tree.Value, kind *kinds.Kind) *tree.Value {
	if WithNodeTolerations(old) == old {
		pod.Value = WithNodeTolerations(pod.Value) // this cluster has the plugin, which runs on every write
	}
	held := old.Dig("spec", "resources")
	if held == nil || !(features.Gates{}).Enabled(features.PodLevelResourcesFixDefaulting, kind.Minor) {
		return Object(pod.Value, kind)
	}
	// Only a new Pod gets the defaults of its own resources. An update that leaves them all out keeps them.
	pod.edit("spec", func(spec *goStruct) { spec.fill("resources", held.Unplaced()) })
	sent := Decoded(pod.Value, kind).Dig("spec", "resources")
	pod.Value = Object(pod.Value, kind)
	if sent != nil {
		pod.edit("spec", func(spec *goStruct) { spec.set("resources", sent) })
	}
	return pod.Value
}

// WithNodeTolerations adds the two tolerations that an admission plugin gives each Pod
// that does not tolerate a lost node yet.
func WithNodeTolerations(pod *tree.Value) *tree.Value {
	list := pod.Dig("spec", "tolerations")
	items := slices.Clip(list.Items())
	for _, key := range [...]string{"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"} {
		if !slices.ContainsFunc(items, func(toleration *tree.Value) bool {
			return cmp.Or(toleration.Get("key").Text(), key) == key && cmp.Or(toleration.Get("effect").Text(), "NoExecute") == "NoExecute"
		}) {
			items = append(items, emptyObject().With("key", text(key)).With("operator", text("Exists")).
				With("effect", text("NoExecute")).With("tolerationSeconds", integer(300)))
		}
	}
	if spec := pod.Get("spec"); len(items) == list.Len() || list.IsUnknown() || spec.Kind() != tree.Object || list == nil && spec.IsOpen() {
		return pod
	}
	return pod.With("spec", pod.Get("spec").With("tolerations", tree.NewList(items, list.Pos())))
}
