config:
  docker-service:failureRatio: "0"
