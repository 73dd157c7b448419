# Written by `pyamlfix test --update`. Snapshot format 1.
resources:
  web:
    rollbackConfig:
      maxFailureRatio: "0.0"
    taskSpec:
      containerSpec:
        image: "example.com/web:1"
outputs: {}
stops: []
