"""Torch networks, their export to ONNX, and the torch back end."""
