"""Starts the programs that measure, and turns their figures into a table and a chart."""
