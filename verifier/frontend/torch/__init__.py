"""Entries that take PyTorch tensors.

`lowering` restates `[tensors]` as ordinary buffers, assumptions and instances when a spec is loaded.
`adapter` writes the C++ function that builds tensors over those buffers and calls the user's entry.
`include/` stands in for PyTorch's headers. Nothing else in the verifier knows what a tensor is.
"""
