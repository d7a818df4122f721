package modules

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/expr"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
)

// cluster names the provider configuration of a resource, or returns "" if its key
// is unknown. Different providers under one alias are taken to reach one cluster.
func (s *scope) cluster(budget *limits.Budget, b *config.Block, env expr.Env) string {
	if written := b.Attributes["provider"]; written != nil {
		return s.clusterAt(budget, written, env)
	}
	name, _, _ := strings.Cut(b.Labels[0], "_")
	return s.clusterOf(budget, name)
}

func (s *scope) clusterAt(budget *limits.Budget, reference hclsyntax.Expression, env expr.Env) string {
	name, key := config.SplitAddress(reference)
	cluster := s.clusterOf(budget, name)
	if key == nil || cluster == "" {
		return cluster
	}
	if symbol := env.Eval(budget, key).Symbol(); symbol != "" { // OpenTofu's providers have for_each
		return cluster + symbol
	}
	return ""
}

// clusterOf follows a provider's name, such as "kubernetes.east", up to the module that configures it.
func (s *scope) clusterOf(budget *limits.Budget, name string) string {
	if s.caller != nil {
		if passed, isObject := s.caller.block.Attributes["providers"].(*hclsyntax.ObjectConsExpr); isObject {
			for _, item := range passed.Items {
				if inner, _ := config.SplitAddress(item.KeyExpr); inner == name {
					return s.caller.scope.clusterAt(budget, item.ValueExpr, s.caller.env)
				}
			}
		}
		if !s.module.Providers[name] {
			return s.caller.scope.clusterOf(budget, name)
		}
	}
	_, alias, _ := strings.Cut(name, ".")
	return s.address + "provider." + alias
}
