"""All that imports Numba or llvmlite."""
