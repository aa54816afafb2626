"""Calls a Python entry at one size. It travels alone, and needs only PyTorch, Triton and NumPy."""
