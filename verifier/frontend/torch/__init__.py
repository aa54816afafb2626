"""Entries that take PyTorch tensors.

`spec.tensor_lowering` restates `[tensors]` as ordinary buffers, assumptions and instances.
`arguments` matches them with the entry's parameters. A check builds tensors over those buffers in
`entry.tensor_calls`, and a replay in the C++ function that `adapter` writes.
`include/guardproof/torch` stands in for PyTorch's headers. The engine does not know what a tensor is.
"""
