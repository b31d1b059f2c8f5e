"""The closed classes of words that the checker's rules rest on."""

from utils.words import stem


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _groups(text: str) -> list[list[str]]:
    return [group.split() for group in text.split(",")]


def _by_first(text: str) -> dict[str, str]:
    return {word: group[0] for group in _groups(text) for word in group}


NEGATIONS = _set(
    """not no never none neither nor nothing nobody without
    nicht kein keine keinen nie ohne pas jamais aucun aucune sans nunca não не нет 不 没 无 未"""
)
# A paraphrase may put one of these where its source has "not".
NEGATIVE_IN_SENSE = frozenset(
    stem(word)
    for word in _set(
        """lack fail failure prevent avoid absent absence free only unless until instead rather
        except exclude omit skip ignore refuse reject deny forbid prohibit disallow disable off
        stop block little few rarely hardly seldom similar same comparable equal optional remain
        stay keep retain still leave spare eliminate bypass regardless independent impossible
        non alone cease miss lose concurrently alongside"""
    )
) | {"only"}
CONDITIONS = _set("if unless except provided assuming 如 若 除")
DENIALS = _set("myth misconception false falsely untrue incorrectly wrongly whether hypothesized")
QUALIFIERS = CONDITIONS | _set(
    """when whenever where while once after with without for in on under can may might could
    sometimes some otherwise until"""
)
# Words that a writer adds or drops without changing what is claimed.
FILLERS = _set(
    """additionally furthermore moreover although though despite according essentially actually
    simply indeed specifically notably still yet since like unlike rather instead whenever
    unless several various certain every many among across along around per toward towards"""
)
APPROXIMATELY = _set("about around approximately roughly nearly almost some circa 约")

NUMBER_WORDS = {
    word: value
    for start, step, row in (
        (0, 1, "zero one two three four five six seven eight nine ten eleven twelve thirteen"),
        (14, 1, "fourteen fifteen sixteen seventeen eighteen nineteen"),
        (20, 10, "twenty thirty forty fifty sixty seventy eighty ninety"),
        (1, 1, "first second third fourth fifth sixth seventh eighth ninth tenth"),
    )
    for value, word in zip(range(start, 100, step), row.split(), strict=False)
    if word != "second"  # More often a unit.
}
SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
HAN_NUMERALS = {sign: value for value, sign in enumerate("零一二三四五六七八九十")} | {
    "两": 2,
    "百": 100,
    "千": 10**3,
    "万": 10**4,
    "亿": 10**8,
}
# These also serve as articles and pronouns, so a source need not repeat them.
LOOSE_NUMBERS = _set("one two first zero 一 两 十")

UNITS = _by_first(
    """percent %, millisecond milliseconds ms msec, microsecond microseconds, second seconds s sec,
    minute minutes min mins, hour hours h hr hrs, day days, week weeks wk, month months,
    year years yr yrs, bit bits, byte bytes, kb kib kilobyte kilobytes, mb mib megabyte megabytes,
    gb gib gigabyte gigabytes, tb tib terabyte terabytes, mg milligram milligrams, g gram grams,
    kg kilogram kilograms, lb lbs, ml milliliter milliliters, mm millimeter millimeters millimetres,
    cm centimeter centimeters centimetres, meter meters metre metres, mile miles mi, feet foot ft,
    km kilometer kilometers kilometre kilometres, dollar dollars $ usd, euro euros € eur, gbp £,
    khz, mhz, ghz, kw, mw, gw, kwh, mwh, gwh"""
)
MONTHS = _by_first(
    """january jan, february feb, march mar, april apr, may, june jun, july jul, august aug,
    september sep sept, october oct, november nov, december dec"""
)

# Short forms that initials do not give away, by the stem of a word of the long form.
SHORT_FORMS = {"unit": ("US", "USA", "UK"), "state": ("US", "USA"), "kingdom": ("UK",)}

_OPPOSED = _groups(
    """more higher greater larger bigger longer increase raise rise grow highest largest most above,
    less fewer lower smaller shorter decrease reduce fall drop decline lowest smallest least below,
    faster quicker fastest fast, slower slowest slow, better best improve superior,
    worse worst worsen inferior, before earlier prior older, after later newer,
    enable on, disable off, maximum, minimum, true, false, positive, negative, first, last,
    allow permit accept, prevent forbid prohibit reject, include, exclude, win won, lose lost,
    safe, unsafe, synchronous, asynchronous, automatic automatically, manual manually,
    required mandatory, optional, always, sometimes rarely, male men, female women,
    north northern, south southern, east eastern, west western, 增 升 高 快, 减 降 低 慢"""
)
# Each word's scale, and which end of it the word stands at.
POLES = {
    form: (i // 2, i % 2)
    for i, group in enumerate(_OPPOSED)
    for word in group
    for form in (word, stem(word))
}
