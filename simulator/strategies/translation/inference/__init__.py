"""Type inference and the check against the allowlist."""
