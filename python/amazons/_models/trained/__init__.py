"""The models that come with the package. The manual says how each was trained."""

from pathlib import Path

_FILES = {
    "6x6": "graph",
    "8x8": "graph",
    "standard": "graph",
    "6x6-v1": "6x6-v1",
    "standard-v1": "standard-v1",
}
CHECKPOINTS = {
    f"trained-{name}": Path(__file__).with_name(f"{file}.safetensors")
    for name, file in _FILES.items()
}
EVALUATIONS = [
    Path(__file__).with_name(f"{variant}.safetensors") for variant in ("normal", "misere")
]
