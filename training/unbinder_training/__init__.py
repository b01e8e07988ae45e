"""Trainers, their cross-validation, and the generators of made-up pages."""
