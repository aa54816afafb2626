"""Integer terms and conditions. They know nothing of LLVM or of a solver."""
