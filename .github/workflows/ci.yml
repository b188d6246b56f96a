name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    container:
      image: node:20-bookworm
      # The real agents run in a network namespace, and Codex in its own sandbox.
      # The tests keep their scratch homes in /dev/shm, if it has room.
      options: --privileged --init --shm-size=6g
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run

  # The suites above need Linux. This installs memhub as a user would, and has it do its main job.
  install:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [20, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - run: npm run build
      - run: npx vitest run test/distribution/any-system

  build:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [linux, install]
    runs-on: ubuntu-latest
    # Each release adds to the one before.
    concurrency: release
    env:
      MEMHUB_SITE_URL: ${{ vars.MEMHUB_SITE_URL }}
      MEMHUB_NPM_PACKAGE: ${{ vars.MEMHUB_NPM_PACKAGE }}
      MEMHUB_REPOSITORY_URL: ${{ github.server_url }}/${{ github.repository }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: The tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p "require('./package.json').version")"
      - name: The changelog has a section for this release
        if: ${{ !contains(github.ref_name, '-') }}
        run: grep -qE "^## ${GITHUB_REF_NAME#v}( |$)" CHANGELOG.md
      - run: npm run fetch-site
      - run: npm run build
      - uses: actions/upload-artifact@v4
        with:
          name: npm-package
          path: dist/*.tgz
      - uses: actions/upload-pages-artifact@v3
        with:
          path: dist/site

  npm:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
      - uses: actions/download-artifact@v4
        with:
          name: npm-package
      - run: npm publish ./*.tgz --provenance --access public --tag "$DIST_TAG"
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
          DIST_TAG: ${{ contains(github.ref_name, '-') && 'next' || 'latest' }}

  # After npm, so that the site never names a package that is not there yet.
  site:
    needs: npm
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
