# LayoutLM + CRF on a CPU. These are the defaults, written out as a starting point.
model: layoutlm
layoutlm:
  frozen_layers: 6
  epochs: 5
  patience: 3
  batch_size: 1
  learning_rate: 1.0e-4
  head_learning_rate: 2.0e-3
