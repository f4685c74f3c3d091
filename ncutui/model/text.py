"""Makes foreign text inert. Readers call this once, where text enters the model."""

_CONTROLS = [*range(0x20), *range(0x7F, 0xA0)]
_LAYOUT_CONTROLS = [0x2028, 0x2029, *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_SURROGATES = range(0xD800, 0xE000)
_SPELLED_OUT = {code: f"\\x{code:02x}" for code in _CONTROLS} | {
    code: f"\\u{code:04x}" for code in (*_LAYOUT_CONTROLS, *_SURROGATES)
}


def inert(text: str) -> str:
    """One line of text, with anything that a terminal would act on spelled out."""
    return text if text.isprintable() else text.translate(_SPELLED_OUT)


def inert_lines(text: str) -> str:
    """Like `inert`, but line breaks stay and tabs become spaces."""
    if text.isprintable():
        return text
    return "\n".join(inert(line.rstrip("\r").expandtabs(4)) for line in text.split("\n"))
