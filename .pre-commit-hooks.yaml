# Each file stands for its whole project, so a changed stack file rechecks the program too.
- id: pyamlfix-check
  name: pyamlfix check
  description: Reports config values that Pulumi would retype or respell.
  entry: pyamlfix check
  language: rust
  files: (^|/)(Pulumi(-src|Plugin|\.[^/]+)?\.(ya?ml|json)|Main\.(yaml|json)|\.pyamlfix/schema\.json)$
  require_serial: true
- id: pyamlfix-fix
  name: pyamlfix fix
  description: Applies pyamlfix's safe fixes.
  entry: pyamlfix fix
  language: rust
  files: (^|/)(Pulumi(-src|Plugin|\.[^/]+)?\.(ya?ml|json)|Main\.(yaml|json)|\.pyamlfix/schema\.json)$
  require_serial: true
- id: pyamlfix-test
  name: pyamlfix test
  description: Compares what each stack delivers with its snapshot.
  entry: pyamlfix test
  language: rust
  files: (^|/)(Pulumi(-src|\.[^/]+)?\.(ya?ml|json)|Main\.(yaml|json)|\.pyamlfix/schema\.json)$
  require_serial: true
