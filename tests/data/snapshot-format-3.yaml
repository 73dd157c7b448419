# Written by `pyamlfix test --update`. Snapshot format 3.
project: "app"
environment:
  - "aws/prod"
providers:
  aws:
    region: "eu-west-1"
    defaultTags:
      tags:
        team: "tills"
files:
  "run.sh": "377f179e1bcc"
  site: "a91e1d6db562"
functions:
  "probe:echo#21646b1b":
    arguments:
      text: "nightly"
  "probe:echo#fc6e99da":
    arguments:
      text: "ubuntu"
      anything: 1
resources:
  nodes:
    type: "aws:iam:Role"
    properties:
      assumeRolePolicy: "{}"
  admin:
    type: "aws:iam:Role"
    properties:
      assumeRolePolicy: "{}"
  api:
    type: "probe:Thing"
    name: "api-blue"
    properties:
      text: "postgres://api:[secret password 58de]@db.prod.internal/api"
      count: 3
      labels:
        version: "1.30"
        role: "${nodes.arn}/role/nodes"
        image: "${probe:echo#fc6e99da.text}"
        pin: "[secret db.pin 7bda]"
        owner: "shop"
        joined: "web-1.30-${probe:echo#21646b1b.text}"
      anything:
        policy:
          fn::toJSON:
            Effect: "Allow"
            Resource: "${nodes.id}"
        script:
          fn::readFile: "run.sh"
        site:
          fn::fileArchive: "site"
        encoded:
          fn::toBase64: "user=${nodes.name}"
        hidden: "[secret ${nodes.uniqueId}]"
    options:
      protect: true
      dependsOn:
        - "${nodes}"
  found:
    type: "probe:Thing"
    get:
      id: "first"
outputs:
  address: "https://${api.text}:8443"
stops: []
