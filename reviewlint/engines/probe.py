"""Find out which engines work here."""

from concurrent.futures import ThreadPoolExecutor

from msgspec.structs import replace

from reviewlint.engines.base import EngineOptions
from reviewlint.engines.registry import BUILTIN, ENGINES
from reviewlint.engines.status import EngineStatus

_BUILTIN_STATUS = EngineStatus(
    name=BUILTIN, state="ready", detail="pattern and secret rules, no model", destination="nowhere"
)


def probe_engines(options: EngineOptions, *, models: bool) -> list[EngineStatus]:
    """Every engine, `builtin` first. Each module's `status` keeps to PROBE_SECONDS."""

    def probe(name: str) -> EngineStatus:
        module = ENGINES[name].load()
        status: EngineStatus = module.status(_options_for(name, options), models=models)
        return status

    with ThreadPoolExecutor(len(ENGINES)) as pool:
        return [_BUILTIN_STATUS, *pool.map(probe, ENGINES)]


def _options_for(name: str, chosen: EngineOptions) -> EngineOptions:
    """A model, URL or key belongs to the chosen engine, and must not reach another."""
    if name == chosen.name:
        return chosen
    return replace(chosen, name=name, model=None, base_url=None, api_key_env=None)
