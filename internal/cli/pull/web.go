package pull

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

const (
	largestDownload = yamljson.MaxFileSize
	longestDownload = 2 * time.Minute
)

func isAddress(location string) bool {
	return strings.HasPrefix(location, "https://") || strings.HasPrefix(location, "http://")
}

func webClient() *http.Client { return &http.Client{Timeout: longestDownload} }

// below returns the address of a file in a catalog, whose own address may end in a query.
func below(catalog, path string) string {
	address, query, hasQuery := strings.Cut(catalog, "?")
	if address = strings.TrimSuffix(address, "/") + "/" + path; hasQuery {
		return address + "?" + query
	}
	return address
}

// shown drops the user and the query of an address, where tokens are put.
func shown(location string) string {
	if !strings.Contains(location, "://") {
		return location
	}
	address, err := url.Parse(location)
	if err != nil {
		return "the address"
	}
	address.User, address.RawQuery = nil, ""
	return address.String()
}

// download returns an error that is fs.ErrNotExist if the server has no such file.
func download(ctx context.Context, client *http.Client, address string) ([]byte, error) {
	text, err := get(ctx, client, address)
	if withAddress := (*url.Error)(nil); errors.As(err, &withAddress) {
		err = withAddress.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot get %s: %w", shown(address), err)
	}
	return text, nil
}

func get(ctx context.Context, client *http.Client, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusNotFound:
		return nil, fs.ErrNotExist
	default:
		return nil, errors.New("the server answers " + response.Status)
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, largestDownload+1))
	if len(text) > largestDownload {
		return nil, yamljson.ErrTooLarge
	}
	return text, err
}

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
	config.Timeout = longestDownload
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, "", err
	}
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, "", err
	}
	text, err = download(ctx, client, server.JoinPath("apis/apiextensions.k8s.io/v1/customresourcedefinitions").String())
	return text, "the cluster of the context " + kubeconfig.CurrentContext, err
}
