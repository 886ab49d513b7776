"""A drawing as SVG. It has no ids or style sheet, so any number can share a page."""

from collections.abc import Iterable
from html import escape

from .html import image
from .shapes import Drawing, Labels, Layer, Stamp


class Svg(str):
    """The text of a picture, which a notebook shows as the picture."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return str(image(self, "An Amazons board"))

    def __repr__(self) -> str:
        # A notebook saves this beside the picture, and would otherwise hold it twice.
        return f"<SVG of {len(self):,} characters>"


def as_svg(drawing: Drawing, size: int | None = None, on_top: str = "") -> Svg:
    """`size` is the width in pixels, and `on_top` is markup to end with."""
    width, height = drawing.width, drawing.height
    size = size or width
    return Svg(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{size}" '
        f'height="{size * height / width:.0f}" role="img" aria-label="{escape(drawing.title)}" '
        f'font-family="system-ui,Helvetica,Arial,sans-serif" stroke-linejoin="round">'
        f'<rect width="{width}" height="{height}" rx="8" fill="{drawing.background}"/>'
        f"{markup(drawing.layers)}{on_top}</svg>"
    )


def markup(layers: Iterable[Layer]) -> str:
    return "".join(_stamp(one) if isinstance(one, Stamp) else _labels(one) for one in layers)


def _stamp(stamp: Stamp) -> str:
    outline = "".join(stamp.figure.path(*place) for place in stamp.places)
    paint = f'fill="{stamp.fill or "none"}"'
    if stamp.edge:
        paint += f' stroke="{stamp.edge}" stroke-width="{stamp.edge_width:g}"'
    if stamp.opacity < 1:
        paint += f' opacity="{stamp.opacity:.2f}"'
    return f'<path {paint} d="{outline}"/>' if outline else ""


def _labels(labels: Labels) -> str:
    texts = "".join(f'<text x="{x}" y="{y}">{escape(text)}</text>' for text, (x, y) in labels.texts)
    style = f'font-size="{labels.size}" fill="{labels.fill}" text-anchor="{labels.anchor}"'
    if labels.bold:
        style += ' font-weight="700"'
    if labels.halo:
        style += f' stroke="{labels.halo}" stroke-width="3" paint-order="stroke"'
    return f"<g {style}>{texts}</g>" if texts else ""
