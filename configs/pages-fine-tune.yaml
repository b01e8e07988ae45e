# Trains the image and text encoders along with the head. Meant for a GPU and a few hundred labelled pages:
#   unbinder train pages -w WS --config configs/pages-fine-tune.yaml
fine_tune:
  enabled: true
  epochs: 8
  batch: 32
  learning_rate: 3.0e-5
  pages: 2000
