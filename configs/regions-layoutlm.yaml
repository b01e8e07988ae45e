# LayoutLM + CRF on a CPU. These are the defaults, written out as a starting point.
model: layoutlm
layoutlm:
  frozen_layers: 4
  epochs: 6
  patience: 3
  batch_size: 1
  learning_rate: 8.0e-5
  head_learning_rate: 2.0e-3
