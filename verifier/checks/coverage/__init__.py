"""The claim that some access touches given bytes."""
