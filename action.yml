name: laraudit
description: Audit a Laravel app's rate limits, proxy trust and other configuration, and upload the findings to code scanning
branding:
  icon: shield
  color: red

inputs:
  path:
    description: The app, or a folder with apps below it
    default: "."
  fail-on:
    description: The lowest severity that fails the job (note, warning or error), or never. Empty leaves it to laraudit.toml
    default: ""
  baseline:
    description: A baseline file, whose findings are left out. Empty leaves it to laraudit.toml
    default: ""
  strict:
    description: With true, any blind spot fails the job
    default: "false"
  upload:
    description: With false, findings become annotations and nothing goes to code scanning
    default: "true"
  category:
    description: The code scanning category; give each use of this action in a workflow its own
    default: laraudit
  changes:
    description: >-
      On a pull request, true also fails the job when the request weakens the app or brings a finding.
      With only, nothing else fails it for a finding. With false, nothing is compared
    default: "true"
  token:
    description: Fetches the base of a pull request, if the checkout lacks it and keeps no credentials
    default: ${{ github.token }}

outputs:
  exit-code:
    description: 0 when nothing blocks, 1 on findings, 2 when the audit is incomplete
    value: ${{ steps.audit.outputs.exit-code }}
  changes-exit-code:
    description: The same for the comparison with a pull request's base; empty when there was none
    value: ${{ steps.changes.outputs.exit-code }}
  sarif:
    description: The path of the SARIF report
    value: ${{ steps.audit.outputs.sarif }}
  html:
    description: The path of the HTML report
    value: ${{ steps.audit.outputs.html }}

runs:
  using: composite
  steps:
    # The job keeps its own Python, so the steps below say where this one's shared library is.
    - id: python
      uses: actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0
      with:
        python-version: "3.13"
        update-environment: false

    - id: install
      name: Install laraudit
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps the audited repository, which is the working folder, off Python's import path.
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        venv="$RUNNER_TEMP/laraudit-venv"
        "$PYTHON" -I -m venv "$venv"
        programs="$venv/bin"
        [ -d "$programs" ] || programs="$venv/Scripts"
        "$programs/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "command=$programs/laraudit" >> "$GITHUB_OUTPUT"

    - id: changes
      name: Compare with the base
      if: (github.event_name == 'pull_request' || github.event_name == 'merge_group') && inputs.changes != 'false'
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        LARAUDIT: ${{ steps.install.outputs.command }}
        AUDIT_PATH: ${{ inputs.path }}
        FAIL_ON: ${{ inputs.fail-on }}
        BASELINE: ${{ inputs.baseline }}
        TOKEN: ${{ inputs.token }}
        BASE: ${{ github.event.pull_request.base.sha }}
        TIP: ${{ github.event.pull_request.head.sha }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        QUEUE_TIP: ${{ github.event.merge_group.head_sha }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        BASE="${BASE:-$QUEUE_BASE}" TIP="${TIP:-$QUEUE_TIP}"
        repo() { git -C "$AUDIT_PATH" "$@"; }
        fetch() {
          export GIT_TERMINAL_PROMPT=0
          repo fetch --quiet --no-tags "$@" 2> /dev/null && return
          header="AUTHORIZATION: basic $(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')"
          GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraheader" GIT_CONFIG_VALUE_0="$header" \
            repo fetch --quiet --no-tags "$@" || true
        }

        # The usual checkout is a trial merge. Its first parent is the base, which the event's own may lag behind.
        parents=($(repo cat-file commit HEAD | sed -n '/^$/q; s/^parent //p' || true))
        if [ "${parents[1]:-}" = "$TIP" ]; then
          options=(--since "${parents[0]}")
          repo cat-file -e "${parents[0]}" 2> /dev/null || fetch --depth=1 origin "${parents[0]}"
        else
          options=(--since "$BASE" --merge-base)
          if [ "$(repo rev-parse --is-shallow-repository)" = true ]; then
            fetch --unshallow origin "$BASE" "$TIP"
          else
            repo cat-file -e "$BASE" 2> /dev/null || fetch origin "$BASE"
          fi
        fi

        reports="$RUNNER_TEMP/laraudit-changes-$$-$RANDOM"
        options+=(--to HEAD --format text --format "markdown=$reports/summary.md")
        options+=(--format "github=$reports/annotations.txt")
        if [ "${FAIL_ON:-never}" != never ]; then options+=(--fail-on "$FAIL_ON"); fi
        if [ -n "$BASELINE" ]; then options+=(--baseline "$BASELINE"); fi

        code=0
        "$LARAUDIT" changes "${options[@]}" -- "$AUDIT_PATH" || code=$?

        if [ -f "$reports/summary.md" ]; then
          cat "$reports/annotations.txt"
          cat "$reports/summary.md" >> "$GITHUB_STEP_SUMMARY"
        else
          message="laraudit could not compare this pull request with its base. The job's log says why."
          echo "::warning title=laraudit changes::$message"
          printf '%s\n\n' "$message" >> "$GITHUB_STEP_SUMMARY"
        fi
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"

    - id: audit
      name: Audit
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        LARAUDIT: ${{ steps.install.outputs.command }}
        AUDIT_PATH: ${{ inputs.path }}
        FAIL_ON: ${{ inputs.fail-on }}
        BASELINE: ${{ inputs.baseline }}
        STRICT: ${{ inputs.strict }}
        UPLOAD: ${{ inputs.upload }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        reports="$RUNNER_TEMP/laraudit-$$-$RANDOM"
        options=(--format text --format "markdown=$reports/summary.md")
        options+=(--format "sarif=$reports/laraudit.sarif" --format "html=$reports/laraudit.html")
        if [ "${FAIL_ON:-never}" != never ]; then options+=(--fail-on "$FAIL_ON"); fi
        if [ -n "$BASELINE" ]; then options+=(--baseline "$BASELINE"); fi
        if [ "$STRICT" = true ]; then options+=(--strict); fi
        if [ "$UPLOAD" != true ]; then options+=(--format "github=$reports/annotations.txt"); fi

        code=0
        "$LARAUDIT" check "${options[@]}" -- "$AUDIT_PATH" || code=$?

        if [ -f "$reports/annotations.txt" ]; then cat "$reports/annotations.txt"; fi
        if [ -f "$reports/summary.md" ]; then
          cat "$reports/summary.md" >> "$GITHUB_STEP_SUMMARY"
        else
          echo "laraudit could not audit this repository. The job's log says why." >> "$GITHUB_STEP_SUMMARY"
        fi
        {
          echo "exit-code=$code"
          echo "sarif=$reports/laraudit.sarif"
          echo "html=$reports/laraudit.html"
          # An incomplete report would close the alerts that it lacks.
          if [ "$UPLOAD" = true ] && [ "$code" -le 1 ]; then echo "upload=true"; fi
        } >> "$GITHUB_OUTPUT"

    - id: upload
      if: steps.audit.outputs.upload == 'true'
      uses: github/codeql-action/upload-sarif@8aad20d150bbac5944a9f9d289da16a4b0d87c1e # v4.36.2
      with:
        sarif_file: ${{ steps.audit.outputs.sarif }}
        category: ${{ inputs.category }}

    - id: verdict
      name: Pass or fail
      shell: bash
      env:
        CODE: ${{ steps.audit.outputs.exit-code }}
        FAIL_ON: ${{ inputs.fail-on }}
        CHANGES: ${{ inputs.changes }}
        CHANGES_CODE: ${{ steps.changes.outputs.exit-code }}
      run: |
        if [ "$CODE" -le 1 ]; then
          if [ "$CHANGES" = only ]; then CODE="${CHANGES_CODE:-0}"; elif [ "$CHANGES_CODE" = 1 ]; then CODE=1; fi
        fi
        if [ "$CODE" = 1 ] && [ "$FAIL_ON" = never ]; then exit 0; fi
        exit "$CODE"
