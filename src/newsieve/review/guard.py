"""Who may use the page, and what a browser may do with its replies."""

import hashlib
import hmac
from ipaddress import ip_address

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler, Middleware

HEALTH_PATH = "/healthz"

_COOKIE = "newsieve_review"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    # A link in the queue may lead to the very site that is under review.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def guard(token: str | None) -> Middleware:
    @web.middleware
    async def admit(request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path != HEALTH_PATH:
            if token:
                _require_token(request, _digest(token))
            else:
                _require_local_name(request)
            if request.method not in (hdrs.METH_GET, hdrs.METH_HEAD):
                _require_same_origin(request)
        return await handler(request)

    return admit


async def add_safety_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


def _require_local_name(request: web.Request) -> None:
    """Any site can point its own name at 127.0.0.1, and its scripts could then read replies."""
    try:
        host = request.url.host or ""
    except ValueError:
        host = ""
    if not is_loopback(host):
        raise web.HTTPForbidden(text="Under any name but localhost, the page needs a --token.\n")


def _require_same_origin(request: web.Request) -> None:
    """Browsers say where a post comes from. Other services send neither header."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get(hdrs.ORIGIN)
    is_foreign = origin is not None and origin.partition("://")[2] != request.host
    if is_foreign or site not in (None, "same-origin"):
        raise web.HTTPForbidden(text="Posts from other sites are refused.\n")


def _require_token(request: web.Request, digest: str) -> None:
    def is_right(offered: str) -> bool:
        return hmac.compare_digest(offered.encode(errors="replace"), digest.encode())

    if request.path == "/" and is_right(_digest(request.query.get("token", ""))):
        # Moving on at once keeps the token out of the address bar.
        onward = web.HTTPSeeOther("/")
        onward.set_cookie(_COOKIE, digest, httponly=True, samesite="Lax")
        raise onward
    bearer = request.headers.get(hdrs.AUTHORIZATION, "").removeprefix("Bearer ")
    if not (is_right(_digest(bearer)) or is_right(request.cookies.get(_COOKIE, ""))):
        raise web.HTTPUnauthorized(
            text="Open /?token=TOKEN, or send the header Authorization: Bearer TOKEN.\n",
            headers={hdrs.WWW_AUTHENTICATE: "Bearer"},
        )


def _digest(secret: str) -> str:
    """It fits in a cookie, whatever characters the token has."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
