# Written by `pyamlfix test --update`. Snapshot format 3.
project: "juju-application"
resources:
  nova:
    type: "juju:Application"
    properties:
      config:
        cpu-allocation-ratio: "2"
        ram-allocation-ratio: "1"
        worker-multiplier: "0.25"
      model: "openstack"
      charms:
        - name: "nova-cloud-controller"
outputs: {}
stops: []
