"""Typed columns and calculated fields: one row for each document."""
