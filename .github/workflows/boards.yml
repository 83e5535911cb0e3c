name: Test, verify and publish

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    env:
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install tox && tox

  boards:
    runs-on: ubuntu-latest
    env:
      CITEBENCH_CACHE: .cache/citebench
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: .cache/citebench/downloads
          key: data-${{ hashFiles('citebench/datasets/manifests/*.json') }}
      - run: pip install torch==2.13.0 --index-url https://download.pytorch.org/whl/cpu && pip install .
      - name: Score every stored result again from the data
        run: citebench verify
      - name: Generate the boards from the verified results
        run: citebench leaderboard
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
