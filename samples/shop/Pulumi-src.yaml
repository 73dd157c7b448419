name: shop
runtime: yaml
description: Placeholders, three stacks, a secret and an object

config:
  replicas:
    type: integer
    default: 1

pyamlfix:
  types:
    version: string

resources:
  web:
    type: kubernetes:apps/v1:Deployment
    properties:
      metadata:
        labels: $<config:labels>
      spec:
        replicas: $<config:replicas>
        selector:
          matchLabels: {app: shop}
        template:
          metadata:
            labels: $<config:labels>
          spec:
            containers:
              - name: web
                image: example.com/shop:$<config:version>
                ports:
                  - containerPort: $<config:port|integer>
                env:
                  - name: PORT
                    value: $<config:port>
                  - name: DB_PIN
                    value: $<config:dbPin>

outputs:
  version: $<config:version>
