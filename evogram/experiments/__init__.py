"""Configured experiments: sweeps on one machine or many, their comparison, and replays."""
