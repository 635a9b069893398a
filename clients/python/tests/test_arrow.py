"""Tokenizer.encode_arrow gives the rows of an ordinary call, whatever the layout of its input."""

import datetime
import json
import os
import signal
import struct
import threading
import tracemalloc

import pyarrow as pa
import pytest
from conftest import TOKENIZERS
from test_like_transformers import TEXTS
from test_local_sharing import LARGE, run_script

from tokserve import RequestError

BPE = "org/byte bpe"
ROWS = [*TEXTS, "", "twelve bytes", "thirteen byte", *TEXTS]
TURNS = (
    "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)
AS_JSON = "{{ messages | tojson }}"
TOOL = {"type": "function", "function": {"name": "add", "parameters": {"type": "object"}}}


def chat(number, repeats=1):
    return [
        {"role": "user", "content": f"What is {number}? </s>" * repeats},
        {"role": "assistant", "content": TEXTS[number % len(TEXTS)]},
    ]


def as_lists(result):
    return json.loads(json.dumps(dict(result)))


def ids_of(table):
    table.validate(full=True)
    return table["input_ids"].to_pylist()


class Foreign:
    """An array of another library, which has just one of Arrow's two methods."""

    def __init__(self, column, method):
        setattr(self, method, getattr(column, method))


@pytest.mark.parametrize(
    "lay_out",
    [
        pa.array,
        *(
            lambda rows, kind=kind: pa.array(["a", None, "b", *rows, "c"], kind)[3:-1]
            for kind in (pa.string(), pa.large_string(), pa.string_view(), pa.binary())
        ),
        lambda rows: pa.array(["a", *rows]).dictionary_encode()[1:],
        lambda rows: pa.array(rows, pa.dictionary(pa.uint8(), pa.large_string())),
        lambda rows: pa.chunked_array([[], rows[:2], [], rows[2:]], pa.string()),
        lambda rows: Foreign(pa.array(rows), "__arrow_c_array__"),
        lambda rows: Foreign(pa.chunked_array([rows[:2], rows[2:]]), "__arrow_c_stream__"),
    ],
)
def test_every_layout_of_strings_gives_the_same_rows_and_keeps_nulls_in_place(load, lay_out):
    tokenizer = load(BPE)
    rows = [None, *ROWS[:3], None, *ROWS[3:], None]
    expected = [None if row is None else tokenizer.encode(row) for row in rows]
    assert ids_of(tokenizer.encode_arrow(lay_out(rows))) == expected


@pytest.mark.parametrize("model", ["wordpiece", BPE, "unigram"])
@pytest.mark.parametrize("has_pairs", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"add_special_tokens": False, "return_length": True, "return_offsets_mapping": True},
        {"padding": True, "pad_to_multiple_of": 8, "return_special_tokens_mask": True},
        {"padding": "max_length", "truncation": True, "max_length": 12, "padding_side": "left"},
    ],
)
def test_it_gives_the_keys_of_transformers(load, auto, model, has_pairs, options):
    pairs = ROWS[::-1] if has_pairs else None
    table = load(model).encode_arrow(
        pa.chunked_array([ROWS[:2], ROWS[2:]]),
        pairs and pa.chunked_array([pairs[:5], pairs[5:]]),
        **options,
    )
    table.validate(full=True)
    assert table.to_pydict() == as_lists(auto(model)(ROWS, pairs, **options))


def test_windows_name_their_rows_and_have_tokens_and_words(load, auto):
    options = {"max_length": 8, "truncation": True, "stride": 2, "return_overflowing_tokens": True}
    asked = {f"return_{key}": True for key in ("tokens", "word_ids", "sequence_ids", "truncated")}
    table = load("wordpiece").encode_arrow(pa.array([None, *ROWS]), **options, **asked)
    table.validate(full=True)
    first, *rest = table.to_pylist()
    assert first == dict.fromkeys(table.column_names) | {"overflow_to_sample_mapping": 0}

    expected = auto("wordpiece")(ROWS, **options)
    samples = expected["overflow_to_sample_mapping"]
    assert len(rest) == len(samples) > len(ROWS)
    for row, encoding, sample in zip(rest, expected.encodings, samples):
        assert (row["input_ids"], row["tokens"]) == (encoding.ids, encoding.tokens)
        assert (row["word_ids"], row["sequence_ids"]) == (encoding.word_ids, encoding.sequence_ids)
        assert row["overflow_to_sample_mapping"] == sample + 1
        assert row["truncated"] == (samples.count(sample) > 1)


@pytest.mark.parametrize(
    "kind",
    [pa.list_, pa.large_list, pa.list_view, pa.large_list_view, lambda item: pa.list_(item, 2)],
)
def test_words_come_in_any_kind_of_list(load, kind):
    rows = [["skipped", "row"], ["Hello", "wörld"], None, ["a", "dog"]]
    tokenizer = load("wordpiece")
    table = tokenizer.encode_arrow(pa.array(rows, kind(pa.string()))[1:], is_split_into_words=True)
    expected = [row and tokenizer.encode(row, is_split_into_words=True) for row in rows[1:]]
    assert ids_of(table) == expected


def test_an_end_token_is_appended_within_max_length(load):
    tokenizer, options = load(BPE), {"add_special_tokens": False, "truncation": True}
    bare = tokenizer(ROWS, max_length=5, **options).input_ids
    for token, end in ((None, tokenizer.eos_token_id), ("<pad>", tokenizer.pad_token_id)):
        table = tokenizer.encode_arrow(
            pa.array(ROWS), max_length=6, append_eos=True, eos_token=token, **options
        )
        assert ids_of(table) == [[*ids, end] for ids in bare]


def test_a_null_pair_is_no_pair(load):
    tokenizer = load("wordpiece")
    table = tokenizer.encode_arrow(pa.array(["a", "a", None]), pa.array([None, "dog", "dog"]))
    assert ids_of(table) == [tokenizer.encode("a"), tokenizer.encode("a", "dog"), None]


@pytest.mark.parametrize("empty", [pa.nulls(0), pa.chunked_array([], pa.string()), pa.nulls(2)])
def test_no_text_still_has_the_types(load, empty):
    table = load(BPE).encode_arrow(empty, return_length=True, padding=True)
    assert ids_of(table) == [None] * len(empty)
    assert table.schema.types == [pa.list_(pa.int32()), pa.list_(pa.int8()), pa.int32()]


def test_a_large_table_is_encoded_in_parts_and_padded_as_a_whole(load):
    tokenizer = load(BPE)
    rows = pa.concat_arrays([pa.array(["a"]), pa.nulls(300_000, pa.string()), pa.array(TEXTS)])
    ids = tokenizer.encode_arrow(rows, padding=True)["input_ids"]
    assert (len(ids), ids.null_count) == (len(rows), 300_000) and ids.num_chunks > 1
    assert ids.drop_null().to_pylist() == tokenizer(["a", *TEXTS], padding=True).input_ids
    assert ids_of(tokenizer.encode_arrow(pa.array(LARGE))) == tokenizer(LARGE).input_ids


@pytest.mark.parametrize("given", [{"text": ["a"]}, {"conversation": [chat(1)]}])
def test_batches_are_cut_long_before_an_offset_overflows(load, given):
    columns = {name: pa.array(rows * 5) for name, rows in given.items()}
    table = load(BPE).encode_arrow(**columns, padding="max_length", max_length=2**23)
    table.validate(full=True)
    assert table.num_rows == 5 and table["input_ids"].num_chunks > 1
    assert table["input_ids"][0] == table["input_ids"][4]
    with pytest.raises(RequestError, match=r"row 0: .* 2147483647 tokens"):
        load(BPE).encode_arrow(**columns, padding="max_length", max_length=2**31)


def test_no_python_object_is_made_for_a_row(load):
    tokenizer, rows = load(BPE), pa.array(["a dog"] * 20_000)
    tokenizer.encode_arrow(rows[:1])
    tracemalloc.start()
    tokenizer.encode_arrow(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(rows)


@pytest.mark.usefixtures("load")
def test_no_byte_around_a_text_is_read():
    script = """
        import ctypes, mmap, struct, sys
        import pyarrow as pa
        from tokserve import Tokenizer
        PAGE = mmap.PAGESIZE
        memory = mmap.mmap(-1, 22 * PAGE)
        whole = pa.py_buffer(memory)
        for page in (0, 21):
            address = ctypes.c_void_p(whole.address + page * PAGE)
            assert ctypes.CDLL(None).mprotect(address, PAGE, 0) == 0
        for folder in sys.argv[1:]:
            tokenizer = Tokenizer.from_pretrained(folder)
            for text in ["a", "a dog ", "é", "<s", "[SEP", "e\\u0301", "1 \\n", "a 日本" * 9000]:
                data = text.encode()
                for begin in (PAGE, 21 * PAGE - len(data)):
                    memory[begin : begin + len(data)] = data
                    offsets = pa.py_buffer(struct.pack("2i", 0, len(data)))
                    buffers = [None, offsets, whole.slice(begin, len(data))]
                    column = pa.Array.from_buffers(pa.string(), 1, buffers)
                    ids = tokenizer.encode_arrow(column, return_offsets_mapping=begin == PAGE)[0]
                    assert ids.to_pylist() == [tokenizer.encode(text)]
    """
    done = run_script(script, *(one.parent for one in TOKENIZERS.glob("*/tokenizer.json")))
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("threads", [1, None])
def test_conversations_are_those_of_apply_chat_template(load, threads):
    tokenizer = load(BPE, threads=threads)
    chats = [chat(number, 1 + number % 90) for number in range(400)]
    column = pa.chunked_array([chats[:150], [None], chats[150:]], pa.array(chats).type)
    options = {"tools": [TOOL], "add_generation_prompt": True}
    expected = tokenizer.apply_chat_template(chats, mood="!", **options).input_ids
    table = tokenizer.encode_arrow(
        conversation=column, chat_template_kwargs={"mood": "!"}, **options
    )
    assert ids_of(table) == [*expected[:150], None, *expected[150:]]


def test_a_row_has_its_own_tools_system_and_variables(load):
    tokenizer = load(BPE)
    share_gpt = [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Yes"}]
    messages = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yes"}]
    table = tokenizer.encode_arrow(
        conversation=pa.array([json.dumps(share_gpt), json.dumps(messages)]),
        tools=pa.array([[TOOL], None]),
        system=pa.array([None, "Be brief."]),
        chat_template_kwargs=pa.array([{"mood": "?"}, {"mood": None}]),
        add_generation_prompt=True,
    )
    briefed = [{"role": "system", "content": "Be brief."}, *messages]
    options = {"add_generation_prompt": True, "return_dict": False}
    assert ids_of(table) == [
        tokenizer.apply_chat_template(messages, [TOOL], mood="?", **options),
        tokenizer.apply_chat_template(briefed, **options),
    ]


def test_labels_are_the_assistants_even_where_a_dictionary_shares_its_text_with_the_user(load):
    tokenizer = load(BPE, chat_template=TURNS)
    messages = [{"role": role, "content": "the dog"} for role in ("user", "assistant")]
    text = pa.dictionary(pa.int8(), pa.string())
    column = pa.array([messages], pa.list_(pa.struct({"role": text, "content": text})))
    (row,) = tokenizer.encode_arrow(
        conversation=column, return_labels=True, return_assistant_tokens_mask=True
    ).to_pylist()
    assert row["labels"] == [
        one if mask else -100 for one, mask in zip(row["input_ids"], row["assistant_masks"])
    ]
    assert tokenizer.decode([one for one in row["labels"] if one >= 0]) == "the dog</s>"
    assert row["labels"][-1] >= 0


@pytest.mark.parametrize(
    ("kind", "value", "expected"),
    [
        (pa.bool_(), True, True),
        *((kind, -3, -3) for kind in (pa.int8(), pa.int16(), pa.int32(), pa.int64())),
        (pa.uint8(), 255, 255),
        (pa.uint32(), 2**32 - 1, 2**32 - 1),
        (pa.uint64(), 2**64 - 1, 2**64 - 1),
        *((kind, -1.5, -1.5) for kind in (pa.float16(), pa.float32(), pa.float64())),
        (pa.list_(pa.int8()), [1, None], [1, None]),
        (pa.map_(pa.string(), pa.int8()), [("b", 1), ("a", 2)], {"b": 1, "a": 2}),
        (pa.struct({"a": pa.int8(), "b": pa.null(), "c": pa.time32("s")}), {"a": 1}, {"a": 1}),
        (pa.json_(), '{"z": [1.0, "é"]}', {"z": [1.0, "é"]}),
        (pa.date32(), datetime.date(1969, 12, 31), "1969-12-31"),
        (pa.timestamp("s"), 86_400, "1970-01-02T00:00:00"),
        (pa.timestamp("ms", "UTC"), -995, "1969-12-31T23:59:59.005Z"),
    ],
)
def test_a_template_sees_a_value_as_json_has_it(load, kind, value, expected):
    tokenizer = load(BPE, chat_template=AS_JSON)
    members = [pa.array(["", "user"]), pa.array(["", "Hi"]), pa.array([None, value], kind)]
    messages = pa.StructArray.from_arrays(members, ["role", "content", "more"])[1:]
    table = tokenizer.encode_arrow(conversation=pa.ListArray.from_arrays([0, 1], messages))
    message = {"role": "user", "content": "Hi", "more": expected}
    assert ids_of(table) == [tokenizer.apply_chat_template([message]).input_ids]


def damaged_strings():
    offsets = pa.py_buffer(struct.pack("4i", 0, 1, 900, 3))
    return pa.Array.from_buffers(pa.string(), 3, [None, offsets, pa.py_buffer(b"abc")])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"text": pa.array([b"a", b"\xff", b"b"])}, "text is not valid UTF-8"),
        ({"text": damaged_strings()}, "text is damaged"),
        (
            {"text": pa.DictionaryArray.from_arrays([0, 7, 0], ["a"], safe=False)},
            "text is damaged",
        ),
        (
            {"text": pa.array([["a"], ["a", None], []]), "is_split_into_words": True},
            "text has a null among its words",
        ),
        (
            {"text": pa.array(["a", "a " * 9, "b"]), "truncation": "only_second", "max_length": 6},
            "truncation is only_second",
        ),
        ({"conversation": pa.array([json.dumps(chat(1)), "[{", "x"])}, "conversation"),
        (
            {"conversation": pa.array([chat(1), [{"role": "user", "n": b"\xff"}]])},
            "conversation.n is not valid UTF-8",
        ),
    ],
)
def test_a_bad_row_is_named_or_becomes_null(load, given, message):
    with pytest.raises(RequestError, match=f"^row 1: {message}"):
        load(BPE).encode_arrow(**given)
    good, bad, *_ = load(BPE).encode_arrow(**given, return_errors=True).to_pylist()
    assert good["input_ids"] and good["error"] is None
    assert bad["input_ids"] is None and bad["error"].startswith(message)


def test_the_first_bad_conversation_is_named_whichever_thread_meets_it(load):
    rows = [json.dumps(chat(number, 50)) for number in range(600)]
    rows[431] = rows[590] = "[1]"
    with pytest.raises(RequestError, match=r"^row 431: "):
        load(BPE).encode_arrow(conversation=pa.array(rows))


TEXT, CHAT = pa.array(["a"]), pa.array([chat(1)])


@pytest.mark.parametrize(
    ("given", "error", "message"),
    [
        ({}, TypeError, "either text or conversation"),
        ({"text": ["a"]}, TypeError, "must be an Arrow array"),
        ({"text": pa.table({"text": TEXT})}, TypeError, "one column of a table"),
        ({"text": TEXT, "tools": [TOOL]}, TypeError, "needs a conversation"),
        ({"text": TEXT, "return_tensors": "np"}, TypeError, "return_tensors"),
        ({"text": TEXT, "max_lenght": 3}, TypeError, "max_lenght"),
        ({"text": pa.array([1])}, RequestError, "must hold strings, not integers"),
        ({"text": CHAT}, RequestError, "pass messages as conversation"),
        ({"text": pa.array([["a"]])}, RequestError, "set is_split_into_words"),
        ({"text": TEXT, "text_pair": pa.nulls(2)}, RequestError, "as many rows as text: 1, not 2"),
        ({"text": TEXT, "return_labels": True}, RequestError, "conversation"),
        ({"text": TEXT, "append_eos": True}, RequestError, "has no end token"),
        ({"text": TEXT, "append_eos": True, "eos_token": "<?>"}, RequestError, "not a token"),
        ({"text": TEXT, "eos_token": "[SEP]"}, RequestError, "needs append_eos"),
        ({"conversation": CHAT}, RequestError, "no chat template"),
    ],
)
def test_what_is_wrong_with_every_row_is_always_raised(load, given, error, message):
    with pytest.raises(error, match=message):
        load("wordpiece").encode_arrow(**given, return_errors=True)


def test_other_threads_run_and_a_signal_stops_it(load, request):
    # A shell's background job starts with this signal ignored.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, earlier))
    tokenizer = load(BPE)
    one = pa.array([chat(1, 20_000)])
    endless = pa.chunked_array([one] * 50_000)
    sender = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
    sender.start()
    with pytest.raises(KeyboardInterrupt):
        tokenizer.encode_arrow(conversation=endless, truncation=True, max_length=4)
    sender.join()
    assert ids_of(tokenizer.encode_arrow(TEXT)) == [tokenizer.encode("a")]


def test_a_result_outlives_its_tokenizer_and_lets_go_of_its_input(load):
    before = pa.total_allocated_bytes()
    tokenizer = load(BPE)
    expected = tokenizer(ROWS).input_ids
    column = tokenizer.encode_arrow(pa.array(ROWS * 100))["input_ids"]
    del tokenizer
    assert pa.total_allocated_bytes() <= before
    assert column.to_pylist() == expected * 100
