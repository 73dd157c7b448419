# Written by `pyamlfix test --update`. Snapshot format 1.
resources:
  it:
    text: "vgold"
    labels:
      tier: "gold"
      pin: "open-7319"
outputs: {}
stops: []
