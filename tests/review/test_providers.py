"""What providers and local servers really do, and what their SDKs say that a request may hold."""

import json
import re
import sys

import pytest

from tests.support import wire
from tests.support.model import Http, Say, finding, lookup
from tests.support.repos import many_lines

EMPTY = '{"findings": []}'
CODE = "ratio = total / count"
ANTHROPIC = ("--engine", "anthropic", "--model", "claude-sonnet-5-5")
APIS = {
    "chat": ("--model", "gpt-5.6"),
    "responses": ("--model", "gpt-5.6-codex"),
    "messages": ANTHROPIC,
}


@pytest.fixture(autouse=True)
def change(repo):
    repo.write({"app.py": f"{CODE}\n"})


def error(status, message, **fields):
    return Http(status, {"error": {"message": message, **fields}})


def curious(asked):
    return {"findings": [], "lookups": [lookup("search", f"round{asked.round}")]}


def sdk_types(api):
    from anthropic.types import Message, RawMessageStreamEvent, message_create_params
    from openai.types.chat import ChatCompletion, ChatCompletionChunk, completion_create_params
    from openai.types.responses import Response, ResponseStreamEvent, response_create_params

    return {
        "chat": (
            completion_create_params.CompletionCreateParamsStreaming,
            ChatCompletion,
            ChatCompletionChunk,
        ),
        "responses": (
            response_create_params.ResponseCreateParamsStreaming,
            Response,
            ResponseStreamEvent,
        ),
        "messages": (
            message_create_params.MessageCreateParamsStreaming,
            Message,
            RawMessageStreamEvent,
        ),
    }[api]


def plain(value):
    """Pydantic checks an iterable only as it is read, and drops keys that it does not know."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return (
        [*map(plain, value)] if hasattr(value, "__iter__") and not isinstance(value, str) else value
    )


@pytest.mark.parametrize("api", APIS)
def test_requests_and_the_faked_replies_fit_the_providers_own_types(run, model, api):
    from pydantic import TypeAdapter

    request, whole, event = map(TypeAdapter, sdk_types(api))
    model.script = curious
    assert run("check", *APIS[api]).code == 0
    old = error(400, "adaptive thinking is not supported on this model")
    model.script = lambda asked: (
        old if "adaptive" in json.dumps(asked.body.get("thinking")) else None
    )
    assert run("check", *APIS[api], "--effort", "low", "--no-cache").code == 0
    assert all(asked.path.endswith(api.replace("chat", "completions")) for asked in model.requests)
    for asked in model.requests:
        assert plain(request.validate_python(asked.body)) == asked.body
    for stop in (None, "length", "content_filter" if api == "chat" else "refusal"):
        reply, events = getattr(wire, api)(EMPTY, stop, 5)
        whole.validate_python(reply)
        for one in (one for one in events if one != "[DONE]"):
            event.validate_python(one)


@pytest.mark.parametrize("api", APIS)
def test_a_prefix_is_marked_only_where_it_may_be_read(run, model, api):
    def marks(asked):
        listed = asked.body.get("input") or asked.body["messages"]
        listed = [asked.body["system"], *listed] if "system" in asked.body else listed
        return [
            n
            for n, one in enumerate(listed)
            if re.search('cache_(control|breakpoint)"', json.dumps(one))
        ]

    model.script = curious
    run("check", *APIS[api], "--effort", "low")
    run("check", *APIS[api])
    assert [*map(marks, model.requests)] == [[], [0, 1], [0, 1, 3], [0, 3, 5], [5]]
    assert api == "messages" or model.requests[0].body["prompt_cache_options"] == {
        "mode": "explicit"
    }


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize("api", APIS)
def test_a_cut_stream_fails_even_with_a_whole_answer(run, model, api):
    model.always(Say(EMPTY, lost_events=3 if api == "chat" else 1))
    assert "broke off" in run.json("check", *APIS[api]).files["app.py"]


@pytest.mark.parametrize("api", ["responses", "messages"])
def test_a_refusal_keeps_its_reason(run, model, api):
    model.always(Say("This looks like an exploit.", stop="refusal"))
    assert "This looks like an exploit." in run.json("check", *APIS[api]).files["app.py"]


def test_a_model_that_only_the_responses_api_serves_is_found_out(run, model):
    wrong = error(
        404, "This model is only supported in v1/responses and not in v1/chat/completions."
    )
    model.script = lambda asked: None if asked.path == "/v1/responses" else wrong
    assert run("check").code == 0 and model.requests[-1].body["store"] is False


@pytest.mark.parametrize(
    ("args", "level"),
    [
        (("hook",), "low"),
        (("check",), "medium"),
        (("check", "--reasoning-effort", "xhigh"), "xhigh"),
    ],
)
def test_effort_sets_the_reasoning(repo, run, model, args, level):
    repo.stage({})
    run(*args)
    run(*args, *ANTHROPIC)
    chat, messages = (asked.body for asked in model.requests)
    assert chat["reasoning_effort"] == messages["output_config"]["effort"] == level
    assert (messages["thinking"], messages["max_tokens"]) == ({"type": "adaptive"}, 64_000)


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("reasoning_effort", "Unrecognized request argument supplied: reasoning_effort"),
        ("reasoning_effort", '"llama3" does not support thinking'),
        ("store", 'Invalid JSON payload received. Unknown name "store"'),
        ("stream_options", "body.stream_options: Extra inputs are not permitted"),
        ("stream", "Your organization must be verified to stream this model."),
    ],
)
def test_only_the_option_that_a_server_blames_is_left_out(run, model, key, message):
    model.script = lambda asked: error(400, message) if key in asked.body else None
    assert run("check").code == 0
    first, second = (set(asked.body) for asked in model.requests)
    assert key in first - second <= {key, "stream_options"}


def test_a_chosen_reasoning_effort_is_never_dropped_in_silence(run, model):
    model.always(error(400, "Unsupported value: 'reasoning_effort' does not support 'max'"))
    result = run.json("check", "--reasoning-effort", "max")
    assert (len(model.requests), "unset it" in result.files["app.py"]) == (1, True)


def test_one_unrelated_400_drops_nothing_for_the_others(repo, run, model):
    repo.write({f"d{n}/a.py": many_lines(f"d{n}", 900) for n in range(3)})
    model.script = lambda asked: error(400, "Something odd") if len(model.requests) == 1 else None
    assert run("check", "--concurrency", 1).code == 0
    assert all("response_format" in asked.body for asked in model.requests)
    assert "store" in model.requests[-1].body


def whole(message, **fields):
    return Http(200, {"choices": [{"finish_reason": "stop", "message": message}], **fields})


ANALYSIS = f"<|channel|>analysis<|message|>{EMPTY}"
FOUND = json.dumps({"findings": [finding(code=CODE)]})


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ({"content": "", "reasoning_content": FOUND}, 1),
        ({"content": None, "reasoning": f"A draft: {EMPTY}. But wait"}, 3),
        (
            {"content": f"{ANALYSIS}<|end|><|channel|>final<|message|>{FOUND}"},
            1,
        ),
        ({"content": ANALYSIS}, 3),
    ],
)
def test_an_answer_in_a_reasoning_field_counts_but_a_draft_does_not(run, model, message, code):
    model.always(whole(message))
    assert run("check", "--no-filter").code == code


@pytest.mark.parametrize("tokens", [1030, 2050, 4096])
def test_only_ollama_is_suspected_of_cutting_a_prompt(run, model, tokens):
    model.always(Say(EMPTY, input_tokens=tokens))
    assert (run("check").code, len(model.requests)) == (0, 1)


@pytest.mark.parametrize(("context", "is_listed"), [(4096, True), (9000, True), (4096, False)])
def test_a_prompt_that_ollama_cuts_is_split(repo, run, model, context, is_listed):
    repo.write({"big.py": many_lines("big", 700)})
    if is_listed:
        model.pages["/api/ps"] = {
            "models": [{"name": "test-model:latest", "context_length": context}]
        }
    read_whole = []

    def ollama(asked):
        if (tokens := len(asked.text) * 10 // 33) < context:
            read_whole.append(asked.prompt)
        usage = {"prompt_tokens": tokens if tokens < context else context // 2 + 2}
        return whole({"content": EMPTY}, system_fingerprint="fp_ollama", usage=usage)

    model.script = ollama
    assert run("check").code == 0
    assert len(set(re.findall(r"\+big_\d+", "".join(read_whole)))) == 700


def test_ollama_gets_a_conversation_as_one_message(run, model):
    model.pages["/api/ps"] = {"models": [{"name": "test-model", "context_length": 32768}]}
    reply = {"content": json.dumps({"findings": [], "lookups": [lookup("search", "a")]})}
    model.always(whole(reply, system_fingerprint="fp_ollama", usage={"prompt_tokens": 1030}))
    assert run("check").code == 0
    assert [len(asked.messages) for asked in model.requests] == [1] * 4


@pytest.fixture
def key_command(tmp_path):
    """Prints ya29.1, then ya29.2, and so on."""
    (script := tmp_path / "token.py").write_text(
        "import pathlib\nlog = pathlib.Path(__file__ + '.log')\n"
        "with log.open('a') as file: file.write('x')\nprint(f'ya29.{len(log.read_text())}')\n"
    )
    return f"{sys.executable} {script}"


def test_bedrock_takes_a_bearer_key(run, model):
    args = (
        "--base-url",
        f"http://{model.host}/anthropic",
        "--api-key-env",
        "AWS_BEARER_TOKEN_BEDROCK",
    )
    assert run("check", *ANTHROPIC, *args, env={"AWS_BEARER_TOKEN_BEDROCK": "ABSKdummy"}).code == 0
    (asked,) = model.requests
    assert (asked.path, asked.headers["authorization"]) == (
        "/anthropic/v1/messages",
        "Bearer ABSKdummy",
    )


def test_foundry_takes_a_token_or_a_key(run, model):
    args = ("check", *ANTHROPIC, "--base-url", f"http://{model.host}/anthropic/", "--no-cache")
    run(*args, env={"ANTHROPIC_AUTH_TOKEN": "dummy-token"})
    run(*args, env={"ANTHROPIC_API_KEY": "dummy-key"})
    sent = [(a.headers.get("authorization"), a.headers.get("x-api-key")) for a in model.requests]
    assert sent == [("Bearer dummy-token", None), (None, "dummy-key")]


def test_vertex_gets_the_request_that_its_sdk_sends_and_a_renewed_token(run, model, key_command):
    from anthropic import AnthropicVertex

    def script(asked):
        is_expired = asked.round == 2 and asked.headers["authorization"] == "Bearer ya29.1"
        return error(401, "Expired") if is_expired else curious(asked)

    model.script = script
    url = f"{model.url}/projects/p/locations/global"
    args = ("check", *ANTHROPIC, "--base-url", url, "--api-key-command", key_command)
    assert (run(*args).code, run(*args).code) == (0, 0)
    assert [asked.headers["authorization"][-1] for asked in model.requests] == [*"11222"]
    ours = model.requests[0]
    fields = {
        key: ours.body[key]
        for key in ("max_tokens", "system", "messages", "thinking", "output_config", "stream")
    }
    with AnthropicVertex(
        project_id="p", region="global", access_token="ya29.1", base_url=model.url
    ) as sdk:
        list(sdk.messages.create(model="claude-sonnet-5-5", **fields))
    assert (ours.path, ours.body) == (model.requests[-1].path, model.requests[-1].body)


def test_a_key_command_that_fails_stops_the_run(run, model):
    result = run.json(
        "check", "--api-key-command", "sh -c 'echo not logged in >&2; exit 1'", "--allow-incomplete"
    )
    assert (result.code, model.requests, "not logged in" in result.files["app.py"]) == (3, [], True)


def test_headers_are_the_users_and_stay_with_their_engine(repo, run, model):
    (run.config_dir / "config.toml").write_text(
        'engine = "openai"\n[headers]\nX-Team = "payments-7"\n'
    )
    model.always(error(403, "payments-7 may not"))
    assert "payments-7" not in run("check").out
    run("check", *ANTHROPIC)
    run("check", env={"REVIEWLINT_HEADERS": "X-Team: other"})
    assert [asked.headers.get("x-team") for asked in model.requests] == [
        "payments-7",
        None,
        "other",
    ]
    assert run("check", "--headers", "no colon").code == 2
    for line in ('headers = ["A: b"]', 'api_key_command = "true"'):
        repo.write({".reviewlint/config.toml": line})
        assert "a repository cannot set" in run("check").err


def test_the_cost_is_said_only_where_the_price_is_known(run, model):
    model.always(Say(EMPTY, input_tokens=100_000))
    priced = run.json("check", "--model", "gpt-4o")
    assert priced.json["usage"]["cost"] == pytest.approx(0.2501) and priced.err.endswith(
        "; $0.25.\n"
    )
    assert "($0.00" in run("preview", "--model", "gpt-4o", "--no-cache").out
    for name in ("test-model", "gpt-oss-20b", "deepseek-r1:7b"):
        assert "$" not in run("check", "--model", name).out + run("preview", "--model", name).out


def test_max_cost_caps_a_run(repo, run, model):
    repo.write({f"d{n}/a.py": many_lines(f"d{n}", 900) for n in range(3)})
    assert "price of" in run("check", "--max-cost", 1).err
    args = ("check", "--model", "gpt-4o", "--concurrency", 1, "--max-cost")
    assert (run(*args, 0.01).code, model.requests) == (2, [])
    model.always(Say(EMPTY, input_tokens=100_000))
    result = run(*args, 0.26, "--allow-incomplete")
    assert (result.code, len(model.requests), "Raise --max-cost" in result.out) == (3, 1, True)


def test_handoff_ignores_a_model_that_was_named_for_another_engine(run, model):
    assert run.json("check", "--engine", "handoff").json["pending"]
    assert run("check", "--engine", "handoff", "--model", "m").code == 2


@pytest.mark.parametrize(
    ("answer", "code", "line"),
    [
        ({"findings": [finding("cart.py", "result = price")]}, 0, "finding  ok"),
        (None, 1, "finding  FAILED"),
        ("Fine.", 3, "schema   FAILED"),
        (error(404, "No such model"), 3, "model    FAILED"),
        (error(401, "Wrong"), 3, "key      FAILED"),
    ],
)
def test_engines_check_says_which_step_fails(run, model, answer, code, line):
    model.always(answer)
    result = run("engines", "--check", "--model", "gpt-4o")
    assert (result.code, line in result.out, CODE in model.everything_sent) == (code, True, False)


def test_a_cut_of_dense_text_shows_even_if_ollama_hides_its_context(repo, run, model):
    repo.write({"app.py": "".join(f"a = '{'鬱蒼' * 8}'\n" for _ in range(20))})
    model.always(
        whole({"content": EMPTY}, system_fingerprint="fp_ollama", usage={"prompt_tokens": 2048})
    )
    run("check", "--effort", "low")
    assert len(model.requests) > 1 and len(model.requests[1].text) < len(model.requests[0].text)
