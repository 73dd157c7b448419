# Written by `pyamlfix test --update`. Snapshot format 1.
resources:
  it:
    text: "1.30"
    count: 8000
    flag: true
    labels:
      port: "8000"
      rate: "0.10"
      nested: "5432"
      image: "app:8812e47"
outputs: {}
stops: []
