"""Copy one file from a folder or a web server."""

import os
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urlsplit

from gcnpipe.sources.params import is_url

TIMEOUT = (10, 30)  # seconds to connect, and to wait for the next bytes
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Unusable(Exception):
    """A source that cannot give the expected files. Another one still may."""


class Absent(Unusable):
    """Nothing is at that address."""


def transfer(location: str, target: BinaryIO, limit: int) -> None:
    """Write the file at `location`, a path or a URL, into `target`."""
    if is_url(location):
        _download(location, target, limit)
    elif Path(location).is_file():
        with Path(location).open("rb") as source:
            _copy(source, target, limit)
    else:
        raise Absent("not found")


def _download(url: str, target: BinaryIO, limit: int) -> None:
    offline = os.environ.get("GCNPIPE_OFFLINE", "") not in ("", "0")
    if offline and urlsplit(url).hostname not in LOOPBACK:
        raise Unusable("not tried, as GCNPIPE_OFFLINE is set")

    import requests
    import urllib3
    from tqdm import tqdm

    try:
        with requests.Session() as session:
            session.trust_env = not offline  # a proxy, like a redirect, would be another host
            session.headers["Accept-Encoding"] = "identity"  # checksums are of the stored bytes
            reply = session.get(url, stream=True, timeout=TIMEOUT, allow_redirects=not offline)
            if reply.status_code == 404:
                raise Absent("not found")
            if reply.status_code != 200:
                raise Unusable(f"the server answered {reply.status_code} {reply.reason}")
            name, size = Path(urlsplit(url).path).name, reply.raw.length_remaining
            with tqdm.wrapattr(reply.raw, "read", size, desc=name, disable=None) as source:
                _copy(source, target, limit)
    except requests.exceptions.SSLError:
        raise Unusable("the server's TLS certificate could not be verified") from None
    except (requests.Timeout, urllib3.exceptions.TimeoutError):
        raise Unusable("the server took too long to answer") from None
    except requests.RequestException:
        raise Unusable("the server could not be reached") from None
    except urllib3.exceptions.HTTPError:
        raise Unusable("the download was cut short") from None


def _copy(source: BinaryIO, target: BinaryIO, limit: int) -> None:
    while block := source.read(2**16):
        if target.tell() == 0 and block.lstrip().lower().startswith((b"<!doctype html", b"<html")):
            raise Unusable("it is an HTML page, not data")
        if target.tell() + len(block) > limit:
            raise Unusable(f"it is larger than the limit of {limit >> 20} MiB")
        target.write(block)
