"""From a spec to a call of its entry: the inputs, contracts and results."""
