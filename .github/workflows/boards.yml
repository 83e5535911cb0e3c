name: Test, verify and publish

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install tox && tox

  quick:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install tox
      - run: tox -e quick

  boards:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - id: install
        uses: ./.github/actions/install
      - name: Score every stored result again from the data
        run: citebench verify
      - name: Keep what was downloaded, even if a server ended it early
        if: always()
        uses: actions/cache/save@v4
        with:
          path: .cache/citebench/downloads
          key: ${{ steps.install.outputs.downloads-key }}
      - name: Generate the boards from the verified results
        # A page that git merged from two pull requests counts as edited.
        run: citebench leaderboard --overwrite
      - uses: actions/upload-pages-artifact@v3
        with:
          path: leaderboards/site

  publish:
    if: github.event_name == 'push'
    needs: [test, boards]
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
