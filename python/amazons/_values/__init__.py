"""The values that users hold: colours, clocks, boards and games."""
