# pre-commit names no deleted file to a hook, and one project can depend on the files of another.
# So each hook runs on every commit, over the whole repository.
- id: pyamlfix-check
  name: pyamlfix check
  description: Reports config values that Pulumi would retype or respell.
  entry: pyamlfix check
  language: rust
  always_run: true
  pass_filenames: false
- id: pyamlfix-fix
  name: pyamlfix fix
  description: Applies pyamlfix's safe fixes.
  entry: pyamlfix fix
  language: rust
  always_run: true
  pass_filenames: false
- id: pyamlfix-test
  name: pyamlfix test
  description: Compares what each stack delivers with its snapshot.
  entry: pyamlfix test
  language: rust
  always_run: true
  pass_filenames: false
