"""A module for each command's result, which names its Document class as KIND."""
