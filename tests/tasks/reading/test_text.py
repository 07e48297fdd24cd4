import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasks.problems import Refused
from tasks.reading.files import File
from tasks.reading.text import decode

JAPANESE = [
    "東京",
    "賛成",
    "はい",
    "サービス",
    "50字以内",
    "表の予算",
    "ICTの活用",
    "〔1〕防災。〔2〕教育。",
    "　齟齬のないよう、避難所にﾃﾚﾋﾞと蓄電池を配備してまいります。",
]
WESTERN = [
    "Réseau",
    "don’t",
    "it’s “fine”",
    "Müller",
    "São Paulo",
    "AÇÃO",
    "l’été",
    "créé",
    "à la",
    "£5",
    "20°C",
    "Größe",
    "¿Qué?",
    "1990–95",
    "«\xa0oui\xa0»",
    "ÉCOLE",
]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]
UNICODE += [f"utf-{width}-{order}" for width in (16, 32) for order in ("le", "be")]


def in_json(text):
    return f'{{"text": "{text}"}}\n'


def refusal(data):
    with pytest.raises(Refused) as refused:
        decode(File("run.json", data))
    (problem,) = refused.value.problems
    return problem.code, problem.place.line


@pytest.mark.parametrize("encoding", UNICODE)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=20).map(in_json))
def test_unicode_is_read_with_or_without_a_mark(encoding, text):
    assert decode(File("", text.encode(encoding))) == text


def test_a_mark_tells_the_byte_order():
    assert decode(File("", codecs.BOM_UTF16_BE + "東京".encode("utf-16-be"))) == "東京"
    assert decode(File("", codecs.BOM_UTF32_BE + "東京".encode("utf-32-be"))) == "東京"


@pytest.mark.parametrize("encoding", ["cp932", "euc_jp"])
@pytest.mark.parametrize("text", JAPANESE)
def test_short_japanese_is_read_in_both_code_pages(text, encoding):
    assert decode(File("", in_json(text).encode(encoding))) == in_json(text)


def test_the_signs_that_windows_added_to_shift_jis():
    assert decode(File("", "①髙台への避難を急ぐ".encode("cp932"))) == "①髙台への避難を急ぐ"


@pytest.mark.parametrize("padding", ["", " "])  # an even length could pass for UTF-16
@pytest.mark.parametrize("text", WESTERN)
def test_windows_1252_is_not_taken_for_another_encoding(text, padding):
    text = in_json(text) + padding
    assert decode(File("", text.encode("cp1252"))) == text


@pytest.mark.parametrize(
    "data",
    [
        "“A".encode("cp1252"),  # or 鄭 in Shift_JIS
        "我的路由器坏了，请问怎么办？请按住重置按钮十秒钟。".encode("gbk"),
        "공유기가 고장났어요 어떻게 해야 하나요 빨리 도와주세요".encode("euc_kr"),
        "Привет, как дела".encode("cp1251"),
        "Réseau Müller".encode("cp437"),
        "Réseau café".encode("mac_roman"),
        "避難所に蓄電池を配備する".encode()[:-1],
        "café, ".encode() + "café".encode("cp1252"),
    ],
)
def test_an_unclear_encoding_is_refused_at_its_line(data):
    assert refusal(b"[\n" + data) == ("unclear-encoding", 2)


def test_a_utf8_mark_rules_out_the_code_pages():
    assert refusal(codecs.BOM_UTF8 + "Réseau".encode("cp1252")) == ("unclear-encoding", 1)


@pytest.mark.parametrize(
    "data",
    [b"\x89PNG\r\n\x1a\n\0\0\0\r", b'{"a": "\0b"}\n', "[1]".encode("utf-16")[:-1], b"\0" * 8],
)
def test_what_is_no_text_is_refused(data):
    assert refusal(data) == ("not-text", None)
