name: Rerun submitted results

# This runs a stranger's code. So it must never get `pull_request_target`, a secret, a permission
# to write, or a runner that outlives its job.
on: pull_request

permissions:
  contents: read

concurrency:
  group: rerun-${{ github.ref }}
  cancel-in-progress: true

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      groups: ${{ steps.list.outputs.groups }}
    steps:
      - uses: actions/checkout@v4
        with:
          # The merge commit and its parents.
          fetch-depth: 2
          persist-credentials: false
      - uses: ./.github/actions/install
      - id: list
        run: |
          groups=$(python .github/scripts/rerun_submitted.py)
          echo "groups=$groups" >> "$GITHUB_OUTPUT"

  rerun:
    needs: plan
    # An empty matrix is an error.
    if: needs.plan.outputs.groups != '[]'
    strategy:
      fail-fast: false
      matrix:
        group: ${{ fromJSON(needs.plan.outputs.groups) }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: ./.github/actions/install
      - name: Install the plugin from its commit, and fit it again
        env:
          GROUP: ${{ matrix.group }}
        run: python .github/scripts/rerun_submitted.py --group "$GROUP"
