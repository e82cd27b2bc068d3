"""A form that was not carried out, as a page holds it so that it can be read and sent again."""

import base64
from dataclasses import dataclass, replace

import msgspec
from starlette.datastructures import FormData
from starlette.requests import Request

from agentgauge.access.credentials import new_secret
from agentgauge.errors import BadInput
from agentgauge.web import stamps
from agentgauge.web.forms import address_of, is_own_path

# Anybody may send one, with no account, and it comes back in the page.
MOST_BYTES = 500_000
MOST_FIELDS = 5000


@dataclass(frozen=True, slots=True)
class UnsentForm:
    """A form that can be sent again.

    `fields` include the form's key, so it is carried out once however many pages offer it.
    """

    action: str
    fields: list[tuple[str, str]]

    @classmethod
    def of(cls, request: Request, data: FormData) -> "UnsentForm | None":
        """Keep a form for sending again.

        None for a form with a password or a file, and for one without a key, which might hold either.
        """
        sent = data.multi_items()
        has_file = any(not isinstance(value, str) and value.filename for _, value in sent)
        if (
            stamps.KEY not in data
            or stamps.PRIVATE in data
            or has_file
            or not is_own_path(address_of(request))
        ):
            return None
        return cls(address_of(request), [(name, value) for name, value in sent if isinstance(value, str)])

    @classmethod
    def unpacked(cls, packed: str) -> "UnsentForm":
        try:
            unsent = msgspec.json.decode(base64.urlsafe_b64decode(packed), type=cls)
            if is_own_path(unsent.action) and len(unsent.fields) <= MOST_FIELDS:
                return unsent
        except (ValueError, msgspec.DecodeError):
            pass
        raise BadInput("The form that was kept for you came back damaged. Go back, and send it again.")

    @property
    def packed(self) -> str:
        return base64.urlsafe_b64encode(msgspec.json.encode(self)).decode()

    @property
    def is_bare(self) -> bool:
        """Whether it is only a button, with nothing typed or chosen."""
        return all(name in stamps.NAMES for name, _ in self.fields)

    @property
    def written(self) -> list[str]:
        names = set(dict(self.fields).get(stamps.WRITTEN, "").split())
        return [value for name, value in self.fields if name in names and value.strip()]

    def anew(self) -> "UnsentForm":
        """The same form under a new key, for whoever means to repeat it."""
        others = [field for field in self.fields if field[0] != stamps.KEY]
        return replace(self, fields=[(stamps.KEY, new_secret()), *others])
