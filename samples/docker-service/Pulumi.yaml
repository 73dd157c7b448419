name: docker-service
runtime:
  name: yaml
  options:
    compiler: pyamlfix compile
description: The provider reads maxFailureRatio back with one decimal, so "0" never settles

resources:
  web:
    type: docker:Service
    properties:
      rollbackConfig:
        maxFailureRatio: $<config:failureRatio|decimal(1)>
      taskSpec:
        containerSpec:
          image: example.com/web:1
