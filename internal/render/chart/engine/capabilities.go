package engine

import (
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
)

// capabilities is Helm's .Capabilities, field for field, since charts also match its printed form.
type capabilities struct {
	KubeVersion common.KubeVersion
	APIVersions apiVersions
	HelmVersion struct{ Version, GitCommit, GitTreeState, GoVersion, KubeClientVersion string }
}

// helmVersion is the Helm that Flux and Argo CD run.
const helmVersion = "v4.2.0"

func (j Job) capabilities() (*capabilities, error) {
	version, err := common.ParseKubeVersion(j.KubernetesVersion)
	if err != nil {
		return nil, fmt.Errorf("the version of Kubernetes: %w", err)
	}
	if strings.Count(version.Version, ".") == 1 {
		version.Version += ".0"
	}
	served := j.APIVersions
	if served == nil {
		served = common.DefaultVersionSet
	}
	cluster := &capabilities{KubeVersion: *version, APIVersions: append(make(apiVersions, 0, len(served)+1), served...)}
	cluster.HelmVersion.Version, cluster.HelmVersion.KubeClientVersion = helmVersion, "v"+version.Major+"."+version.Minor
	return cluster, nil
}

// apiVersions must be a plain list to templates. So it notes what they miss in a spare item past its end.
type apiVersions []string

// Has reports whether the cluster serves a group's version, or a kind in one.
func (v apiVersions) Has(api string) bool {
	has := slices.Contains(v, api)
	if !has && isCustom(api) && cap(v) > len(v) {
		*v.missed() = api
	}
	return has
}

func (v apiVersions) missed() *string { return &v[:len(v)+1][len(v)] }

// isCustom reports whether a CRD may serve an API.
func isCustom(api string) bool {
	group, _, _ := strings.Cut(api, "/")
	isOfGroup := func(builtIn string) bool { return strings.HasPrefix(builtIn, group+"/") }
	return strings.Contains(group, ".") && group != "apiregistration.k8s.io" && !slices.ContainsFunc(common.DefaultVersionSet, isOfGroup)
}
