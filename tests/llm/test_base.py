import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from linkwright.core.system.replies import ReplyCache
from linkwright.llm import CountingLlmClient, LlmClient, LlmFailure, Reply

SCHEMA = {"type": "object", "properties": {"reason": {"type": "string", "maxLength": 3}}}


class Echo(LlmClient):
    def generate(self, messages, schema, max_tokens):
        return messages[0]["content"]


def say(text):
    return [{"role": "user", "content": text}]


def refuse(_):
    raise ValueError("not offered")


@pytest.mark.parametrize("form", [" {}\n", "```json\n{}\n```", "<think>\nhm\n</think>\n{}"])
def test_wrapped_and_wordy_json_is_read(form):
    reply = Echo().complete(say(form.format('{"reason": "wordy"}')), schema=SCHEMA)
    assert reply.data == {"reason": "wordy"}
    assert reply.prompt_tokens > 0


@pytest.mark.parametrize(
    "text", ["Maybe {}", "{} {}", "[]", '{"a": NaN}', r'{"reason": "\ud800"}', "[" * 5000, " "]
)
def test_anything_else_is_a_failure(text):
    with pytest.raises(LlmFailure, match="Echo gave a bad reply"):
        Echo().complete(say(text), schema=SCHEMA)


def test_a_check_guards_both_ways_through_the_cache(tmp_path):
    client = Echo()
    client.cache = ReplyCache("llm", tmp_path)
    for cached in False, True:
        with pytest.raises(LlmFailure, match="not offered"):
            client.complete(say("{}"), schema=SCHEMA, check=refuse)
        assert client.complete(say("{}"), schema=SCHEMA).cached == cached


def test_counts_are_exact_across_threads():
    class Priced(LlmClient):
        concurrency, context_tokens = 8, 512

        def generate(self, messages, schema, max_tokens):
            return Reply("yes", prompt_tokens=3, completion_tokens=2)

    client, interval = CountingLlmClient(Priced()), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda _: [client.complete(say("?")) for _ in range(250)], range(8)))
    finally:
        sys.setswitchinterval(interval)
    assert (client.call_count, client.prompt_tokens, client.completion_tokens) == (2000, 6000, 4000)
    assert (client.name, client.concurrency, client.context_tokens) == ("Priced", 8, 512)
