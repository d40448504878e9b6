"""Notices, the progress bar and the standard streams, which reports use too."""
