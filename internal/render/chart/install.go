package chart

import (
	"fmt"
	"strings"

	helmcommon "helm.sh/helm/v4/pkg/chart/common"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// refusalsOfChart returns what Helm refuses before it renders.
func (r *Result) refusalsOfChart() (found diag.List) {
	root := r.chart.root
	inMetadata := func(key string) tree.Pos { return firstPlaced(root.metadata.Get(key).Pos(), r.fallback(root)) }
	if kind := root.Metadata.Type; kind != "" && kind != "application" {
		found = append(found, failure(firstPlaced(r.release.Fallback, inMetadata("type")), root.title()+" is a library, which cannot be installed"))
	}
	if wanted := root.Metadata.KubeVersion; wanted != "" {
		// A provider's suffix, as in v1.34.3-gke.1, does not count.
		if version, err := helmcommon.ParseKubeVersion(r.release.KubernetesVersion); err == nil && !admits(wanted, version.Version) {
			found = append(found, failure(inMetadata("kubeVersion"),
				fmt.Sprintf("%s needs Kubernetes %s, and the cluster has %s", root.title(), tree.Quote(wanted), r.release.KubernetesVersion)))
		}
	}
	if name := r.release.Name; name.Text() != "" && chartutil.ValidateReleaseName(name.Text()) != nil {
		found = append(found, failure(name.Pos(), "the name of a release must have at most 53 lower-case letters, digits, dashes and dots, "+
			"and start and end with a letter or digit; this is "+name.Show()))
	}
	return found
}

// admits reports whether a range has a version. If the patch is not known, its first or a late one will do.
func admits(wanted, version string) bool {
	return chartutil.IsCompatibleRange(wanted, version) || strings.Count(version, ".") == 1 && chartutil.IsCompatibleRange(wanted, version+".99")
}

func (p *part) title() string { return "the chart " + tree.Quote(p.Metadata.Name) }

// refuseInstall adds what an install refuses of a release that renders.
func (r *Result) refuseInstall() {
	if r.release.Action == Template {
		return
	}
	firsts := map[object.ID]*Object{}
	for _, o := range r.Objects {
		if o.IsHook || o.IsCRD {
			continue
		}
		metadata := o.Value.Get("metadata")
		if generated := metadata.Get("generateName"); !generated.IsNull() && o.Name == "" && !metadata.IsOpen() {
			o.refuse("generateName", "Helm installs an object only if it has a name, or is a hook")
		}
		id, isKnown := object.IDOf(o.Value, kinds.Namespaced)
		if !isKnown || r.release.Action != InstallClientSide {
			continue
		}
		if metadata.Get("namespace").Text() == "" {
			id.Namespace = variant{}.name(r.release.Namespace, object.DefaultNamespace)
		}
		if first := firsts[id]; first != nil {
			o.refuse("name", first.Template+" gives the same object, and an install on the client's side cannot create it twice")
		} else {
			firsts[id] = o
		}
	}
	if size := r.storedSize(); size > largestSecret && !r.base.isDoubtful {
		found := failure(r.fallback(r.chart.root), fmt.Sprintf(
			"the release takes about %d KiB, compressed, and Helm must store it in a Secret of at most %d KiB", size>>10, largestSecret>>10))
		found.Help = "list what the templates do not need in .helmignore, or split the chart"
		r.Found = append(r.Found, found)
	}
}

func (o *Object) refuse(key, message string) {
	path := diag.Path{diag.Key("metadata"), diag.Key(key)}
	found := failure(o.Value.Locate(path, false), message)
	found.Path = path
	o.Found = append(o.Found, found)
}
