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
      function: probe:echo # a provider's name
      arguments:
        text: ${prefix} # keeps its value
      options:
        provider: ${east}
      return: text # a provider's name
  joined: # own name
    fn::join:
      - ","
      - ${zones}
resources:
  east: # own name
    type: pulumi:providers:probe
    properties:
      zone: east # keeps its value
  database: # own name
    type: probe:Thing
    name: orders
    properties:
      flag: ${multiAz} # keeps its value
      text: ${owner} # keeps its value
    options:
      protect: true
      retainOnDelete: true
      ignoreChanges:
        - text # a provider's name
      customTimeouts:
        create: 5m
  found: # own name
    type: probe:Thing
    get:
      id: existing
      state:
        text: kept # keeps its value
  site: # own name
    type: probe:Thing
    properties:
      text: ${echoed} # keeps its value
      anything: # keeps its value
        fn::toJSON: ${joined}
    options:
      parent: ${database}
      provider: ${east}
      dependsOn:
        - ${found}
      additionalSecretOutputs:
        - text # a provider's name
  store: # own name
    type: probe:data:Database # a provider's name
    properties:
      engine: postgres # required, and keeps its value
      port: 5432 # keeps its value
      tier: Cool # a provider's name, and keeps its value
      backup: # keeps its value
        schedule: daily # required, and keeps its value
        keptDays: 7 # keeps its value
    options:
      ignoreChanges:
        - backup.keptDays # a provider's name
outputs:
  kept: ${store.backup.keptDays} # own name
  listens: db:${store.port} # own name
  address: https://${database.text} # own name
  site: ${site.id} # own name
