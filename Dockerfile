FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -buildvcs=false \
    -ldflags "-s -w -X github.com/morphcheck/morphcheck/internal/version.release=$VERSION" \
    -o /morphcheck ./cmd/morphcheck

# CI systems need a shell, --base-ref needs git, and pull needs certificates.
FROM alpine:3.22
# A mounted checkout belongs to another user, which git would refuse.
RUN apk add --no-cache ca-certificates git && git config --system --add safe.directory '*'
COPY --from=build /morphcheck /usr/local/bin/morphcheck
USER 65532:65532
WORKDIR /repo
ENTRYPOINT ["morphcheck"]
CMD ["."]
