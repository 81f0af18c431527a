"""Everything here asks the loopback stand-in, which every provider's address is set to."""

import json
import logging
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from linkwright.core.errors import LinkwrightError
from linkwright.core.system.retries import Retries
from linkwright.llm import CountingLlmClient, LlmFailure, LlmUnavailable, create_client

ASK = [{"role": "system", "content": "Choose."}, {"role": "user", "content": "Which bank?"}]
SCHEMA = {
    "type": "object",
    "properties": {"choice": {"enum": ["A", "B"]}, "reason": {"type": "string", "maxLength": 20}},
    "required": ["choice", "reason"],
    "additionalProperties": False,
}
GOOD = {"choice": "A", "reason": "It fits."}
KEYS = {name: f"made-up-{name}-secret" for name in ("openai", "anthropic", "ollama")}

pytestmark = pytest.mark.usefixtures("chat_server")
each_api = pytest.mark.parametrize("provider", ["openai", "anthropic"])


def connect(provider="openai", pauses=None, **options):
    retries = Retries(3, 0.001, sleep=([] if pauses is None else pauses).append)
    return create_client(f"{provider}/org/m:1b", retries=retries, **options)


def ask(client):
    return client.complete(ASK, schema=SCHEMA, max_tokens=50)


def error(status, message, **more):
    return status, {}, {"error": {"message": message, **more}}


@pytest.fixture
def keys(chat_server, monkeypatch):
    for name, key in KEYS.items():
        monkeypatch.setenv(f"{name.upper()}_API_KEY", key)


@pytest.mark.parametrize("provider", ["openai", "ollama"])
def test_chat_completions_request(chat_server, provider):
    reply = ask(connect(provider))
    assert (reply.data, reply.prompt_tokens, reply.completion_tokens) == (GOOD, 100, 10)
    assert chat_server.paths == ["/v1/chat/completions"]
    described = {"name": "reply", "schema": SCHEMA, "strict": True}
    assert chat_server.requests[0] == {
        "model": "org/m:1b",
        "messages": ASK,
        "temperature": 0,
        "max_tokens": 50,
        "response_format": {"type": "json_schema", "json_schema": described},
    }
    assert "authorization" not in chat_server.headers[0]


def test_messages_request(chat_server):
    assert ask(connect("anthropic")).data == GOOD
    (body,) = chat_server.requests
    assert chat_server.paths == ["/v1/messages"]
    assert chat_server.headers[0]["anthropic-version"] == "2023-06-01"
    assert (body["system"], body["messages"], body["max_tokens"]) == ("Choose.", ASK[1:], 50)
    assert body["output_config"]["format"]["type"] == "json_schema"
    assert body["output_config"]["format"]["schema"]["properties"]["reason"] == {"type": "string"}


@pytest.mark.parametrize(
    ("provider", "address", "path"),
    [
        ("openai", "http://127.0.0.1:{}", "/v1/chat/completions"),
        ("openai", "http://127.0.0.1:{}/v1beta/openai/", "/v1beta/openai/chat/completions"),
        ("ollama", "127.0.0.1:{}", "/v1/chat/completions"),
        ("ollama", ":{}/behind", "/behind/v1/chat/completions"),
        ("anthropic", "http://127.0.0.1:{}/v1/", "/v1/messages"),
    ],
)
def test_spellings_of_an_address(chat_server, provider, address, path):
    ask(connect(provider, base_url=address.format(chat_server.server_port)))
    assert chat_server.paths == [path]


@pytest.mark.parametrize("fault", [408, 409, 429, 500, 503, 529, "drop", (200, {}, '{"choi')])
def test_passing_faults_are_retried_within_bounds(chat_server, fault):
    client = connect(cache=False)
    chat_server.script = [fault] * 5
    with pytest.raises(LlmFailure, match="gave up after try 3"):
        ask(client)
    assert ask(client).data == GOOD
    assert len(chat_server.requests) == 6


def test_a_hang_times_out(chat_server):
    chat_server.answer = "hang"
    with pytest.raises(LlmFailure, match=r"did not answer in 0\.05 s"):
        ask(connect(timeout=0.05))


def test_retry_after_is_obeyed(chat_server):
    pauses = []
    chat_server.script = [(429, {"Retry-After": "7"}, ""), (503, {"retry-after-ms": "2500"}, "")]
    ask(connect(pauses=pauses))
    assert pauses == pytest.approx([7, 2.5], abs=0.01)


@each_api
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("length", "cut off"),
        ("prose", "not JSON"),
        ("invented", "Q999999"),
        ("", "empty"),
        ({"choice": "A"}, "reason"),
        ((200, {}, {"object": "list"}), "not send a chat reply"),
        ((200, {}, "[1]"), "not send a chat reply"),
        (error(500, "too much", type="exceed_context_size_error"), "too long"),
        (error(400, "odd request"), "odd request"),
    ],
)
def test_a_bad_reply_fails_once_and_is_not_cached(chat_server, provider, fault, cause):
    client, chat_server.script = connect(provider), [fault]
    with pytest.raises(LlmFailure, match=cause):
        ask(client)
    assert len(chat_server.requests) == 1
    assert [ask(client).cached, ask(client).cached] == [False, True]


@pytest.mark.parametrize(("stop", "cause"), [("length", "cut off"), ("content_filter", "refused")])
def test_the_finish_reason_outranks_valid_content(chat_server, stop, cause):
    choice = {"message": {"content": json.dumps(GOOD)}, "finish_reason": stop}
    chat_server.script = [(200, {}, {"choices": [choice]})]
    with pytest.raises(LlmFailure, match=cause):
        ask(connect())


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (401, "set OPENAI_API_KEY"),
        (error(404, "model 'm' not found"), "check the model's name"),
        (error(400, "model 'm' not found"), "check the model's name"),
        (error(429, "pay", code="insufficient_quota"), "out of credit"),
        ((429, {"Retry-After": "86400"}, ""), "try again in 86,400 s"),
    ],
)
def test_a_lasting_fault_stops_at_once(chat_server, fault, cause):
    chat_server.answer = fault
    with pytest.raises(LlmUnavailable, match=cause):
        ask(connect())
    assert len(chat_server.requests) == 1


def test_a_dead_server_is_waited_for_only_if_it_has_answered(chat_server):
    pauses = []
    used, fresh = (connect(pauses=pauses, cache=False) for _ in range(2))
    ask(used)
    chat_server.stop()
    for client, waits in (fresh, 0), (used, 2):
        with pytest.raises(LlmUnavailable, match="is the server running"):
            ask(client)
        assert len(pauses) == waits


def test_a_server_that_loses_every_call_counts_as_dead(chat_server):
    client = create_client("openai/m", retries=0, cache=False)
    chat_server.script = [*[503] * 7, GOOD, *[503] * 8]
    outcomes = []
    for _ in range(16):
        try:
            outcomes.append(ask(client).data)
        except LinkwrightError as problem:
            outcomes.append(type(problem))
    assert outcomes == [*[LlmFailure] * 7, GOOD, *[LlmFailure] * 7, LlmUnavailable]


def test_settings_that_a_model_refuses_are_left_out_from_then_on(chat_server):
    def reasoning_model(body):
        if "max_tokens" in body:
            return error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        return error(400, "'temperature' does not support 0") if "temperature" in body else GOOD

    client, chat_server.answer = connect(cache=False), reasoning_model
    assert ask(client).data == ask(client).data == GOOD
    assert len(chat_server.requests) == 4
    assert chat_server.requests[-1]["max_completion_tokens"] > 50


@pytest.mark.parametrize("provider", KEYS)
def test_a_key_goes_to_its_own_provider_only(chat_server, keys, provider):
    ask(connect(provider))
    sent = str([chat_server.headers, chat_server.requests, chat_server.paths])
    assert [name for name, key in KEYS.items() if key in sent] == [provider]
    header, prefix = ("x-api-key", "") if provider == "anthropic" else ("authorization", "Bearer ")
    assert chat_server.headers[0][header] == prefix + KEYS[provider]


@each_api
def test_a_redirect_is_not_followed(chat_server, keys, provider):
    chat_server.script = [(307, {"Location": f"{chat_server.address}/elsewhere"}, "")]
    with pytest.raises(LlmUnavailable, match="redirect"):
        ask(connect(provider))
    assert len(chat_server.requests) == 1


@each_api
def test_an_echoed_key_is_kept_nowhere(chat_server, keys, provider, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    key, client = KEYS[provider], connect(provider, cache=tmp_path / "kept")
    shown = [repr(client), repr(vars(client))]
    for fault in *(error(s, f"{'x' * 225} {key}") for s in (400, 401, 404, 503)), key, "drop":
        chat_server.answer = fault
        with pytest.raises(LinkwrightError) as raised:
            ask(client)
        shown += traceback.format_exception(raised.value)
    chat_server.answer = {"choice": "A", "reason": key}
    shown += [repr(ask(client)), caplog.text, client.cache.path.read_text("latin-1")]
    assert "[key]" in shown[-1]
    assert key[:10] not in "".join(shown)


def test_misplaced_secrets_are_refused_without_being_shown(chat_server, monkeypatch):
    for address in chat_server.url.replace("//", "//me:hush@"), f"{chat_server.url}?k=hush", "hush":
        with pytest.raises(LinkwrightError, match="base_url must") as raised:
            connect(base_url=address)
        assert "hush" not in str(raised.value)
    monkeypatch.setenv("OPENAI_API_KEY", "hush\nhush")
    with pytest.raises(LlmUnavailable, match="OPENAI_API_KEY holds") as raised:
        connect()
    assert "hush" not in str(raised.value)


def test_the_cache_outlives_the_client_and_tells_requests_apart(chat_server):
    assert not ask(connect()).cached
    others = [
        ask(create_client("openai/other")),
        ask(connect(base_url=f"{chat_server.address}/other")),
        ask(connect(cache=False)),
        connect().complete(ASK[1:], schema=SCHEMA, max_tokens=50),
        connect().complete(ASK, schema=SCHEMA | {"required": []}, max_tokens=50),
        connect().complete(ASK, schema=SCHEMA, max_tokens=51),
    ]
    assert not any(reply.cached for reply in others)
    chat_server.stop()
    again = ask(connect())
    assert (again.cached, again.data) == (True, GOOD)


def test_concurrency_is_reached_and_not_passed(chat_server):
    together, inside, peaks = threading.Barrier(3, timeout=30), [], []

    def answer(_):
        inside.append(1)
        together.wait()
        time.sleep(0.02)
        peaks.append(len(inside))
        inside.pop()
        return GOOD

    client, chat_server.answer = connect(concurrency=3, cache=False), answer
    with ThreadPoolExecutor(9) as pool:
        list(pool.map(ask, [client] * 9))
    assert max(peaks) == 3


def test_counts_leave_out_retries_and_the_tokens_of_cached_calls(chat_server):
    client, chat_server.script = CountingLlmClient(connect()), ["length", "prose", 429]
    for _ in range(2):
        with pytest.raises(LlmFailure):
            ask(client)
    ask(client), ask(client)
    assert (client.call_count, client.failure_count, client.cached_count) == (4, 2, 1)
    assert (client.prompt_tokens, client.completion_tokens) == (300, 30)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("llama3.1", {}),
        ("ollama/", {}),
        ("other/m", {}),
        ("openai/m", {"timeout": float("nan")}),
        ("openai/m", {"retries": -1}),
        ("openai/m", {"concurrency": 0}),
    ],
)
def test_bad_settings_are_named(name, options):
    with pytest.raises(LinkwrightError, match=next(iter(options), "provider/model")):
        create_client(name, **options)


@pytest.mark.parametrize(
    ("thought", "usage"),
    [
        ({"content": "", "reasoning": "Let me see"}, {}),
        ({"content": None, "reasoning_content": "Let me see"}, {}),
        ({"content": "<think>Let me see"}, {}),
        ({"content": '{"cho'}, {"total_tokens": 150}),
    ],
    ids=["Ollama", "llama.cpp", "in the text", "Gemini"],
)
def test_a_model_that_reasons_unasked_gets_room_from_then_on(chat_server, thought, usage):
    def model(body):
        reply = {"choices": [{"message": thought, "finish_reason": "length"}]}
        reply["usage"] = {"prompt_tokens": 100, "completion_tokens": 3} | usage
        return GOOD if body["max_tokens"] > 2000 else (200, {}, reply)

    client, chat_server.answer = connect("ollama", cache=False), model
    first, second = ask(client), ask(client)
    assert first.data == second.data == GOOD
    assert [body["max_tokens"] for body in chat_server.requests] == [50, 4146, 4146]
    assert (first.prompt_tokens, second.prompt_tokens) == (200, 100)


@pytest.mark.parametrize(
    "said", ["API key not valid. Please pass a valid API key.", "API key expired"]
)
def test_gemini_s_400_for_a_wrong_key_stops_the_job(chat_server, said):
    chat_server.script = [(400, {}, [{"error": {"message": said, "status": "INVALID_ARGUMENT"}}])]
    with pytest.raises(LlmUnavailable, match="OPENAI_API_KEY"):
        ask(connect())
