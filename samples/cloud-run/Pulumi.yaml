name: cloud-run
runtime: yaml
description: Two strings that Pulumi turns into a boolean and a number

resources:
  service:
    type: gcp:cloudrun:Service
    properties:
      location: europe-west1
      template:
        spec:
          containers:
            - image: example.com/app:1
              envs:
                - name: APP_USE_PPROF
                  value: ${cloud_run:APP_USE_PPROF}
                - name: APP_TRACE_SAMPLING_RATE
                  value: ${cloud_run:APP_TRACE_SAMPLING_RATE}
