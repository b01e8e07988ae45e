"""Batch scoring on Ray."""
