# Written by `pyamlfix test --update`. Snapshot format 3.
project: "kubernetes-app"
resources:
  settings:
    type: "kubernetes:core/v1:ConfigMap"
    properties:
      metadata:
        name: "settings"
      data:
        MAX_CONNECTIONS: 100
        SCHEMA_VERSION: 1.1
  credentials:
    type: "kubernetes:core/v1:Secret"
    properties:
      metadata:
        name: "credentials"
      stringData:
        account: "[secret account]"
  web:
    type: "kubernetes:apps/v1:Deployment"
    properties:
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
