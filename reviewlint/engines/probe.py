"""Find out which engines work here."""

from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

from reviewlint.engines.base import EngineOptions
from reviewlint.engines.registry import BUILTIN, MODEL_ENGINES
from reviewlint.engines.status import EngineStatus

_BUILTIN_STATUS = EngineStatus(
    name=BUILTIN, state="ready", detail="pattern and secret rules, no model", destination="nowhere"
)


def probe_engines(options: EngineOptions, *, models: bool) -> list[EngineStatus]:
    """Every engine, `builtin` first. Each module's `status` keeps to PROBE_SECONDS."""

    def probe(name: str) -> EngineStatus:
        module = import_module(f"reviewlint.engines.{name}")
        status: EngineStatus = module.status(_options_for(name, options), models=models)
        return status

    with ThreadPoolExecutor(len(MODEL_ENGINES)) as pool:
        return [_BUILTIN_STATUS, *pool.map(probe, MODEL_ENGINES)]


def _options_for(name: str, chosen: EngineOptions) -> EngineOptions:
    """A model, URL or key belongs to the chosen engine, and must not reach another."""
    if name == chosen.name:
        return chosen
    return EngineOptions(name=name, command=chosen.command, state_dir=chosen.state_dir)
