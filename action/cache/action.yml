name: pullgate build cache
description: >-
  Build pullgate and keep it in the Actions cache, for a copy whose releases cannot
  be downloaded. Put this step before pullgate's own, at the same version.

runs:
  using: composite
  steps:
    - id: source
      name: Identify the source
      shell: bash
      env:
        SCRIPT: ${{ github.action_path }}/../install.sh
      run: bash "$SCRIPT" locate

    - id: cache
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ steps.source.outputs.folder }}

    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@44694675825211faa026b3c33043df3e48a5fa00 # v6.0.0
      with:
        go-version-file: ${{ github.action_path }}/../../go.mod
        cache: false

    - if: steps.cache.outputs.cache-hit != 'true'
      name: Build pullgate
      shell: bash
      env:
        SCRIPT: ${{ github.action_path }}/../install.sh
      # Go's problem matcher would make annotations of what a report quotes.
      run: |
        bash "$SCRIPT" build
        echo "::remove-matcher owner=go::"

    # Saved now, because a step that fails on FIX would prevent it later.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ steps.source.outputs.folder }}
