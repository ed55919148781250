"""The parts of a URL, and whether one of them is a secret."""

import re
from urllib.parse import parse_qsl

# A name before the host, even if its password holds a slash. host:8080/a@b is a port and a path.
_LOGIN = re.compile(r"://(?:[^/?#]*|[^/:\[]*:(?!\d+/).*)@")
_SECRET_KEY = re.compile(
    r"token|secret|passw|credential|signature|session|(?:sig|key|auth|pass|pwd|jwt|hmac)$", re.I
)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-z])[a-z\d+= _-]{24,}|eyJ[\w.-]+", re.I)  # the last is a JWT
_NAMES_A_FILE = re.compile(r"(?:id|ref|rev|revision|commit|version|file|name|path)$", re.I)


def is_url(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def url_path(location: str) -> str:
    """/a/b for https://host/a/b?c. A local path stays as it is."""
    return re.sub(r"^\w+://[^/?#]*|[?#].*", "", location) if is_url(location) else location


def inside(folder: str, name: str) -> str:
    """`name` in a local or remote folder. A query, such as a signature, stays at the end."""
    base, mark, query = folder.partition("?") if is_url(folder) else (folder, "", "")
    return f"{base.rstrip('/')}/{name}{mark}{query}"


def holds_secret(url: str) -> bool:
    """True of me:pw@host, ?token=x and ?t=<a long random word>, but not of ?raw=true."""
    query = parse_qsl("&".join(re.split("[?#;]", url)[1:]), keep_blank_values=True)
    return bool(_LOGIN.search(url)) or any(
        _SECRET_KEY.search(key)
        or (_RANDOM.fullmatch(value or key) and not _NAMES_A_FILE.search(key))
        for key, value in query
    )
