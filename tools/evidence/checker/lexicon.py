"""The closed classes of words that the checker's rules rest on."""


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
    """percent %, millisecond milliseconds ms msec, microsecond microseconds μs,
    second seconds s sec, minute minutes min mins, hour hours h hr hrs, day days, week weeks wk,
    month months, year years yr yrs, bit bits, byte bytes,
    kb kib kilobyte kilobytes, mb mib megabyte megabytes,
    gb gib gigabyte gigabytes, tb tib terabyte terabytes, mg milligram milligrams, g gram grams,
    kg kilogram kilograms, lb lbs, ml milliliter milliliters, mm millimeter millimeters millimetres,
    cm centimeter centimeters centimetres, meter m meters metre metres, mile miles mi, feet foot ft,
    km kilometer kilometers kilometre kilometres, dollar dollars $ usd, euro euros € eur, gbp £,
    μg mcg microgram micrograms, μm micron microns micrometre micrometres, nm,
    ng nanogram nanograms, μl microliter microliters microlitre microlitres, milliwatt milliwatts,
    khz, mhz, ghz, kw, mw, gw, kwh, mwh, gwh"""
)
MONTHS = _by_first(
    """january jan, february feb, march mar, april apr, may, june jun, july jul, august aug,
    september sep sept, october oct, november nov, december dec"""
)
MONTH_NAMES = list(dict.fromkeys(MONTHS.values()))

# Short forms that initials do not give away, by the stem of a word of the long form.
SHORT_FORMS = {"unit": ("US", "USA", "UK"), "state": ("US", "USA"), "kingdom": ("UK",)}
