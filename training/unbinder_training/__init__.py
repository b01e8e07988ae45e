"""Sampling, rules, discovery, trainers and cross-validation."""
