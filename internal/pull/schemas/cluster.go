package schemas

import (
	"context"
	"errors"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/morphcheck/morphcheck/internal/pull/web"
)

// fromCluster lists the CRDs of the kubeconfig's current context.
func fromCluster(ctx context.Context) (text []byte, from string, err error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.MigrationRules = nil // these would move a user's file
	kubeconfig, err := rules.Load()
	if err != nil {
		return nil, "", err
	}
	if kubeconfig.CurrentContext == "" {
		return nil, "", errors.New("no kubeconfig names a current context; set KUBECONFIG")
	}
	config, err := clientcmd.NewDefaultClientConfig(*kubeconfig, nil).ClientConfig()
	if err != nil {
		return nil, "", err
	}
	config.Timeout = web.MaxDuration
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, "", err
	}
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, "", err
	}
	text, err = web.Download(ctx, client, server.JoinPath("apis/apiextensions.k8s.io/v1/customresourcedefinitions").String())
	return text, "the cluster of the context " + kubeconfig.CurrentContext, err
}
