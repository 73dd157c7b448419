# Written by `pyamlfix test --update`. Snapshot format 3.
project: "shop"
resources:
  web:
    type: "kubernetes:apps/v1:Deployment"
    properties:
      metadata:
        labels:
          app: "shop"
          tier: "1"
      spec:
        replicas: 3
        selector:
          matchLabels:
            app: "shop"
        template:
          metadata:
            labels:
              app: "shop"
              tier: "1"
          spec:
            containers:
              - name: "web"
                image: "example.com/shop:1.8"
                ports:
                  - containerPort: 80
                env:
                  - name: "PORT"
                    value: "80"
                  - name: "DB_PIN"
                    value: "[secret dbPin dcb2]"
outputs:
  version: "1.8"
stops: []
