name: juju-application
runtime:
  name: yaml
  options:
    compiler: pyamlfix compile
description: The provider reads config back with no decimals, so "2.0" never settles

resources:
  nova:
    type: juju:Application
    properties:
      config:
        cpu-allocation-ratio: $<config:cpuRatio|decimal(0)>
        ram-allocation-ratio: $<config:ramRatio|decimal(0)>
        # Read back as "0". No spelling cures that, and decimal(0) refuses to round.
        worker-multiplier: $<config:workerMultiplier|string>
      model: openstack
      charms:
        - name: nova-cloud-controller
