"""Asking people for labels and taking them in: samples, rules, queues and label sheets."""
