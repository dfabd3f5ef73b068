# Checks the API versions and their conversions. It needs .github/convgen-matcher.json.
name: convgen

on:
  pull_request:

permissions:
  contents: read

jobs:
  conversions:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # The checkout is a merge commit, whose first parent is the base branch.
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Show findings on their lines
        run: echo "::add-matcher::.github/convgen-matcher.json"
      - name: No version that users have is broken
        run: go tool convgen diff --base HEAD^1 -o lines
      - name: Generated files are fresh
        if: ${{ !cancelled() }}
        # Use the flags that `make generate` does.
        run: go tool convgen generate --apis apis --header-file hack/boilerplate.go.txt --stamp --immutable config/immutable.yaml --verify
      - name: Conversions keep their laws
        if: ${{ !cancelled() }}
        run: go test ./internal/conversions/...
