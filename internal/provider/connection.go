package provider

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

var (
	errNoCluster      = errors.New("no cluster is configured: set config_path or host in the provider block, or KUBE_CONFIG_PATH")
	errClusterUnknown = errors.New("the provider's connection settings are not known until apply")
)

func isConnectionKnown(settings attributes) bool {
	for name, value := range settings {
		if name != "crds" && name != "kubernetes_version" && name != "retry_for" && !value.IsFullyKnown() {
			return false
		}
	}
	return true
}

// connection reads the provider block. A setting that is not there comes from the
// variable that hashicorp/kubernetes reads for it.
func connection(settings attributes) (*rest.Config, error) {
	if !isConnectionKnown(settings) {
		return nil, errClusterUnknown
	}
	text := func(name, variable string) string { return cmp.Or(settings.text(name), os.Getenv(variable)) }
	overrides := &clientcmd.ConfigOverrides{
		CurrentContext: text("config_context", "KUBE_CTX"),
		Context: clientcmdapi.Context{
			AuthInfo: text("config_context_auth_info", "KUBE_CTX_AUTH_INFO"),
			Cluster:  text("config_context_cluster", "KUBE_CTX_CLUSTER"),
		},
		ClusterInfo: clientcmdapi.Cluster{
			Server:                   text("host", "KUBE_HOST"),
			CertificateAuthorityData: []byte(text("cluster_ca_certificate", "KUBE_CLUSTER_CA_CERT_DATA")),
			InsecureSkipTLSVerify:    settings.flag("insecure"),
			TLSServerName:            text("tls_server_name", "KUBE_TLS_SERVER_NAME"),
			ProxyURL:                 text("proxy_url", "KUBE_PROXY_URL"),
		},
		AuthInfo: clientcmdapi.AuthInfo{
			Token:                 text("token", "KUBE_TOKEN"),
			Username:              cmp.Or(text("username", "KUBE_USER"), os.Getenv("KUBE_USERNAME")),
			Password:              text("password", "KUBE_PASSWORD"),
			ClientCertificateData: []byte(text("client_certificate", "KUBE_CLIENT_CERT_DATA")),
			ClientKeyData:         []byte(text("client_key", "KUBE_CLIENT_KEY_DATA")),
			Exec:                  execConfig(settings.block("exec")),
		},
	}
	if host := overrides.ClusterInfo.Server; host != "" && !strings.Contains(host, "://") {
		overrides.ClusterInfo.Server = "https://" + host // clientcmd would use HTTP, and drop the credentials
	}
	if insecure := os.Getenv("KUBE_INSECURE"); insecure != "" && settings["insecure"].IsNull() {
		var err error
		if overrides.ClusterInfo.InsecureSkipTLSVerify, err = strconv.ParseBool(insecure); err != nil {
			return nil, fmt.Errorf("KUBE_INSECURE is %q, but must be true or false", insecure)
		}
	}
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(kubeconfigs(settings), overrides).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errNoCluster
	}
	return config, err
}

// kubeconfigs never falls back on KUBECONFIG or ~/.kube/config, whose current
// context could be any cluster.
func kubeconfigs(settings attributes) *clientcmd.ClientConfigLoadingRules {
	paths := slices.Concat([]string{settings.text("config_path")}, settings.texts("config_paths"))
	if strings.Join(paths, "") == "" {
		paths = append([]string{os.Getenv("KUBE_CONFIG_PATH")}, filepath.SplitList(os.Getenv("KUBE_CONFIG_PATHS"))...)
	}
	rules := &clientcmd.ClientConfigLoadingRules{}
	for _, path := range paths {
		if path != "" {
			rules.Precedence = append(rules.Precedence, expandHome(path))
		}
	}
	if len(rules.Precedence) == 1 {
		rules.ExplicitPath = rules.Precedence[0] // which must exist
	}
	return rules
}

func execConfig(block attributes) *clientcmdapi.ExecConfig {
	if block == nil {
		return nil
	}
	config := &clientcmdapi.ExecConfig{APIVersion: block.text("api_version"), Command: block.text("command"),
		Args: block.texts("args"), InteractiveMode: clientcmdapi.NeverExecInteractiveMode}
	env := block.textMap("env")
	for _, name := range slices.Sorted(maps.Keys(env)) {
		config.Env = append(config.Env, clientcmdapi.ExecEnvVar{Name: name, Value: env[name]})
	}
	return config
}

func expandHome(path string) string {
	home, err := os.UserHomeDir()
	if err != nil || !strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return path
	}
	return filepath.Join(home, path[len("~/"):])
}
