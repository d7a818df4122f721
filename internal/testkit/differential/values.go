package differential

import "strings"

// The values here sit on the edges of the rules that Kubernetes is known to have.

func edgeTexts() []string {
	texts := []string{
		"", "", " ", "a", "A", "0", "80", "-1", "1a", "a-", "-a", "a--b", "a_b", "a.b", "a.b.c", "a.b.", ".", "..", "..a", "a b", " a", "a\nb",
		"a/b", "a/b/c", "/", "/a", "/a/", "a/", "/a//b", "a/../b", "/a/..", "a:b", "a=b", "a%2Fb", "*", "*.a.b", "a.*", "*/*", "é", "$(A)", "{}", "[]",
		"example.com/a", "Example.com/A", "kubernetes.io/a", "None", "true", "0%", "50%", "101%", "v1", "apps/v1",
		"10.0.0.1", "010.0.0.1", "0.0.0.0", "127.0.0.1", "169.254.0.1", "2001:db8::1", "::ffff:10.0.0.1", "10.0.0.0/8", "10.1.2.3/16", "2001:db8::/64",
		"http://example.com", "https://example.com?a=b", "system-a", "Always", "Never", "localhost/a", "unconfined", "runtime/default",
		"beta.kubernetes.io/os", "node-role.kubernetes.io/master", "2001:DB8::1", `a\b`, "1.2.3", "TZ=UTC 0 0 * * *", "a.static.k8s.io", "catch-all",
	}
	for _, length := range []int{15, 16, 52, 53, 62, 63, 64, 253, 254, 300} {
		texts = append(texts, strings.Repeat("a", length))
	}
	return texts
}

func edgeIntegers() []int64 {
	return []int64{
		-1, -1, 0, 0, 1, 2, 9, 30, 31, 100, 101, 255, 256, 511, 512, 599, 600, 1001, 1801, 3601, 10001, 20001,
		65535, 65536, 86401, 100001, 1_000_000_001, 1<<31 - 1, 1 << 31, 1<<32 + 1, -1 << 31,
	}
}

func edgeQuantities() []any {
	return []any{"0", 0, "-1", 1, 0.5, "1m", "1500m", "3", "1k", "1Mi", "3Mi", "1024Ki", "1Gi", "100Gi", "1e3", "1GB", "", "1n"}
}

// edgeKeys are keys for maps, with those that mean something to the server.
func edgeKeys() []string {
	return []string{
		"cpu", "memory", "storage", "pods", "gpu", "hugepages-2Mi", "hugepages-x", "requests.cpu", "limits.memory", "requests.storage",
		"ephemeral-storage", "requests.example.com/a", "job-name", "controller-uid", "batch.kubernetes.io/job-name", "app", "password",
		"kubernetes.io/config.mirror", "controller.kubernetes.io/pod-deletion-cost", "scheduler.alpha.kubernetes.io/tolerations",
		"seccomp.security.alpha.kubernetes.io/pod", "container.apparmor.security.beta.kubernetes.io/main",
		"service.beta.kubernetes.io/load-balancer-source-ranges", "service.kubernetes.io/topology-aware-hints",
		"container.seccomp.security.alpha.kubernetes.io/main", "scheduler.alpha.kubernetes.io/critical-pod", "beta.kubernetes.io/arch",
		"volume.beta.kubernetes.io/storage-class", "volume.beta.kubernetes.io/mount-options", "kubernetes.io/ingress.class",
		"kubernetes.io/enforce-mountable-secrets", "scheduler.alpha.kubernetes.io/taints", "scheduler.alpha.kubernetes.io/preferAvoidPods",
		"scheduling.k8s.io/workload-name",
	}
}

func wrongTypes() []any {
	return []any{"text", 7, 1.5, true, []any{}, []any{"text"}, map[string]any{}, map[string]any{"key": "text"}}
}
