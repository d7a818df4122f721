version: 2
project_name: morphcheck

builds:
  - &build
    id: morphcheck
    main: ./cmd/morphcheck
    binary: morphcheck
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/morphcheck/morphcheck/internal/version.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: provider
    main: ./cmd/terraform-provider-morph
    binary: terraform-provider-morph_v{{ .Version }}

archives:
  - id: morphcheck
    ids: [morphcheck]
    name_template: morphcheck_{{ .Version }}_{{ .Os }}_{{ .Arch }}
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: [README.md, CHANGELOG.md, docs, examples/argo, examples/crds, examples/flux, examples/kustomize, examples/manifests, examples/mistakes]
  # The name and the flat layout are those of a packed filesystem mirror.
  - id: provider
    ids: [provider]
    name_template: terraform-provider-morph_{{ .Version }}_{{ .Os }}_{{ .Arch }}
    formats: [zip]
    files: [README.md]

# The names are those that a Terraform registry looks for.
checksum:
  name_template: terraform-provider-morph_{{ .Version }}_SHA256SUMS
  extra_files: &manifest
    - glob: terraform-registry-manifest.json
      name_template: terraform-provider-morph_{{ .Version }}_manifest.json

signs:
  - artifacts: checksum
    args: [--batch, --local-user, "{{ .Env.GPG_FINGERPRINT }}", --output, "${signature}", --detach-sign, "${artifact}"]

# Terraform picks no pre-release unless it is named exactly, so an untagged build has a plain version.
snapshot:
  version_template: "{{ incpatch .Version }}"

changelog:
  disable: true

release:
  disable: true
  extra_files: *manifest
