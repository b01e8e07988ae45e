# LayoutLM + CRF where time is cheap: every layer is trained, for longer. This recipe has never run on a GPU.
model: layoutlm
layoutlm:
  frozen_layers: 0
  epochs: 20
  patience: 6
  batch_size: 4
  min_steps_per_epoch: 20
  learning_rate: 5.0e-5
