name: Install citebench
description: Installs citebench from the checkout, with the data that earlier runs downloaded.

outputs:
  downloads-key:
    description: The key under which this attempt may save its downloads.
    value: ${{ steps.downloads.outputs.cache-primary-key }}

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v5
      with:
        python-version: "3.11"
    - run: echo "CITEBENCH_CACHE=.cache/citebench" >> "$GITHUB_ENV"
      shell: bash
    # A cache entry cannot be changed, so each attempt starts from the latest and has its own key.
    # Every file is checked against its hash before it is used.
    - id: downloads
      uses: actions/cache/restore@v4
      with:
        path: .cache/citebench/downloads
        key: downloads-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: downloads-
    - run: pip install --extra-index-url https://download.pytorch.org/whl/cpu torch==2.13.0 .
      shell: bash
