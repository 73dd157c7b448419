# Written by `pyamlfix test --update`. Snapshot format 3.
project: "docker-service"
resources:
  web:
    type: "docker:Service"
    properties:
      rollbackConfig:
        maxFailureRatio: "0.0"
      taskSpec:
        containerSpec:
          image: "example.com/web:1"
outputs: {}
stops: []
