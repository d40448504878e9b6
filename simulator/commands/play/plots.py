"""The plot of `play`, which is that of its review."""

from simulator.commands.review.plots import plotters as plotters
