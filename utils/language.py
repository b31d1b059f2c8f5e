"""Tell which language a text is in."""

import re
from functools import cache
from typing import Any

from utils.words import STOP_WORDS, words

_NAMES = {
    "af": "Afrikaans", "ar": "Arabic", "bg": "Bulgarian", "bn": "Bengali", "ca": "Catalan",
    "cs": "Czech", "da": "Danish", "de": "German", "el": "Greek", "en": "English",
    "es": "Spanish", "et": "Estonian", "fa": "Persian", "fi": "Finnish", "fr": "French",
    "he": "Hebrew", "hi": "Hindi", "hr": "Croatian", "hu": "Hungarian", "id": "Indonesian",
    "it": "Italian", "ja": "Japanese", "ko": "Korean", "lt": "Lithuanian", "lv": "Latvian",
    "nl": "Dutch", "no": "Norwegian", "pl": "Polish", "pt": "Portuguese", "ro": "Romanian",
    "ru": "Russian", "sk": "Slovak", "sl": "Slovenian", "sr": "Serbian", "sv": "Swedish",
    "sw": "Swahili", "ta": "Tamil", "te": "Telugu", "th": "Thai", "tr": "Turkish",
    "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese", "zh": "Chinese",
}  # fmt: skip
_SCRIPTS = (
    ("ja", re.compile("[\u3040-\u30ff]")),
    ("ko", re.compile("[\uac00-\ud7af]")),
    ("zh", re.compile("[\u3400-\u9fff]")),
)
# English function words that other languages in Latin script do not use.
_ENGLISH = STOP_WORDS - set(
    "a all also am an are as at be been but by can do for had has have he her i in is just me "  # noqa: SIM905
    "most must my no nor of off on once or over s so some t to under up us via was we will".split()
)
# Frequent function words of other languages in Latin script.
_FOREIGN = frozenset(
    "der die das und ist wie von mit für ein eine nicht sind zwischen im zu "  # noqa: SIM905
    "le la les des du et est une dans pour sur que qui quels quelles comment entre "
    "el los las del es una por para con como cual y en de um uma os dos da não "
    "il di che della delle sono gli cosa het een van hoe wat zijn och är att hur vad og er "
    "hvad hva jak jest się czy nie ve bir nedir dan yang apa ja mikä".split()
)
# A question that opens on one of these is a sign in itself.
_ASKING = frozenset(
    "wie warum wann welche welcher comment pourquoi quel quelle quels quelles "  # noqa: SIM905
    "cosa quali hoe waarom hur vad hvordan hvad hva jak".split()
)


def detect_language(text: str) -> str:
    """The ISO 639-1 code of a text's language; "en" where nothing points elsewhere."""
    sample = text[:2000]
    found = words(sample)
    # Technical text in these scripts is full of Latin names, so characters count as words.
    latin = sum(word.isascii() and word.isalpha() for word in found)
    counts = [(code, len(script.findall(sample))) for code, script in _SCRIPTS]
    if (total := sum(count for _, count in counts)) and total >= latin:
        return next(code for code, count in counts if count * 10 >= total)
    english = sum(word in _ENGLISH for word in found)
    foreign = sum(word in _FOREIGN or not word.isascii() for word in found)
    foreign += 2 * bool(found and found[0] in _ASKING)
    # Statistics on a few technical words are noise, so another language needs a sign of its own.
    if english > foreign or (foreign < 2 and len(found) < 8 and "".join(found).isascii()):
        return "en"
    return str(_identifier().classify(sample.lower())[0])


def language_name(code: str) -> str:
    """The English name of a language, or the code itself if it is not known."""
    return _NAMES.get(re.split("[-_]", code.lower())[0], code)


def language_code(text: str) -> str:
    """The code for a language's code or English name. Raises ValueError for an unknown one."""
    wanted = re.split("[-_]", text.strip().lower())[0]
    for code, name in _NAMES.items():
        if wanted in (code, name.lower()):
            return code
    raise ValueError(f"should be a language's English name, or one of {', '.join(_NAMES)}")


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages([code for code in _NAMES if code in identifier.nb_classes])
    return identifier
