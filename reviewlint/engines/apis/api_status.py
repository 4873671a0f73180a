"""Whether an HTTP engine could be used, and its models."""

from msgspec.structs import replace

from reviewlint.core.errors import UserError
from reviewlint.core.text import one_line
from reviewlint.engines.apis.api_engine import ApiEngine
from reviewlint.engines.base import EngineError, EngineOptions
from reviewlint.engines.status import PROBE_SECONDS, EngineStatus


def api_status(
    kind: type[ApiEngine], options: EngineOptions, models_path: str | None
) -> EngineStatus:
    """The server is contacted only for `models_path`, and only with a key or a chosen base URL."""
    status = EngineStatus(name=options.name, state="ready", detail="", destination="nowhere")
    try:
        # The model may be what the user is here to choose.
        engine = kind(replace(options, model="any"))
        status = replace(status, destination=engine.host)
        engine.check_ready(options.name)
        detail = f"key in {engine.key_variable}" if engine.key else "your own server, with no key"
        models = _list_models(engine, models_path) if models_path else ()
        return replace(status, detail=detail, models=models)
    except UserError as error:
        return replace(status, state="not set up", detail=one_line(str(error)))
    except EngineError as error:
        return replace(status, state="installed", detail=str(error))


def _list_models(engine: ApiEngine, path: str) -> tuple[str, ...]:
    listed = engine.exchange(engine.url(path), None, PROBE_SECONDS).get("data")
    entries = listed if isinstance(listed, list) else []
    return tuple(one_line(str(e["id"])) for e in entries if isinstance(e, dict) and "id" in e)
