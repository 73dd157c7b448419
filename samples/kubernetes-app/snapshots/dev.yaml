# Written by `pyamlfix test --update`. Snapshot format 1.
resources:
  settings:
    metadata:
      name: "settings"
    data:
      MAX_CONNECTIONS: 100
      SCHEMA_VERSION: 1.1
  credentials:
    metadata:
      name: "credentials"
    stringData: "[secret]"
  web:
    metadata:
      name: "web"
      annotations:
        "pulumi.com/skipAwait": "true"
    spec:
      replicas: 3
      selector:
        matchLabels:
          app: "web"
      template:
        metadata:
          labels:
            app: "web"
        spec:
          nodeSelector:
            gpu: true
          containers:
            - name: "web"
              image: "web:1.3"
              args:
                - "--workers"
                - 3
outputs: {}
stops: []
