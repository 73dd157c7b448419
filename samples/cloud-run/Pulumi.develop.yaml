config:
  cloud_run:APP_USE_PPROF: "false"
  cloud_run:APP_TRACE_SAMPLING_RATE: "0.01"
