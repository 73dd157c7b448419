name: app
runtime: yaml
resources:
  it:
    type: probe:Thing
    properties:
      text: ${version}
      count: $<config:port>
      flag: $<config:run:debug>
      labels:
        port: ${port}
        rate: ${run:rate}
        nested: ${db.port}
        image: app:${tag}
