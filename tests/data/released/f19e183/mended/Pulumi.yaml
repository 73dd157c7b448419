name: app
runtime: yaml
resources:
  it:
    type: probe:Thing
    properties:
      text: ${versionText}
      count: ${portNumber}
      flag: ${debugBoolean}
      labels:
        port: ${portText}
        rate: ${rateText}
        nested: ${emptyText}${db.port}
        image: app:${tagText}
configuration:
  # pyamlfix keeps these bindings, which stop Pulumi from guessing a key's type.
  # To read more, run `pyamlfix rule retyped-reference`.
  versionText: {name: "version", type: "String"}
  portNumber: {name: "port", type: "Number"}
  debugBooleanRaw: {name: "run:debug", type: "Boolean"}
  portText: {name: "port", type: "String"}
  rateTextRaw: {name: "run:rate", type: "String"}
  tagText: {name: "tag", type: "String"}
variables:
  # pyamlfix keeps these too. They are the other half of its bindings.
  debugBoolean: {fn::select: [0, ["${debugBooleanRaw}", {fn::toBase64: "secret if ${run:debug} is"}]]}
  rateText: {fn::select: [0, ["${rateTextRaw}", "secret if ${run:rate} is"]]}
  emptyText: ""
