name: batch-policy
runtime:
  name: yaml
  options:
    compiler: pyamlfix compile
description: The API stores weightFactor as a float32, so 0.1 never settles

resources:
  policy:
    type: aws-native:batch:SchedulingPolicy
    properties:
      fairsharePolicy:
        shareDistribution:
          - shareIdentifier: A1*
            weightFactor: $<config:weights[0]|float32>
          - shareIdentifier: A2
            weightFactor: $<config:weights[1]|float32>
