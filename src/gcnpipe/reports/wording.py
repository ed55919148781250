"""Users' names and our own titles, made to fit."""

LONGEST_REASON = 220  # characters: a column's name may hold a class, a column and several tables


def clip(text: str, limit: int) -> str:
    """Cut from the middle, as long IDs tend to differ at their ends."""
    end = limit // 3
    return text if len(text) <= limit else f"{text[: limit - end - 1]}…{text[-end:]}"


def shorten(name: str, limit: int = 24) -> str:
    """Onto one line."""
    return clip(" ".join(name.split()), limit)


def sentence_case(text: str) -> str:
    """Unlike `capitalize`, it leaves ROC-AUC alone."""
    return text[:1].upper() + text[1:]
