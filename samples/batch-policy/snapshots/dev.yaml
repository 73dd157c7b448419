# Written by `pyamlfix test --update`. Snapshot format 3.
project: "batch-policy"
resources:
  policy:
    type: "aws-native:batch:SchedulingPolicy"
    properties:
      fairsharePolicy:
        shareDistribution:
          - shareIdentifier: "A1*"
            weightFactor: 0.10000000149011612
          - shareIdentifier: "A2"
            weightFactor: 0.20000000298023224
outputs: {}
stops: []
