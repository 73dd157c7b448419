config:
  app:version: "1.30"
  app:port: "8000"
  app:tag: "8812e47"
  app:db: {port: 5432}
  run:rate: "0.10"
  run:debug: "true"
