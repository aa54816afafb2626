"""Kernels that are compiled at run time: text that holds symbolic numbers, and the cases that it gives."""
