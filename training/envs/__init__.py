"""Environments for learners: one seat against opponents, or seats that read text."""
