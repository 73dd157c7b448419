config:
  kubernetes-app:account: 012345678912
  kubernetes-app:gpu: "true"
  kubernetes-app:maxConnections: "100"
  kubernetes-app:replicas: "3"
  kubernetes-app:version: "1.30"
