"""The modules that released pickles name, and where their classes are now."""

import importlib
import importlib.abc
import importlib.machinery
import sys
import types

_HOMES = {
    "_board": ["_values.board"],
    "_territory": ["_values.territory"],
    "_matches.results": ["_games.results"],
    "_rating.accuracy": ["_games.accuracy"],
    "_rating.strength": ["_games.strength"],
    "_book.entry": ["_records.book_entry"],
    "_networks.onnx": ["_models.onnx"],
    "_nn.evaluation": ["_models.evaluation"],
    "_nn.native": ["_models.native_module"],
    "agents._neural": ["agents._model_agents"],
    "agents._search": ["_moved"],
    "train._compare": ["_runs.compare"],
    **{package: [] for package in ("_matches", "_rating", "_book", "_networks", "_nn")},
}
_RENAMED = {"_Fixed": "Fixed"}


class GameEngines:
    """Search trees that an environment kept for its opponent. They are searched again."""


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Makes an old module on demand, so that only a pickle that needs PyTorch imports it."""

    def find_spec(
        self, name: str, *_: object, **__: object
    ) -> importlib.machinery.ModuleSpec | None:
        is_old = name.startswith("amazons.") and name.removeprefix("amazons.") in _HOMES
        return importlib.machinery.ModuleSpec(name, self, is_package=True) if is_old else None

    def exec_module(self, module: types.ModuleType) -> None:
        for home in _HOMES[module.__name__.removeprefix("amazons.")]:
            names = vars(importlib.import_module(f"amazons.{home}"))
            classes = {name: value for name, value in names.items() if isinstance(value, type)}
            classes |= {old: classes[new] for old, new in _RENAMED.items() if new in classes}
            for name, value in classes.items():
                setattr(module, name, value)


sys.meta_path.append(_Finder())
