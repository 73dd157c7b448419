version: 1
stacks:
  dev:
    resources:
      it:
        text: 1.3
        labels:
          zone: "[unknown]"
          pin: "[secret]"
      old:
        count: 2
    options:
      it:
        protect: true
      old:
        id: "one"
    functions:
      - function: "probe:index:echo"
        arguments:
          text: "v1.3"
    outputs:
      id: "[unknown]"
    stops: []
  prod:
    resources:
      it:
        text: "v2"
        labels:
          zone: "[unknown]"
          pin: "a"
      old:
        count: "[unknown]"
    options:
      it:
        protect: false
      old:
        id: "one"
    functions:
      - function: "probe:index:echo"
        arguments:
          text: "vv2"
    outputs:
      id: "[unknown]"
    stops:
      - "Pulumi.yaml:12:61: `limits` has no value"
