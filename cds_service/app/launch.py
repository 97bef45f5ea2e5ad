"""A launch that is waiting for the user to sign in.

The browser that began the launch holds it, so the server stores nothing for a stranger. The state,
the nonce and the PKCE verifier are all hashes of it. A callback therefore works only in that
browser, and a code that leaks is of no use to anyone else.
"""

import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode
from hashlib import sha256

import msgspec
from msgspec import Struct, field

from cds_service.app.errors import Refused
from cds_service.app.registration import Page

SIGN_IN_SECONDS = 600


class Launch(Struct, frozen=True, array_like=True):
    registration_id: str
    began: float
    page: Page
    wanted: str
    """The patient or the ward that the address asked for, if it asked for one."""
    scopes: tuple[str, ...] = ()
    """Those asked for, which are the ones granted if the token response lists none."""
    row: int = 0
    """The row of a ward list that the address asked for, in place of a patient's id."""
    secret: str = field(default_factory=secrets.token_urlsafe)

    @property
    def state(self) -> str:
        """It begins with the registration, so that the callback knows who may frame it."""
        return f"{self.registration_id}-{self._hash('state')}"

    @property
    def nonce(self) -> str:
        return self._hash("nonce")

    @property
    def verifier(self) -> str:
        return self._hash("verifier")

    def packed(self) -> str:
        return urlsafe_b64encode(msgspec.json.encode(self)).decode().rstrip("=")

    def _hash(self, purpose: str) -> str:
        return sha256(f"{purpose} {self.packed()}".encode()).hexdigest()


def resume(packed: str, state: str, now: float) -> Launch:
    """Raises Refused, unless this is the launch that the state came from."""
    try:
        launch = msgspec.json.decode(urlsafe_b64decode(packed + "=="), type=Launch)
    except ValueError:
        raise not_begun_here() from None
    if not secrets.compare_digest(launch.state.encode(), state.encode()):
        raise not_begun_here()
    if abs(now - launch.began) > SIGN_IN_SECONDS:
        raise Refused(400, "Signing in took too long", "Open the app again from the EHR.")
    return launch


def not_begun_here() -> Refused:
    advice = "It was already used, or it began in another window. Open the app again from the EHR."
    return Refused(400, "This sign-in is not valid", advice)
