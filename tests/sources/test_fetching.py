import socket
import time
from itertools import repeat
from types import SimpleNamespace

import pytest

from storyline.sources.web import fetcher as fetching
from storyline.sources.web.fetcher import Fetcher
from storyline.sources.web.request import Target, Unavailable
from tests.website import fetcher_for, serving

PAGE = "<p>Bo Reed saw fog"


def redirect(to):
    return 302, {"Location": to}, []


def test_a_page_is_read_through_redirects_and_robots_txt_only_once():
    with serving({"/a": redirect("b?q=1"), "/b?q=1": PAGE, "/caf%C3%A9": PAGE}) as site:
        fetcher = fetcher_for(site)
        assert fetcher.read(f"{site.url}/a#top") == fetcher.read(f"{site.url}/café") == "Bo Reed saw fog"
    assert site.asked == ["/robots.txt", "/a", "/b?q=1", "/caf%C3%A9"]
    assert site.headers[1]["User-Agent"].startswith("Storyline")


def test_robots_txt_is_obeyed_after_a_redirect_too():
    robots = "User-agent: *\nDisallow:\n\nUser-agent: storyline\nDisallow: /*secret"
    with serving({"/robots.txt": robots, "/a": redirect("/my/secret"), "/my/secret": PAGE}) as site:
        assert [fetcher_for(site).read(site.url + path) for path in ("/a", "/my/secret")] == ["", ""]
    assert "/my/secret" not in site.asked


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_host_is_left_alone(status):
    with serving({"/robots.txt": (status, {}, []), "/": PAGE}) as site:
        fetcher = fetcher_for(site)
        for _ in range(2):
            with pytest.raises(Unavailable, match="failed"):
                fetcher.read(site.url)
    assert site.asked == ["/robots.txt"]


@pytest.mark.parametrize(("robots", "wait_s"), [("", 1), ("User-agent: *\nCrawl-delay: 7", 7)])
def test_requests_to_a_host_keep_their_distance(monkeypatch, robots, wait_s):
    waits = []
    monkeypatch.setattr(fetching, "time", SimpleNamespace(monotonic=lambda: sum(waits), sleep=waits.append))
    with serving({"/robots.txt": robots, "/": PAGE}) as site:
        fetcher = fetcher_for(site, delay_s=1)
        fetcher.read(site.url)
        fetcher.read(site.url)
    assert waits == [0, wait_s, wait_s]


def test_what_has_nothing_to_read():
    pages = {
        "/loop": redirect("/loop"),
        "/picture": (200, {"Content-Type": "image/png"}, [PAGE.encode()]),
        "/packed": (200, {"Content-Encoding": "gzip"}, [PAGE.encode()]),
    }
    with serving(pages) as site:
        assert {fetcher_for(site).read(site.url + path) for path in (*pages, "/gone")} == {""}
    assert site.asked.count("/loop") == 6


def test_an_endless_page_is_cut_at_the_size_cap():
    with serving({"/": (200, {}, repeat(b"<p>" + b"x" * 5000))}) as site:
        assert fetcher_for(site, size_bytes=103).read(site.url) == "x" * 100


def test_a_page_that_drips_for_ever_is_given_up():
    drips = (time.sleep(0.01) or b"x" for _ in repeat(None))
    with serving({"/": (200, {}, drips)}) as site, pytest.raises(Unavailable, match="failed"):
        fetcher_for(site, request_s=0.3).read(site.url)


def test_by_default_loopback_is_never_connected_to():
    with serving({"/": PAGE}) as site, pytest.raises(Unavailable, match="refused"):
        Fetcher().read(site.url)
    assert site.asked == []


@pytest.mark.parametrize("path", ["/", "/robots.txt"])
def test_each_redirect_is_checked_and_proxies_are_ignored(monkeypatch, path):
    with serving({"/": PAGE}) as other, serving({path: redirect(other.url)}) as site:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        with pytest.raises(Unavailable, match="refused"):
            fetcher_for(site).read(site.url)
    assert (site.asked[-1], other.asked) == (path, [])


def test_a_name_is_resolved_once_a_request_and_the_checked_address_is_used(monkeypatch):
    names, resolve = [], socket.getaddrinfo

    def resolve_to_loopback(host, *arguments, **options):
        names.append(host)
        return resolve("127.0.0.1", *arguments, **options)

    with serving({"/": PAGE}) as site:
        monkeypatch.setattr(socket, "getaddrinfo", resolve_to_loopback)
        assert fetcher_for(site).read(f"http://news.test:{site.server_port}/") == "Bo Reed saw fog"
    assert names == ["news.test", "127.0.0.1"] * 2
    assert site.headers[1]["Host"] == f"news.test:{site.server_port}"


@pytest.mark.parametrize(
    "link", ["file:///a", "ftp://a.test/", "http://me:pw@a.test/", "http://a.test:x/", "http://["]
)
def test_only_plain_web_addresses_are_targets(link):
    with pytest.raises(Unavailable, match="refused"):
        Target.of(link)
