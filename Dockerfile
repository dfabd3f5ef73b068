FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETOS TARGETARCH
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
COPY packaging/provider packaging/provider
COPY pkg pkg
COPY templates templates
RUN CGO_ENABLED=0 GOTOOLCHAIN=auto GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags=-s -o /convgen ./cmd/convgen

FROM scratch
# A package's registry has a public certificate.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /convgen /convgen
USER 65532:65532
EXPOSE 9443 8080 8081
ENTRYPOINT ["/convgen"]
CMD ["serve", "--crds", "/crds"]
