name: Regenerate the boards

on:
  workflow_dispatch:
  schedule:
    # Mondays, away from the full hour, at which GitHub may drop a run.
    - cron: "23 3 * * 1"

permissions:
  contents: read

concurrency: regenerate

jobs:
  refit:
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      # A hosted runner ends a job after 360 minutes. The last run to start gets two hours, and
      # the rest is left for handing over what is finished.
      - name: Fit what is outdated
        timeout-minutes: 330
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          # A runner has 14 GB of disk.
          CITEBENCH_LAYER_CACHE_GB: "8"
        run: citebench sweep --shard "$SHARD" --minutes 210 --jobs 2
      - if: ${{ !cancelled() }}
        uses: ./.github/actions/hand-over
        with:
          name: shard-${{ matrix.shard }}

  boards:
    needs: refit
    # One run that fails does not hold back the others.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
          path: ${{ runner.temp }}/shards
      - name: Join the shards
        run: git apply --allow-empty "$RUNNER_TEMP"/shards/*.patch
      - name: Delete the results that were replaced, and list what is left to run
        # With no minutes it starts no run.
        run: citebench sweep --minutes 0 --prune | tee "$GITHUB_STEP_SUMMARY"
        shell: bash
      - run: citebench verify
      - run: citebench leaderboard --readme README.md
      - uses: ./.github/actions/hand-over
        with:
          name: boards

  # The only job that may write. It installs nothing, and runs none of the project's code.
  offer:
    needs: boards
    if: ${{ !cancelled() && needs.boards.result == 'success' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: boards
          path: ${{ runner.temp }}
      - name: Open the pull request, or renew the open one
        env:
          GH_TOKEN: ${{ github.token }}
          BRANCH: regenerated/${{ github.ref_name }}
          RUN: ${{ github.server_url }}/${{ github.repository }}/actions/runs/${{ github.run_id }}
        run: |
          git apply --index --allow-empty --include='leaderboards/*' --include=README.md \
            "$RUNNER_TEMP/boards.patch"
          if git diff --cached --quiet; then
            echo "Nothing has changed."
            exit
          fi
          title="Refit the outdated results"
          body="$RUN lists the runs that failed or are left. Merge this, and run it again for those."
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git commit --quiet --message "$title" --message "$RUN"
          git push --force origin "HEAD:refs/heads/$BRANCH"
          open=$(gh pr list --head "$BRANCH" --json number,isCrossRepository \
            --jq '.[] | select(.isCrossRepository | not) | .number')
          if [[ $open ]]; then
            gh pr edit "$open" --body "$body"
          else
            gh pr create --head "$BRANCH" --base "$GITHUB_REF_NAME" --title "$title" --body "$body"
          fi
