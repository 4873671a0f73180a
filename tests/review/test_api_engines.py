import pytest

from tests.support.model import CUT, Http, Say, finding


@pytest.fixture(autouse=True)
def change(repo):
    repo.write({"app.py": "ratio = total / count\n"})


def strict_objects(schema):
    if schema.get("type") == "object":
        yield (
            schema["required"] == list(schema["properties"]) and not schema["additionalProperties"]
        )
    for child in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
        yield from strict_objects(child)


def test_openai_sends_a_strict_schema_and_no_temperature(run, model):
    result = run("check")
    (asked,) = model.requests
    assert (asked.path, asked.headers["authorization"]) == (
        "/v1/chat/completions",
        "Bearer dummy-key",
    )
    assert set(asked.body) == {
        "model",
        "messages",
        "response_format",
        "stream",
        "stream_options",
        "store",
        "reasoning_effort",
    }
    assert (
        list(strict_objects(asked.body["response_format"]["json_schema"]["schema"])) == [True] * 5
    )
    assert result.out.startswith(
        "Clean: 1 file reviewed, 0 skipped, 0 failed; engine openai (test-"
    )
    assert model.host in result.out and "tokens in 1 request" in result.out


def test_a_server_that_refuses_the_schema_and_needs_no_key(run, model):
    found = {"findings": [finding(code="ratio = total / count")]}
    refusal = Http(400, {"error": "'response_format.type' must be 'text'"})
    model.script = lambda asked: refusal if "response_format" in asked.body else found
    assert run("check", "--no-filter", env={"OPENAI_API_KEY": ""}).code == 1
    assert ["response_format" in asked.body for asked in model.requests] == [True, False]
    assert "authorization" not in model.requests[0].headers


def test_azure_gets_its_query_and_its_header(run, model):
    url = f"http://{model.host}/openai/deployments/d?api-version=1"
    assert run("check", "--base-url", url, "--api-key-env", "AZ", env={"AZ": "az-key"}).code == 0
    (asked,) = model.requests
    assert asked.path == "/openai/deployments/d/chat/completions?api-version=1"
    assert (asked.headers["api-key"], "authorization" in asked.headers) == ("az-key", False)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--engine", "openai", "--model", "m"], "Set OPENAI_API_KEY"),
        (["--engine", "anthropic", "--model", "m"], "Set ANTHROPIC_API_KEY"),
        (["--engine", "openai", "--base-url", "http://127.0.0.1:1"], "needs a model"),
        (["--engine", "openai", "--model", "m", "--base-url", "localhost:1"], "base URL"),
        (["--engine", "opnai"], "Did you mean `openai`"),
    ],
)
def test_an_engine_that_cannot_work_is_never_swapped_for_another(run, args, message):
    result = run("check", *args)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_a_key_in_the_environment_is_not_a_choice(run, model):
    result = run("check", env={"REVIEWLINT_ENGINE": "", "OPENAI_BASE_URL": model.url})
    assert (result.code, model.requests) == (0, [])
    assert "no model ran" in result.out


@pytest.mark.parametrize("suffix", ["", "/v1"])
def test_anthropic_uses_structured_output_and_marks_the_shared_prefix(run, model, suffix):
    model.finds(finding(code="ratio = total / count"))
    args = ("--engine", "anthropic", "--base-url", f"http://{model.host}{suffix}")
    result = run.json("check", *args, env={"ANTHROPIC_API_KEY": "other-key"})
    asked = model.requests[0]
    assert (result.code, result.places) == (1, {("app.py", 1)})
    assert (asked.path, asked.headers["x-api-key"]) == ("/v1/messages", "other-key")
    assert asked.body["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert result.json["usage"]["cached_input_tokens"] == 5 * len(model.requests) == 10


@pytest.mark.parametrize("answer", [CUT, Say('{"findings": []}', stop="refusal"), Http(401)])
def test_anthropic_failures_exit_3(run, model, answer):
    model.always(answer)
    assert (run("check", "--engine", "anthropic").code, len(model.requests)) == (3, 1)
