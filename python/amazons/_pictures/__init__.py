"""Pictures. `board` and `overlays` lay out `shapes`, which `svg` and `pixels` then draw."""
