"""Steps per second, beside other suites."""
