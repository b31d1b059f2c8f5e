"""Messages of several lines, written between triple quotes."""

QUOTES = '"""'


def block_is_open(text: str) -> bool:
    """Whether the text began a block and has yet to end it."""
    body = text.strip()
    return body.startswith(QUOTES) and QUOTES not in body[len(QUOTES) :]


def unquoted(text: str) -> str:
    """The message inside a block. Any other text comes back as it is."""
    body = text.strip()
    if len(body) >= 2 * len(QUOTES) and body.startswith(QUOTES) and body.endswith(QUOTES):
        return body[len(QUOTES) : -len(QUOTES)].strip("\n")
    return text
