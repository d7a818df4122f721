// Package testcluster starts a real kube-apiserver, with its etcd, for
// acceptance tests. Both programs come from PATH and listen on loopback only.
package testcluster

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const (
	loopback     = "127.0.0.1"
	readyTimeout = 3 * time.Minute

	// These depend on other objects. Without them, the server's verdict
	// depends on the manifest alone.
	disabledAdmission = "NamespaceLifecycle,ServiceAccount,Priority,RuntimeClass,PodSecurity," +
		"MutatingAdmissionWebhook,ValidatingAdmissionWebhook"
)

// Cluster is a running API server. It has no nodes and no controllers.
type Cluster struct {
	// Config connects as an administrator, with no client-side rate limit.
	Config *rest.Config
	// Kubeconfig is the path of a file with the same credentials.
	Kubeconfig string
}

// Start returns an empty cluster that is ready for requests, and stops it when
// the test ends. It runs those of the disabled admission plugins that are named.
func Start(t testing.TB, admission ...string) *Cluster {
	t.Helper()
	return StartWithGates(t, "", admission...)
}

// StartWithGates is Start with a value for the server's --feature-gates.
func StartWithGates(t testing.TB, gates string, admission ...string) *Cluster {
	t.Helper()
	disabled := slices.DeleteFunc(strings.Split(disabledAdmission, ","), func(plugin string) bool { return slices.Contains(admission, plugin) })
	for _, program := range []string{"etcd", "kube-apiserver"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Fatalf("%s is not on PATH; run this test as: scripts/with-cluster go test -tags acceptance ./...", program)
		}
	}
	dir := t.TempDir()
	write := func(name string, content []byte) string {
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, content, 0o600))
		return path
	}

	token := rand.Text()
	certificate, key, err := cert.GenerateSelfSignedCertKey(loopback, nil, nil)
	require.NoError(t, err)
	signingKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	require.NoError(t, err)
	signingKeyFile := write("service-account.key", signingKey)

	ports := freePorts(t, 3)
	clientURL, peerURL := "http://"+loopback+":"+ports[0], "http://"+loopback+":"+ports[1]
	etcd := launch(t, dir, "etcd",
		"--data-dir", filepath.Join(dir, "etcd"), "--unsafe-no-fsync",
		"--listen-client-urls", clientURL, "--advertise-client-urls", clientURL,
		"--listen-peer-urls", peerURL, "--initial-advertise-peer-urls", peerURL,
		"--initial-cluster", "default="+peerURL)
	server := launch(t, dir, "kube-apiserver",
		"--etcd-servers", clientURL,
		"--bind-address", loopback, "--advertise-address", loopback, "--secure-port", ports[2],
		"--tls-cert-file", write("server.crt", certificate), "--tls-private-key-file", write("server.key", key),
		"--token-auth-file", write("tokens.csv", []byte(token+",admin,admin,system:masters\n")),
		"--service-account-key-file", signingKeyFile, "--service-account-signing-key-file", signingKeyFile,
		"--service-account-issuer", "https://localhost",
		"--service-cluster-ip-range", "10.96.0.0/12", "--endpoint-reconciler-type", "none",
		"--feature-gates="+gates, "--allow-privileged", "--disable-admission-plugins", strings.Join(disabled, ","))

	cluster := &Cluster{
		Config: &rest.Config{
			Host:            "https://" + loopback + ":" + ports[2],
			BearerToken:     token,
			TLSClientConfig: rest.TLSClientConfig{CAData: certificate},
			QPS:             -1,
		},
		Kubeconfig: filepath.Join(dir, "kubeconfig"),
	}
	require.NoError(t, clientcmd.WriteToFile(kubeconfig(cluster.Config), cluster.Kubeconfig))
	require.NoError(t, awaitReady(t.Context(), cluster.Config, etcd, server))
	return cluster
}

func kubeconfig(config *rest.Config) clientcmdapi.Config {
	return clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"local": {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"admin": {Token: config.BearerToken}},
		Contexts:       map[string]*clientcmdapi.Context{"local": {Cluster: "local", AuthInfo: "admin"}},
		CurrentContext: "local",
	}
}

// freePorts holds each port until it has them all, so that they differ.
func freePorts(t testing.TB, count int) []string {
	t.Helper()
	ports := make([]string, count)
	for i := range ports {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(loopback)})
		require.NoError(t, err)
		defer func() { require.NoError(t, listener.Close()) }()
		address, ok := listener.Addr().(*net.TCPAddr)
		require.True(t, ok)
		ports[i] = strconv.Itoa(address.Port)
	}
	return ports
}

func awaitReady(ctx context.Context, config *rest.Config, etcd, server *process) error {
	config = rest.CopyConfig(config)
	config.Timeout = 5 * time.Second
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return err
	}
	deadline := time.After(readyTimeout)
	for !ready(ctx, client, config.Host) {
		select {
		case <-etcd.exited:
			return etcd.failure("exited")
		case <-server.exited:
			return server.failure("exited")
		case <-deadline:
			return server.failure(fmt.Sprint("was not ready after ", readyTimeout))
		case <-time.After(100 * time.Millisecond):
		}
	}
	return nil
}

func ready(ctx context.Context, client *http.Client, host string) bool {
	// The default namespace is created in the background, and readyz does not wait for it.
	for _, path := range []string{"/readyz", "/api/v1/namespaces/default"} {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, host+path, nil)
		if err != nil {
			return false
		}
		response, err := client.Do(request)
		if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
			return false
		}
	}
	return true
}
