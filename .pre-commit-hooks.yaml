# Hooks for the pre-commit framework. They run the glider that is on PATH.
- id: glider-pre-commit
  name: glider pre-commit
  entry: glider hooks run pre-commit
  language: system
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
- id: glider-pre-merge-commit
  name: glider pre-merge-commit
  entry: glider hooks run pre-merge-commit
  language: system
  stages: [pre-merge-commit]
  always_run: true
  pass_filenames: false
- id: glider-prepare-commit-msg
  name: glider prepare-commit-msg
  entry: glider hooks run prepare-commit-msg
  language: system
  stages: [prepare-commit-msg]
  always_run: true
- id: glider-pre-push
  name: glider pre-push
  entry: glider hooks run pre-push
  language: system
  stages: [pre-push]
  always_run: true
  pass_filenames: false
