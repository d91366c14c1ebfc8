"""Steps a second, beside other suites."""
