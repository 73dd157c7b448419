# Written by `pyamlfix test --update`. Snapshot format 1.
resources:
  policy:
    fairsharePolicy:
      shareDistribution:
        - shareIdentifier: "A1*"
          weightFactor: 0.10000000149011612
        - shareIdentifier: "A2"
          weightFactor: 0.20000000298023224
outputs: {}
stops: []
