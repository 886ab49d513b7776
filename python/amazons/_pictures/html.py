"""Games, analyses and results as HTML. Whatever is not `Html` already is escaped on the way in.

Text takes the page's colour, and lines are a translucent grey, to suit any theme.
"""

import base64
from collections.abc import Iterable, Sequence
from html import escape

_RULE = "1px solid rgba(128,128,128,.3)"
_BAR_WIDTH = 160


class Html(str):
    """Markup that is safe as it is."""

    __slots__ = ()


def tag(name: str, style: str, *children: object) -> Html:
    inside = "".join(one if isinstance(one, Html) else escape(str(one)) for one in children)
    return Html(f'<{name} style="{style}">{inside}</{name}>')


def heading(text: str) -> Html:
    return tag("div", "font-size:1.15em;font-weight:600;margin-bottom:4px", text)


def note(*children: object) -> Html:
    return tag("div", "opacity:.75;margin:6px 0", *children)


def table(rows: Iterable[Sequence[object]], titles: Sequence[str] = ()) -> Html:
    cell = f"text-align:left;padding:4px 14px 4px 0;border-bottom:{_RULE};white-space:normal"
    lines = [[tag("th", cell, title) for title in titles]] if titles else []
    lines += [[tag("td", cell, value) for value in row] for row in rows]
    body = (tag("tr", "background:none", *line) for line in lines)
    return tag(
        "table", "border-collapse:collapse;margin:6px 0;font-size:inherit;color:inherit", *body
    )


def moves(texts: Iterable[str]) -> Html:
    """Moves in columns, as many as fit."""
    texts = list(texts)
    width = max(map(len, texts), default=0)
    spans = (tag("span", f"white-space:pre;width:{width}ch", text) for text in texts)
    columns = "display:flex;flex-wrap:wrap;gap:0 2ch;max-height:324px;overflow-y:auto"
    return tag("div", f"{columns};font:12px/1.5 monospace", *spans)


def image(svg: str, alt: str) -> Html:
    """A notebook that is not trusted hides SVG, but shows this."""
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    return Html(f'<img src="{source}" alt="{escape(alt)}" style="max-width:100%;margin:0">')


def beside(svg: str, alt: str, *children: object) -> str:
    """A picture, with text beside it or, on a narrow page, below."""
    text = tag(
        "div", "flex:1 1 260px;min-width:0;max-width:520px;overflow-wrap:break-word", *children
    )
    return block(
        tag("div", "display:flex;flex-wrap:wrap;gap:16px;align-items:start", image(svg, alt), text)
    )


def block(*children: object) -> str:
    return str(tag("div", "font-variant-numeric:tabular-nums", *children))


def results(white: int, undecided: int, black: int) -> Html:
    """A bar that the three share. A part that has room gives its percentage."""
    looks = "#fff;color:#20242b", "#a3a9b3;color:#20242b", "#20242b;color:#fff"
    shares = (games / (white + undecided + black) for games in (white, undecided, black))
    parts = (
        tag("div", f"width:{share:.1%};background:{look}", f"{share:.0%}" * (share >= 0.15))
        for share, look in zip(shares, looks, strict=True)
        if share
    )
    frame = "border:1px solid gray;border-radius:3px;overflow:hidden"
    return tag("div", f"display:flex;width:220px;{frame};font-size:11px;text-align:center", *parts)


def interval(low: float, middle: float, high: float, span: tuple[float, float], par: float) -> Html:
    """An estimate and its interval, on a scale from one end of `span` to the other.

    An upright line marks `par`.
    """

    def mark(start: float, end: float, pad: int, height: int, look: str) -> Html:
        left, right = (_BAR_WIDTH * (x - span[0]) / (span[1] - span[0]) for x in (start, end))
        place = f"left:{left - pad:.0f}px;width:{right - left + 2 * pad:.0f}px"
        size = f"top:{8 - height // 2}px;height:{height}px"
        return tag("div", f"position:absolute;{place};{size};{look}")

    return tag(
        "div",
        f"position:relative;width:{_BAR_WIDTH}px;height:16px;margin:0 6px",
        mark(*span, 0, 2, "background:rgba(128,128,128,.3)"),
        mark(par, par, 1, 16, "background:gray"),
        mark(low, high, 0, 6, "background:rgba(66,133,224,.55);border-radius:3px"),
        mark(middle, middle, 5, 10, "background:rgb(66,133,224);border-radius:5px"),
    )
