"""Copy one file from a folder or a web server."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote, urlsplit

lazy import requests
lazy import urllib3
lazy from requests import Response
lazy from requests.adapters import HTTPAdapter
lazy from requests.utils import get_netrc_auth
lazy from tqdm import tqdm
lazy from urllib3 import Retry

from gcnpipe.inputs.sources.urls import is_url

TIMEOUT = (10, 30)  # seconds to connect, and to wait for the next bytes
RETRIES = 3
BACKOFF = 1.0  # the waits before them are 0, 2 and 4 times this, in seconds
TRANSIENT = (408, 429, 500, 502, 503, 504)
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Unusable(Exception):
    """A source that cannot give the expected files. Another one still may."""


class Absent(Unusable):
    """Nothing is at that address."""


def is_offline() -> bool:
    return os.environ.get("GCNPIPE_OFFLINE", "") not in ("", "0")


def transfer(location: str, target: BinaryIO, limit: int, decode: bool = True) -> bool:
    """Write the file at `location`, a path or a URL, into `target`.

    Returns whether a server's Content-Encoding was undone.
    """
    if is_url(location):
        return _download(location, target, limit, decode)
    if not os.path.isfile(location):  # noqa: PTH113 (pathlib's errors would quote the location)
        raise Absent("not found")
    with Path(location).open("rb") as source:
        _copy(source, target, limit)
    return False


def _download(url: str, target: BinaryIO, limit: int, decode: bool) -> bool:
    """No library's message is passed on, since it may quote a URL that holds a secret."""
    try:
        with _get(url) as reply:
            decoded = decode and reply.headers.get("Content-Encoding", "identity") != "identity"
            reply.raw.decode_content = decoded
            size = None if decoded else reply.raw.length_remaining
            with tqdm.wrapattr(reply.raw, "read", size, desc="Download", disable=None) as source:
                _copy(source, target, limit)
            return decoded
    except requests.exceptions.SSLError:
        raise Unusable("the server's TLS certificate could not be verified") from None
    except requests.Timeout, urllib3.exceptions.TimeoutError:
        raise Unusable("the server took too long to answer") from None
    except ValueError:
        raise Unusable("it is not a valid URL") from None
    except requests.RequestException:
        raise Unusable("the server could not be reached") from None
    except urllib3.exceptions.HTTPError:
        raise Unusable("the download was cut short or garbled") from None


@contextmanager
def _get(url: str) -> Iterator[Response]:
    offline = is_offline()
    if offline and urlsplit(url).hostname not in LOOPBACK:
        raise Unusable("not tried, as GCNPIPE_OFFLINE is set")

    retry = Retry(
        RETRIES,
        connect=0,  # the next source is a better bet than a host that does not answer
        read=False,
        other=0,
        status_forcelist=TRANSIENT,
        backoff_factor=BACKOFF,
        raise_on_status=False,
        respect_retry_after_header=False,  # it may ask for hours
    )
    parts = urlsplit(url)
    login = (unquote(parts.username or ""), unquote(parts.password or ""))
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        session.trust_env = not offline  # a proxy, like a redirect, would be another host
        session.auth = login if any(login) else get_netrc_auth(url)  # not sent on to other hosts
        session.headers["Accept-Encoding"] = "identity"
        with session.get(url, stream=True, timeout=TIMEOUT, allow_redirects=not offline) as reply:
            if reply.status_code == 404:
                raise Absent("not found")
            if reply.status_code != 200:
                advice = "; put a login in ~/.netrc" if reply.status_code == 401 else ""
                raise Unusable(f"the server answered {reply.status_code} {reply.reason}{advice}")
            yield reply


def _copy(source: BinaryIO, target: BinaryIO, limit: int) -> None:
    while block := source.read(2**16):
        if target.tell() == 0 and block.lstrip().lower().startswith((b"<!doctype html", b"<html")):
            raise Unusable("it is an HTML page, not data")
        if target.tell() + len(block) > limit:
            raise Unusable(f"it is larger than the limit of {limit >> 20} MiB")
        target.write(block)
