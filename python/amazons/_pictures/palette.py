"""The colours. A picture brings its own background, so it suits any theme.

No meaning rests on hue alone: each also has its own shape, or its own lightness.
"""

FRAME = "#333b47"
FRAME_TEXT = "#e6e9ee"
COORDINATES = "#aab3c0"
LIGHT_SQUARE = "#f4ecdb"
DARK_SQUARE = "#e3d5b8"

# By side.
BODY = "#ffffff", "#20242b"
TINT = "#ffc53d", "#5b93d6"
INK = "#20242b"
PAPER = "#ffffff"

ARROW = "#8d7c6b"
ARROW_MARK = "#d9cbb4"
LAST_MOVE = "#c2412d"
TARGET = "#08786a"
MOVABLE = "#bfe0d0"
SUGGESTION = "#1a56b8"
POSITIVE = "#7a2fc0"
NEGATIVE = "#e06c00"
# For the lines of a chart, which also differ in their dashes.
SERIES = SUGGESTION, NEGATIVE, TARGET, POSITIVE, LAST_MOVE, INK, ARROW
