"""The checkpoints that come with the package. docs/selfplay.md says how each was trained."""

from pathlib import Path

CHECKPOINTS = {
    f"trained-{setup}": Path(__file__).with_name(f"{setup}.safetensors")
    for setup in ("6x6", "standard")
}
EVALUATIONS = [
    Path(__file__).with_name(f"{variant}.safetensors") for variant in ("normal", "misere")
]
