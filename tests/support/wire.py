"""A reply in each API's format: whole, and as the events of a stream."""


def _pieces(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def chat(text, stop, tokens):
    head = {"id": "c", "created": 0, "model": "m"}
    usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
    choice = {"index": 0, "finish_reason": stop or "stop"}
    message = {"role": "assistant", "content": text}
    whole = {
        **head,
        "object": "chat.completion",
        "choices": [{**choice, "message": message}],
        "usage": usage,
    }
    chunks = [
        *({"choices": [{"index": 0, "delta": {"content": piece}}]} for piece in _pieces(text)),
        {"choices": [{**choice, "delta": {}}]},
        {"choices": [], "usage": usage},
    ]
    return whole, [
        *({**head, "object": "chat.completion.chunk", **chunk} for chunk in chunks),
        "[DONE]",
    ]


def messages(text, stop, tokens):
    usage = {"input_tokens": tokens, "cache_read_input_tokens": 5, "output_tokens": 1}
    head = {"id": "m", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    end = {"stop_reason": {None: "end_turn", "length": "max_tokens"}.get(stop, stop)}
    if stop == "refusal":
        end["stop_details"] = {"type": "refusal", "category": "cyber", "explanation": text}
    thinking = {"type": "thinking", "thinking": "", "signature": ""}
    return {**head, **end, "content": [{"type": "text", "text": text}]}, [
        {"type": "message_start", "message": {**head, "content": []}},
        {"type": "content_block_start", "index": 0, "content_block": thinking},
        {
            "type": "content_block_delta",
            "index": 0,
            "delta": {"type": "thinking_delta", "thinking": "{"},
        },
        {"type": "content_block_stop", "index": 0},
        {"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": ""}},
        *(
            {
                "type": "content_block_delta",
                "index": 1,
                "delta": {"type": "text_delta", "text": piece},
            }
            for piece in _pieces(text)
        ),
        {"type": "content_block_stop", "index": 1},
        {"type": "message_delta", "delta": end, "usage": {"output_tokens": 10}},
        {"type": "message_stop"},
    ]


def responses(text, stop, tokens):
    part = (
        {"type": "refusal", "refusal": text}
        if stop == "refusal"
        else {"type": "output_text", "text": text, "annotations": []}
    )
    status = "incomplete" if stop == "length" else "completed"
    said = {"id": "m", "type": "message", "role": "assistant", "status": status, "content": [part]}
    head = {"id": "r", "object": "response", "created_at": 0, "model": "m", "tools": []}
    head |= {"parallel_tool_calls": False, "tool_choice": "none"}
    whole = head | {
        "status": status,
        "incomplete_details": {"reason": "max_output_tokens"} if stop == "length" else None,
        "output": [{"id": "t", "type": "reasoning", "summary": []}, said],
        "usage": {
            "input_tokens": tokens,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": 10,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": tokens + 10,
        },
    }
    return whole, [
        {"type": "response.created", "sequence_number": 0, "response": {**head, "output": []}},
        {"type": f"response.{status}", "sequence_number": 1, "response": whole},
    ]
