"""Makes secrets for tokens and links. They are shown once, and only their digests are stored."""

import hashlib
import secrets


def new_secret(prefix: str = "") -> str:
    return prefix + secrets.token_hex(20)


def digest(secret: str) -> str:
    """Hash a secret. A fast hash is enough: 160 random bits cannot be guessed, as a password can."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
