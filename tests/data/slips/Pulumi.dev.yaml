config:
  region: south
  app:multiAz: true
  owner: platform
  zones:
    - a
    - b
