import pytest

from utils.language import detect_language, language_name


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("PostgreSQL index types", "en"),
        ("de novo protein design", "en"),
        ("El Niño effects on crops", "en"),
        ("", "en"),
        ("comment syntax in SQL", "en"),
        ("What does 索引 mean in a database manual?", "en"),
        ("PostgreSQL 的索引类型", "zh"),
        ("東京の人口", "ja"),
        ("Wie funktioniert VACUUM in PostgreSQL?", "de"),
        ("Comment fonctionne un moteur?", "fr"),
        ("¿Qué es un índice?", "es"),
        ("Что такое индекс", "ru"),
    ],
)
def test_detect_language(text, code):
    assert detect_language(text) == code


def test_language_name():
    assert [language_name(code) for code in ("de", "zh-CN", "xx")] == ["German", "Chinese", "xx"]
