name: app # keeps its value
runtime: yaml # keeps its value
description: A project that uses each record of the language
config:
  region: # own name
    type: string
    default: north
  multiAz: # own name
    type: boolean
    default: false
  zones: # own name
    type: array
    items:
      type: string
variables:
  prefix: web-${region} # own name
  echoed: # own name
    fn::invoke:
      function: probe:echo
      arguments:
        text: ${prefix} # own name
      options:
        provider: ${east}
      return: text
  joined: # own name
    fn::join:
      - ","
      - ${zones}
resources:
  east: # own name
    type: pulumi:providers:probe
    properties:
      zone: east # own name
  database: # own name
    type: probe:Thing
    name: orders
    properties:
      flag: ${multiAz} # own name
      text: ${owner} # own name
    options:
      protect: true
      retainOnDelete: true
      ignoreChanges:
        - text
      customTimeouts:
        create: 5m
  found: # own name
    type: probe:Thing
    get:
      id: existing
      state:
        text: kept # own name
  site: # own name
    type: probe:Thing
    properties:
      text: ${echoed} # own name
      anything: # own name
        fn::toJSON: ${joined}
    options:
      parent: ${database}
      provider: ${east}
      dependsOn:
        - ${found}
      additionalSecretOutputs:
        - text
outputs:
  address: https://${database.text} # own name
  site: ${site.id} # own name
