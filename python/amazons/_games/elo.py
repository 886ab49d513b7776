"""From results to Elo ratings and their 95% intervals."""

import math

Z = 1.959964
ELO_PER_LOGIT = 400 / math.log(10)


def elo(score: float) -> float:
    """The rating difference at which this share of games is won. Infinite at 0 and at 1."""
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return ELO_PER_LOGIT * math.log(score / (1 - score))


def score(lead: float) -> float:
    """The share of games that is won with this lead."""
    return 0.5 + 0.5 * math.tanh(lead / ELO_PER_LOGIT / 2)


def wilson(share: float, count: float) -> tuple[float, float]:
    """Wilson's interval. Unlike the usual one, it keeps its width at a share of 0 or 1."""
    spread = Z * math.sqrt(share * (1 - share) * count + Z * Z / 4)
    low, high = ((share * count + Z * Z / 2 + way * spread) / (count + Z * Z) for way in (-1, 1))
    return (low if share > 0 else 0.0), (high if share < 1 else 1.0)


def interval(score: float, games: float) -> tuple[float, float]:
    """Wilson's interval, in Elo."""
    low, high = wilson(score, games)
    return elo(low), elo(high)


def student(freedom: int) -> float:
    """`Z` for a mean whose variance is estimated with so many degrees of freedom."""
    first = 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306
    series = Z + (Z**3 + Z) / (4 * freedom) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * freedom**2)
    return first[freedom - 1] if freedom <= len(first) else series


def signed(rating: float) -> str:
    """In whole points, and never as -0."""
    return f"{round(rating, 0) + 0.0:+.0f}"


def span(low: float, high: float) -> str:
    return f"{signed(low)} to {signed(high)}"


def in_words(rating: float, low: float, high: float) -> str:
    """A rating with its interval, or just the bound that it has."""
    if math.isinf(rating):
        return f"below {signed(high)}" if rating < 0 else f"above {signed(low)}"
    if math.isnan(rating):
        return "unknown"
    return signed(rating) + f" ({span(low, high)})" * (not math.isnan(low))
