import pytest
from lm_eval.utils import RemoteTokenizer, check_remote_tokenizer_support


@pytest.fixture
def tokenizer(served):
    return RemoteTokenizer(f"{served.url}/v1/completions", auth_token=served.key)


def test_the_probe_finds_a_remote_tokenizer(served):
    assert check_remote_tokenizer_support(f"{served.url}/v1/completions", auth_token=served.key)


def test_special_tokens_are_found_by_their_spelling(tokenizer):
    assert (tokenizer.bos_token, tokenizer.bos_token_id) == ("<s>", 0)
    assert (tokenizer.eos_token, tokenizer.eos_token_id) == ("</s>", 2)


@pytest.mark.parametrize("text", ["", "Hello world", " naïve 😀\n</s>"])
def test_a_text_encodes_natively_and_comes_back(tokenizer, served, text):
    tokens = tokenizer.encode(text)
    assert tokens == served.tokenize(text=text, add_special_tokens=False)["input_ids"]
    assert tokenizer.decode(tokens) == text


def test_the_chat_template_can_be_run_by_the_client(tokenizer):
    messages = [{"role": "user", "content": "Hi"}]
    assert tokenizer.apply_chat_template(messages) == "user: Hi</s>assistant:"
