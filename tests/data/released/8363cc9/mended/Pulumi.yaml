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
        nested: ${db.port}${emptyText}
        image: app:${tagText}
configuration:
  versionText: {name: "version", type: "String"}
  portNumber: {name: "port", type: "Number"}
  debugBooleanRaw: {name: "run:debug", type: "Boolean"}
  portText: {name: "port", type: "String"}
  rateTextRaw: {name: "run:rate", type: "String"}
  tagText: {name: "tag", type: "String"}
variables:
  debugBoolean: {fn::select: [0, ["${debugBooleanRaw}", {fn::toBase64: "secret if ${run:debug} is"}]]}
  rateText: {fn::select: [0, ["${rateTextRaw}", "secret if ${run:rate} is"]]}
  emptyText: ""
