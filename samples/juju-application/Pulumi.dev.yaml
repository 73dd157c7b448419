config:
  juju-application:cpuRatio: "2.0"
  juju-application:ramRatio: "1.0"
  juju-application:workerMultiplier: "0.25"
