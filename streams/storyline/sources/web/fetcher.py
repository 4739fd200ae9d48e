"""Reads linked pages politely: by each site's robots.txt, and one request at a time to a host."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urljoin

from protego import Protego

from storyline.sources.web.addresses import is_public
from storyline.sources.web.articles import article_text
from storyline.sources.web.request import AGENT, Response, Rule, Target, Unavailable, get

_REDIRECTS = (301, 302, 303, 307, 308)
_HTML = ("text/html", "application/xhtml+xml")
_ROBOTS_S = 86_400
_BACKOFF_S = 600  # for a host that fails, or says that it is busy
_LONGEST_DELAY_S = 30
_HOSTS = 2000


class Caps(NamedTuple):
    """The fetcher's limits on size, time and redirects, and its delay between requests to a host."""

    size_bytes: int = 512_000
    request_s: float = 10
    redirects: int = 5
    delay_s: float = 1  # between requests to a host


USUAL_CAPS = Caps()


@dataclass
class _Host:
    delay_s: float
    turn: threading.Lock = field(default_factory=threading.Lock)
    asking: threading.Lock = field(default_factory=threading.Lock)  # for robots.txt
    last: float = -float("inf")
    resting_until: float = -float("inf")
    robots: dict[Target, tuple[Protego, float]] = field(default_factory=dict)  # with when each expires


class Fetcher:
    """Fetches the text of linked pages. It is safe to share between threads."""

    def __init__(self, *, allowed: Rule = is_public, caps: Caps = USUAL_CAPS) -> None:
        self._allowed, self._caps = allowed, caps
        self._hosts: dict[str, _Host] = {}
        self._lock = threading.Lock()

    def read(self, link: str) -> str:
        """Returns the page's text: none if it is gone, no HTML or barred to robots. Raises `Unavailable`."""
        page = self._follow(link, self._permits)
        return article_text(page.body, page.charset) if page and page.kind in _HTML else ""

    def _follow(self, link: str, permits: Callable[[Target], bool]) -> Response | None:
        for _ in range(self._caps.redirects + 1):
            if not permits(target := Target.of(link)):
                return None
            response = self._request(target)
            if response.status not in _REDIRECTS or not response.location:
                return response
            try:
                link = urljoin(link, response.location)
            except ValueError:
                raise Unavailable("refused") from None
        return None

    def _permits(self, target: Target) -> bool:
        host = self._host(target)
        with host.asking:
            rules = self._rules(host, target._replace(path="/robots.txt"))
        delay_s = rules.crawl_delay(AGENT) or 0
        if delay_s > _LONGEST_DELAY_S:
            return False
        host.delay_s = max(host.delay_s, delay_s)
        return rules.can_fetch(f"{target.scheme}://site{target.path}", AGENT)

    def _rules(self, host: _Host, site: Target) -> Protego:
        """Returns a host's robots.txt rules. A missing file forbids nothing, an unreachable one all."""
        if site not in host.robots or time.monotonic() > host.robots[site][1]:
            name = f"[{site.host}]" if ":" in site.host else site.host
            found = self._follow(f"{site.scheme}://{name}:{site.port}{site.path}", lambda _: True)
            rules = Protego.parse(found.body.decode("utf-8-sig", "replace") if found else "")
            host.robots[site] = rules, time.monotonic() + _ROBOTS_S
        return host.robots[site][0]

    def _request(self, target: Target) -> Response:
        host, caps = self._host(target), self._caps
        with host.turn:
            if time.monotonic() < host.resting_until:
                raise Unavailable("failed")
            time.sleep(max(host.last + host.delay_s - time.monotonic(), 0))
            try:
                response = get(target, allowed=self._allowed, max_bytes=caps.size_bytes, max_s=caps.request_s)
                if response.status == 429 or response.status >= 500:
                    raise Unavailable("failed")
            except Unavailable as error:
                if error.outcome == "failed":
                    host.last = time.monotonic()
                    host.resting_until = host.last + _BACKOFF_S
                raise
            host.last = time.monotonic()
            return response

    def _host(self, target: Target) -> _Host:
        """Returns the state of a host, from a cache of those used last."""
        with self._lock:
            host = self._hosts[target.host] = self._hosts.pop(target.host, _Host(self._caps.delay_s))
            if len(self._hosts) > _HOSTS:
                del self._hosts[next(iter(self._hosts))]
            return host
