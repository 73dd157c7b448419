# Written by `pyamlfix test --update`. Snapshot format 2.
project: "app"
packages:
  web: "./web"
resources:
  home:
    type: "web:C0"
    properties:
      release: "one"
outputs: {}
stops: []
