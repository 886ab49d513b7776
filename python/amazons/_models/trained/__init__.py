"""The models that come with the package. The manual says how each was trained."""

from pathlib import Path

CHECKPOINTS = {
    f"trained-{name}": Path(__file__).with_name(f"{name}.safetensors")
    for name in ("6x6", "8x8", "standard", "6x6-v1", "standard-v1")
}
EVALUATIONS = [
    Path(__file__).with_name(f"{variant}.safetensors") for variant in ("normal", "misere")
]
