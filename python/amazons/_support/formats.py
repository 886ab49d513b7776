"""The versions of stored formats."""

import dataclasses
from collections.abc import Mapping
from typing import Any


@dataclasses.dataclass(frozen=True)
class Format:
    """A stored format, whose metadata has its version under `key`. Older versions stay readable."""

    name: str
    version: int
    key: str = "version"

    def stamped(self, **metadata: Any) -> dict[str, Any]:
        return {self.key: self.version, **metadata}

    def check(self, metadata: Any, source: object = "it") -> int:
        """The version in some metadata. Raises if it has none, or that of a later release."""
        version = metadata.get(self.key) if isinstance(metadata, Mapping) else None
        if type(version) is not int:
            raise ValueError(f"{source} is damaged: it has no {self.key}")
        if version > self.version:
            raise ValueError(
                f"{source} has version {version} of the {self.name} format, and this release reads "
                f"up to {self.version}: upgrade amazons"
            )
        return version
