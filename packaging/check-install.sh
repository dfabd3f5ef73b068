#!/usr/bin/env bash
# Installs the working tree in each of the three ways, from a local git URL, and has
# each binary generate and convert in an empty folder. It needs Go, make, git and tar.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
module=$(go list -m)
version=v0.0.0-check.$$
work=$(mktemp -d)
modules=$(go env GOMODCACHE)

clean_up() {
  for folder in "$work" "$modules/$module@$version"; do
    if [ -d "$folder" ]; then chmod -R u+w "$folder" && rm -rf "$folder"; fi
  done
  rm -f "$modules/cache/download/$module/@v/$version".*
}
trap clean_up EXIT

fail() { echo "check-install: $*" >&2; exit 1; }

does_the_main_job() {
  local way=$1
  shift
  [ "$("$@" version)" = "convgen $version" ] || fail "$way: the version is $("$@" version)"
  mkdir -p package/crds
  cp "$checkout/testdata/cases/widget/crd.yaml" package/crds/
  "$@" generate --stamp >/dev/null 2>&1 || fail "$way: $("$@" generate --stamp 2>&1)"
  grep -rq Widget internal/conversions || fail "$way: generate wrote no plan"
  echo '{"apiVersion":"demo.convgen.dev/v1beta1","kind":"Widget","spec":{"initProvider":{"zone":"a"}}}' |
    "$@" convert -o json - | grep '"forProvider":{"zone":"a"}' >/dev/null || fail "$way: convert did not move the zone"
  echo "$way: ok (${SECONDS}s)"
}

go mod download
git init --quiet --bare "$work/convgen.git"
release() { git --git-dir "$work/convgen.git" --work-tree . -c user.name=convgen -c user.email=convgen@example.org -c commit.gpgsign=false -c tag.gpgsign=false "$@"; }
release add --all
release commit --quiet --no-verify --message release
release tag "$version"

# A module cache of its own keeps this made-up repository out of the user's. The other
# modules come from the user's cache, and with dist's flags are compiled only once.
outside() {
  GOMODCACHE=$work/modules GOPROXY=file://$modules/cache/download GOSUMDB=off GOPRIVATE=$module GOFLAGS=-trimpath CGO_ENABLED=0 GOBIN=$work/bin \
    GIT_ALLOW_PROTOCOL=file GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$work/convgen.git.insteadOf" GIT_CONFIG_VALUE_0="https://$module" "$@"
}
mkdir "$work"/{unpacked,dist,install,tool}

go run ./packaging/dist -version "$version" -out "$work/unpacked" "$(go env GOOS)/$(go env GOARCH)"
tar -C "$work/unpacked" -xzf "$work"/unpacked/*.tar.gz
cd "$work/dist"
does_the_main_job "make dist" "$work/unpacked/convgen"

# The manual's post-renderer, for the Helm that is here.
if command -v helm >/dev/null; then
  mkdir -p chart/templates
  echo '{apiVersion: v2, name: shop, version: 1.0.0}' >chart/Chart.yaml
  echo '{apiVersion: demo.convgen.dev/v1beta1, kind: Widget, metadata: {name: a}, spec: {forProvider: {region: eu}}}' >chart/templates/a.yaml
  helm() { PATH=$work/unpacked:$PATH HELM_DATA_HOME=$work/helm command helm "$@"; }
  arguments=(--post-renderer-args migrate --post-renderer-args -)
  if [[ $(helm version --short) != v3.* ]]; then
    helm plugin install "$checkout/packaging/helm/convgen" >/dev/null
    arguments=()
  fi
  helm template chart --post-renderer convgen "${arguments[@]}" --post-renderer-args --crds=package/crds |
    grep demo.convgen.dev/v1beta2 >/dev/null || fail "the post-renderer did not migrate the chart's object"
fi

cd "$work/install"
outside go install "$module/cmd/convgen@$version" 2>"$work/log" || fail "$(cat "$work/log")"
does_the_main_job "go install" "$work/bin/convgen"

cd "$work/tool"
go mod init example.org/provider 2>/dev/null
outside go get -tool "$module/cmd/convgen@$version" 2>"$work/log" || fail "$(cat "$work/log")"
# go tool ignores -trimpath, so in another module cache it would compile everything again.
GOPROXY=file://$work/modules/cache/download GOPRIVATE='' GONOPROXY='' GOSUMDB=off go mod download "$module"
does_the_main_job "go get -tool" go tool convgen
