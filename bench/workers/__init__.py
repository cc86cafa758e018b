"""The programs that measure from Python. Each prints the lines that report.h describes."""
