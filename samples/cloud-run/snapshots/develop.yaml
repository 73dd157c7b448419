# Written by `pyamlfix test --update`. Snapshot format 3.
project: "cloud-run"
resources:
  service:
    type: "gcp:cloudrun:Service"
    properties:
      location: "europe-west1"
      template:
        spec:
          containers:
            - image: "example.com/app:1"
              envs:
                - name: "APP_USE_PPROF"
                  value: false
                - name: "APP_TRACE_SAMPLING_RATE"
                  value: 0.01
outputs: {}
stops: []
