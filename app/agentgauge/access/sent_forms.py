"""Records which forms have been sent and what they were answered, for all servers on the database.

A reply may show a secret, so it is encrypted under the form's key, which only the browser has.
"""

import hmac
import secrets
import zlib
from dataclasses import dataclass
from datetime import timedelta

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from sqlalchemy import ColumnElement, and_, delete, select, update

from agentgauge.access.credentials import SESSION_LIFE, new_secret
from agentgauge.access.roles import Caller
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.users import SentFormRow

REPLY_LIFE = timedelta(hours=1)
# A form that has had no reply for this long is taken to have gone down with its server.
PATIENCE = timedelta(minutes=2)

_NONCE_BYTES = 12


@dataclass(frozen=True, slots=True)
class SentForm:
    """Identifies a sent form. `contents` stands for its fields, and only the same `user_id` gets its reply again."""

    key: str
    address: str
    contents: bytes
    user_id: int | None

    def derived(self, purpose: str) -> bytes:
        return hmac.digest(self.key.encode(errors="replace"), f"{self.address} {purpose}".encode(), "sha256")


@dataclass(frozen=True, slots=True)
class EarlierReply:
    """Says what became of a form that was sent before. `reply` is None if there is none for this sender."""

    age: timedelta
    reply: bytes | None
    is_under_way: bool


def claim(db: Database, sending: SentForm) -> bool:
    """Claim a form, and say whether it is new. The caller must then carry it out, and `answer` or `release` it.

    A form whose fields have changed since it was last sent is new.
    """
    row = SentFormRow
    with db.write(turn="sent forms") as session:
        expired = row.expires_at < now()
        session.execute(delete(row).where(expired, row.reply.is_(None)))
        session.execute(update(row).where(expired).values(reply=None, expires_at=now() + SESSION_LIFE))
        if session.scalar(select(row.digest).where(_same(sending))):
            return False
        session.execute(delete(row).where(row.digest == _digest(sending)))
        session.add(
            row(digest=_digest(sending), contents=_contents(sending), expires_at=now() + SESSION_LIFE)
        )
        return True


def look_up(db: Database, sending: SentForm) -> EarlierReply | None:
    """Return what became of this form, or None if it has not been sent."""
    with db.read() as session:
        found = session.scalar(select(SentFormRow).where(_same(sending)))
        return None if found is None else _earlier(found, sending)


def answer(db: Database, sending: SentForm, reply: bytes) -> None:
    nonce = secrets.token_bytes(_NONCE_BYTES)
    sealed = nonce + _cipher(sending).encrypt(nonce, zlib.compress(reply), None)
    with db.write() as session:
        session.execute(
            update(SentFormRow).where(_same(sending)).values(reply=sealed, expires_at=now() + REPLY_LIFE)
        )


def release(db: Database, sending: SentForm) -> None:
    """Forget a form that was not carried out, so that it may be sent again."""
    with db.write() as session:
        session.execute(delete(SentFormRow).where(_same(sending)))


def keep(db: Database, caller: Caller, form: bytes) -> str:
    """Keep a form that is yet to be sent, for as long as a reply. The secret gives it back to this caller alone."""
    sending = _unsent(caller, new_secret())
    claim(db, sending)
    answer(db, sending, form)
    return sending.key


def kept(db: Database, caller: Caller, *, secret: str) -> bytes | None:
    earlier = look_up(db, _unsent(caller, secret))
    return None if earlier is None else earlier.reply


def _unsent(caller: Caller, secret: str) -> SentForm:
    return SentForm(secret, "unsent", b"", caller.user_id)


def _earlier(row: SentFormRow, sending: SentForm) -> EarlierReply:
    age = now() - row.created_at
    if row.reply is None or row.expires_at < now():
        return EarlierReply(age, None, is_under_way=age < PATIENCE)
    try:
        packed = _cipher(sending).decrypt(row.reply[:_NONCE_BYTES], row.reply[_NONCE_BYTES:], None)
    except InvalidTag:
        return EarlierReply(age, None, is_under_way=False)
    return EarlierReply(age, zlib.decompress(packed), is_under_way=False)


def _same(sending: SentForm) -> ColumnElement[bool]:
    return and_(SentFormRow.digest == _digest(sending), SentFormRow.contents == _contents(sending))


def _digest(sending: SentForm) -> str:
    return sending.derived("form").hex()


def _contents(sending: SentForm) -> str:
    return sending.derived(f"contents {sending.contents.hex()}").hex()


def _cipher(sending: SentForm) -> AESGCM:
    return AESGCM(sending.derived(f"reply {sending.contents.hex()} {sending.user_id}"))
