# LayoutLM choosing each tag by itself, to measure what the CRF layer adds.
model: layoutlm
layoutlm:
  crf: false
