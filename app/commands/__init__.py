"""One module for each `vexzoo` command."""
