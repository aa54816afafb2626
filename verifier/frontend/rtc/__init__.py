"""Compiles the kernels that host code builds at run time. It knows text and clang, and no terms."""
