"""What a pasted command or error gives away: secrets, paths and the names of private hosts."""

import re
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import IPv4Address, ip_address

from tools.records.private_paths import paths_in
from tools.search.private.spans import Span, matches
from utils.words import CJK

URL = r"\b[A-Za-z][A-Za-z0-9+]{1,20}://[!#-&(-;=?-~]+"

_INTERNAL = (
    r"(?i)(?<![\w.-])(?!host\.docker\.|metadata\.|com\.|org\.|java\.|jdk\.)(?:[\w-]{1,63}\.){1,8}"
    r"(?:internal|intranet|intra|corp|lan|localdomain|home\.arpa|test)(?:\.[\w-]+)*(?![\w-])"
    # One plain word before .local is a file or a class, such as rc.local or threading.local.
    r"|(?<![\w.-])(?:(?:[\w-]{1,63}\.){2,8}|[a-z]{1,63}[\d-][\w-]{0,63}\.)local\b"
    r"|(?<![\w.-])(?:intranet|internal|corp)(?:\.[\w-]+){2,}"
)
_NAMED_HOST = (
    r"(?i)\b(?:(?:host(?:name)?|server|user(?:name| id)?|login|uid) ?= ?((?!localhost)[\w.-]+)"
    r"|(?:host(?:name)?|server|node|machine|ssh(?: to| into)?):? (?=[\w-]*\d\d)([a-z][\w-]{4,}))"
    # Machines are numbered from 01, and versions of software are not. A syslog line names its own.
    r"|(?<![\w.-])((?:[a-z]+-){1,3}[a-z]+0[1-9]|(?:[a-z]+-){2,3}0\d\d\d)(?![\w.-])"
    r"|:\d\d:\d\d ([\w.-]+) [\w/-]+\[\d"
)
_IP = (
    r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d)"
    r"|(?i:(?<![\w:])[\da-f]{1,4}(?::[\da-f]{0,4}){2,7}(?![\w:]))"
)
_MAC = r"(?i)\b[\da-f]{2}(?:[:-][\da-f]{2}){5}\b"
_EVERYONES = {"192.168.0.1", "192.168.1.1", "10.0.0.1", "169.254.169.254", "255.255.255.255"}

_WATCHWORD = (
    r"(?:pass(?:word|wd|phrase|code|wort)|pwd|kennwort|mot de passe|contraseña|密码|(?<![a-z])pin"
    r"|(?<![a-z])pw|_pass)(?![a-z])"
)
_KEY = (
    rf"(?:{_WATCHWORD}|密钥|(?:secret|token|(?-i:_KEY)"
    r"|(?:api|access|secret|private|licen[cs]e|product)[ _-]?key)(?![a-z]))"
)
_IS = r"(?:is|was|to|ist|lautet|es|est|是|为)"
_WELL_KNOWN_KEYS = (
    r"\b(?:[spr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|A[KS]IA|AIza|eyJ)"
    r"(?=[\w.-]{0,40}\d)[\w.-]{8,}"
)
_SECRETS = (
    r"\s(?:-u|--user) ([\w.-]+:\S+)|\s-u ?\w+ -p(\S+)",
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[^-]*-----END [A-Z ]*-----|(?:\s+[\w+/=]{16,})*)",
    rf"(?i)(?:{_KEY}[\"']? ?= ?|--{_KEY} )[\"']?(?!true|false|none|null)([^\s\"';]{{3,}})",
    rf"(?i){_WATCHWORD}[\"']?(?: ?[:：]| {_IS})? ?[\"'“]([^\"'”]{{3,80}})[\"'”]",
    # Without a digit or a sign in it, the next word is most likely the sentence going on.
    rf"(?i:{_KEY}[\"']?(?: ?[:：]| ?{_IS}| for \S+ {_IS})?|bearer) ?[\"']?(?![A-Z]+-?\d+\b)"
    r"((?=[!-~]{0,80}(?:\d|[!#$%&*@^_+][A-Za-z]))[!-~]{6,}|(?!19|20)\d{4,5}\b)",
    rf"(?i)(?:{_WATCHWORD} ?[:：]|\b(?:my|our) (?:\w+ )?{_WATCHWORD} is) ?"
    r"([!-~]{7,})(?<!ed)(?<!ing)(?![!-~])",
    r"(?i)\b(?:passphrase|seed(?: phrase)?|recovery phrase|mnemonic)(?: is|:) "
    r"((?!(?:a|an|the|not|too)\b)(?:(?!(?:and|but|is|how)\b)[a-z]+\b ?){3,24})",
    # Letters of both cases, digits and a sign in one word: what a password rule asks for.
    r"(?<!\S)(?=[\w!#$&*]{0,40}[a-z])(?=[\w!#$&*]{0,40}\d)[A-Z]\w{2,30}[!#$&*]\w[\w!#$&*]*(?!\S)",
)
_LONG_WORD = r"(?<![\w+/=-])[\w+/=-]{10,}"
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+|\d+"
_FORMULA = r"(?:[A-Z][a-z]?\d{0,2}){1,8}"

_STEP = r"[^\s/\\\"'`<>|,;，。？]+"
# A folder's name may have spaces, but a word such as "and" shows that the sentence has gone on.
_MORE = rf"(?:(?<![.:!?)]) (?!(?:and|or|to|in|on|with|for|is|but|from|the)\b){_STEP})"
_DOCUMENT = r"\.(?i:pdf|docx?|xls[xm]?|pptx?|od[tsp]|rtf|eml|msg|pst|csv|dcm|ipynb)\b"
_ROOT = r"(?:~\w*|\.\.?|\$HOME|%\w+%|[A-Za-z]:|\\)?[/\\]"
_PATHS = (
    rf"(?<![\w])[\"'`“‘]({_ROOT}[^\"'`”’\n]{{2,300}})[\"'`”’]",
    rf"(?<![\w/\\.)<*+#%-])(?!//){_ROOT}+(?![{CJK}])(?:{_STEP}{_MORE}{{0,4}}[/\\]+)*"
    rf"(?:{_STEP}(?:{_MORE}{{1,4}}?(?<=\w)\.[A-Za-z]\w{{1,4}}\b|(?:(?<=\w) [A-Z\d]\w+){{0,3}}))?",
    rf"(?<![^\s\"'`(])(?:{_STEP}[/\\]){{0,20}}{_STEP}{_DOCUMENT}",
    rf"\b(?:Documents|Desktop|Downloads|Dropbox|OneDrive|Users)(?:[/\\]{_STEP})+",
)
# These are the same on every machine. Deeper down, they hold the names of the user's own things.
_SYSTEM = (
    r"(?i)/(?:etc|usr|var|bin|sbin|lib|lib64|boot|run|opt/homebrew|Library|System|api|v\d|r)(?:/[^/]*){0,2}"
    r"|/(?:proc|sys|dev)/.*|~/\.[^/]+(?:/[^/]*)?|C:\\(?:Windows|Program Files)\b.*"
    r"|(?:\.|[A-Z]:)?[/\\][^/\\.]*[/\\]?|~/?|(?:\\[a-z]+\W*)+"
)


def private_addresses(text: str) -> Iterator[Span]:
    """Addresses that are not of a public page, or that carry a key."""
    for span in matches(URL, text, "host"):
        url = text[span.start : span.end]
        scheme, _, rest = url.lower().partition("://")
        host = rest.partition("/")[0]
        is_signed = re.search(r"(?i)[?&#][\w-]*(?:token|key|sig\w*|secret|auth|pass\w*|pwd)=", url)
        has_a_key = "youtu" not in host and any(secrets(url.replace("/", " "), in_address=True))
        if "@" in host or is_signed or has_a_key:
            yield span._replace(kind="secret")
        elif scheme == "file":
            yield span._replace(kind="path")
        elif any(hosts(host)) or not (
            scheme in ("http", "https", "chrome", "edge") or host.startswith("localhost")
        ):
            yield span


def secrets(text: str, in_address: bool = False) -> Iterator[Span]:
    """Values that are called a password or key, or that look drawn by lot."""
    for pattern in (_WELL_KNOWN_KEYS,) if in_address else (*_SECRETS, _WELL_KNOWN_KEYS):
        yield from matches(pattern, text, "secret")
    for span in matches(_LONG_WORD, text, "secret"):
        token = text[span.start : span.end]
        # A public page's address often has a hash in it, and never one in both cases.
        if _is_random(token) and not (in_address and token.lower() == token):
            yield span


def paths(text: str) -> Iterator[Span]:
    """Files and folders, but for the system's own."""
    # Only the disk knows where a name with spaces ends, and tells clients/heron from TCP/IP.
    rooted = re.sub(r"(?<![^\s\"'`(])(?=\w[\w.-]{0,80}/\w)", "./", text)
    on_disk = {path.removeprefix("./") for path in paths_in(rooted)}
    patterns = (*_PATHS, *map(re.escape, on_disk))
    found = (span for pattern in patterns for span in matches(pattern, text, "path"))
    for span in sorted(found, key=lambda span: span.start - span.end):
        if not re.fullmatch(_SYSTEM, text[span.start : span.end]):
            yield span


def hosts(text: str) -> Iterator[Span]:
    """Internal names, logins, and addresses that belong to one machine."""
    for pattern in (_INTERNAL, _NAMED_HOST, _MAC):
        yield from matches(pattern, text, "host")
    for span in matches(_IP, text, "host"):
        with suppress(ValueError):
            address = ip_address(text[span.start : span.end])
            if isinstance(address, IPv4Address):
                first, *rest = address.packed
                # Small parts make a version, or a resolver such as 8.8.8.8. A last 0 is a network.
                is_common = rest[-1] == 0 or (first != 10 and max(address.packed) < 32)
                if is_common or address.is_loopback or str(address) in _EVERYONES:
                    continue
            yield span


def _is_random(token: str) -> bool:
    """Words make long runs of one kind of character. A key changes kind every two or three."""
    for part in (token, *re.split(r"[\W_]", token)):
        pieces = re.findall(_PIECE, part)
        size = sum(map(len, pieces))
        numbers = sum(piece.isdigit() for piece in pieces)
        if size < 10 or numbers < 2 or part.count("-") + part.count("_") > size / 8:
            continue
        has_both_cases = part not in (part.lower(), part.upper())
        if size >= 20 and size <= 3.5 * len(pieces):
            return True
        is_mixed = (has_both_cases or size >= 16) and size <= 2.3 * len(pieces)
        if is_mixed and not re.fullmatch(_FORMULA, part):
            return True
    return False
