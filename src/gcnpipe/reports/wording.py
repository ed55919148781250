"""Users' names and our own titles, made to fit."""


def shorten(name: str, limit: int = 24) -> str:
    line = " ".join(name.split())
    return line if len(line) <= limit else f"{line[: limit - 8]}…{line[-7:]}"


def sentence_case(text: str) -> str:
    """Unlike `capitalize`, it leaves ROC-AUC alone."""
    return text[:1].upper() + text[1:]
