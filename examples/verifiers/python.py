"""An origin that checks Anteroom's tokens with PyJWT, and takes one order for each session.

pip install -r examples/verifiers/requirements.txt
ANTEROOM_URL=http://127.0.0.1:8787 EVENT=presale,summer PORT=3000 python examples/verifiers/python.py
"""

import os
import sqlite3
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urljoin

import jwt

EVENTS = [event.strip() for event in os.environ["EVENT"].split(",")]

# An unknown `kid` causes a refetch, once a second at most, so a rotation needs no restart.
keys = jwt.PyJWKClient(
    urljoin(os.environ["ANTEROOM_URL"], "/_anteroom/v1/jwks.json"),
    lifespan=60,
    cooldown_duration=1,
    timeout=5,
    # Bot defences often refuse the user agent that Python sends by default.
    headers={"User-Agent": "anteroom-verify"},
)

database = sqlite3.connect(":memory:")
database.execute("CREATE TABLE orders (sid TEXT NOT NULL UNIQUE)")


def session_of(token: str) -> str | None:
    """The session's id, if the token is good."""
    try:
        claims = jwt.decode(
            token,
            keys.get_signing_key_from_jwt(token),
            algorithms=["ES256"],
            issuer="anteroom",
            audience=EVENTS,
            # A clock slightly behind Cloudflare's would see a fresh token as not yet issued.
            options={"require": ["exp", "sid"], "verify_iat": False},
        )
    except (jwt.PyJWKClientConnectionError, jwt.PyJWKSetError):
        raise
    except jwt.PyJWTError:
        return None
    return claims["sid"]


def place_order(sid: str) -> bool:
    """False if the session has ordered already."""
    with database:
        return database.execute("INSERT OR IGNORE INTO orders VALUES (?)", [sid]).rowcount == 1


class Shop(BaseHTTPRequestHandler):
    def status(self) -> int:
        try:
            sid = session_of(self.headers.get("Anteroom-Token", ""))
        except (jwt.PyJWTError, ValueError, OSError) as error:
            # The keys could not be fetched or read, which is no fault of the visitor's.
            self.log_error("%s", error)
            return 503
        if sid is None:
            return 401
        if (self.command, self.path) != ("POST", "/orders"):
            return 200
        return 201 if place_order(sid) else 409

    def answer(self) -> None:
        status = self.status()
        self.send_response_only(status)
        if status == 201:
            self.send_header("Anteroom-Release", "1")
        self.end_headers()

    do_GET = do_POST = answer


HTTPServer(("127.0.0.1", int(os.environ.get("PORT", "3000"))), Shop).serve_forever()
