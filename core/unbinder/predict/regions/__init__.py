"""Tagging pages with the user's own region labels, and linking keys to their values."""
