- id: laraudit
  name: laraudit
  description: Audit a Laravel app's rate limits, proxy trust and other configuration
  entry: laraudit check --committed-only --format short
  language: python
  # One audit of the whole project on every commit, since deleting a file can cause a fault too.
  pass_filenames: false
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: laraudit-changes
  name: laraudit changes
  description: Stop a commit that weakens a Laravel app's checks or limits, or brings a new fault
  entry: laraudit changes --staged --format short
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
  # It compares the index with HEAD, which says nothing of a push, or of a merge that git makes by itself.
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
