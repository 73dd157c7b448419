config:
  batch-policy:weights: [0.1, 0.2]
