name: app
runtime: yaml
resources:
  it:
    type: probe:Thing
    properties:
      text: ${versionText}
      count: ${port}
      flag: ${run:debug}
      labels:
        port: ${portText}
        rate: ${rateText}
        nested: ${emptyText}${db.port}
        image: app:${tagText}
config:
  # pyamlfix keeps these bindings, which stop Pulumi from guessing a key's type.
  # To read more, run `pyamlfix rule retyped-reference`.
  "app:version": {type: "string"}
  "app:port": {type: "string"}
  "app:tag": {type: "string"}
configuration:
  # pyamlfix keeps these bindings, which stop Pulumi from guessing a key's type.
  # To read more, run `pyamlfix rule retyped-reference`.
  rateTextRaw: {name: "run:rate", type: "String"}
variables:
  # pyamlfix keeps these too. They are the other half of its bindings.
  versionText: {fn::select: [0, ["${app:version}", "secret if ${version} is"]]}
  portText: {fn::select: [0, ["${app:port}", "secret if ${port} is"]]}
  rateText: {fn::select: [0, ["${rateTextRaw}", "secret if ${run:rate} is"]]}
  emptyText: ""
  tagText: {fn::select: [0, ["${app:tag}", "secret if ${tag} is"]]}
