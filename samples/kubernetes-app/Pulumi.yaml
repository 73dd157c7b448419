name: kubernetes-app
runtime: yaml
description: The API server refuses all three resources as they are written.
resources:
  settings:
    type: kubernetes:core/v1:ConfigMap
    properties:
      metadata:
        name: settings
      data:
        MAX_CONNECTIONS: ${maxConnections}
        SCHEMA_VERSION: 1.10
  credentials:
    type: kubernetes:core/v1:Secret
    properties:
      metadata:
        name: credentials
      stringData:
        account: ${account}
  web:
    type: kubernetes:apps/v1:Deployment
    properties:
      metadata:
        name: web
        annotations:
          pulumi.com/skipAwait: "true"
      spec:
        replicas: ${replicas}
        selector:
          matchLabels:
            app: web
        template:
          metadata:
            labels:
              app: web
          spec:
            nodeSelector:
              gpu: ${gpu}
            containers:
              - name: web
                image: web:${version}
                args: [--workers, "${replicas}"]
