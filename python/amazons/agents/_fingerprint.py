"""What decides an agent's play, and is not in its name."""

import hashlib
from collections.abc import Iterator

from .._analysis.evaluators import Weights
from .._trained import EVALUATIONS
from ..selfplay._modules import as_array, is_module
from ._external import External
from ._neural import Neural
from ._pool import Pool
from ._protocol import name_of
from ._search import Search


def fingerprint(agent: object) -> str | None:
    """A digest of an agent's weights or an evaluation's, or ``None`` if it has none to show."""
    parts = [hashlib.sha256(part).digest() for part in _parts(agent)]
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16] if parts else None


def _parts(agent: object) -> Iterator[bytes]:
    if isinstance(agent, Search):
        yield from _parts(agent._weights)
    elif isinstance(agent, Neural):
        yield from _parts(agent._network)
    elif isinstance(agent, Weights):
        if agent.content is not None:
            yield agent.content
        elif agent.name is None:
            yield from (path.read_bytes() for path in EVALUATIONS)
    elif isinstance(agent, Pool):
        for member, weight in zip(agent.agents, agent.weights, strict=True):
            yield repr((name_of(member), weight, fingerprint(member))).encode()
    elif isinstance(agent, External):
        options = agent._options
        yield repr((options["command"][1:], options["protocol"], options["seconds"])).encode()
    elif is_module(agent):
        from torch.nn.parameter import is_lazy

        tensors = *agent.parameters(), *agent.buffers()  # type: ignore[attr-defined]
        yield from (as_array(tensor).tobytes() for tensor in tensors if not is_lazy(tensor))
