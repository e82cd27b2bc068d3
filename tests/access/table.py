"""The tables in rules/, which give every route its rule and a request that it accepts.

A line is a rule of ANSWERS or LINKS, a method, an address and perhaps, in YAML, httpx's `json`, `data`,
`files` or `content`. `{tree_id}` in a path and `$tree_id` anywhere stand for that key of a stocked project.
`{import_id=draft_id}` takes another key, or a literal value. A route may have several lines.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from string import Template
from urllib.parse import parse_qsl, quote

import yaml

OK = None
# What a stranger, and a link's secret that is offered in place of a token or a session, get.
NOBODIES = ("stranger", "rating link", "dashboard link", "join link")
# The tokens are the owner's. The outsider owns another project, to which the other token is limited.
SOMEBODIES = (
    "outsider", "other token", "viewer", "reading token", "rater", "editor", "own token", "owner", "admin"
)  # fmt: skip
ANSWERS = {
    "anyone":           (OK,  OK,  OK,  OK,  OK,  OK,  OK,  OK,  OK),
    "signed-in":        (OK,  OK,  OK,  OK,  OK,  OK,  OK,  OK,  OK),
    "account":          (OK,  403, OK,  403, OK,  OK,  403, OK,  OK),
    "writer":           (OK,  OK,  OK,  403, OK,  OK,  OK,  OK,  OK),
    "admin":            (403, 403, 403, 403, 403, 403, 403, 403, OK),
    "viewer":           (404, 404, OK,  OK,  OK,  OK,  OK,  OK,  OK),
    "rater":            (404, 404, 403, 403, OK,  OK,  OK,  OK,  OK),
    "editor":           (404, 404, 403, 403, 403, OK,  OK,  OK,  OK),
    "owner":            (404, 404, 403, 403, 403, 403, 403, OK,  OK),
    # A rater sees no ratings of others before giving their own.
    "unblinded":        (404, 404, OK,  OK,  403, OK,  OK,  OK,  OK),
    # A token for one project sees only the library's own trees.
    "borrower":         (OK,  404, OK,  OK,  OK,  OK,  404, OK,  OK),
    "borrower-within":  (404, 404, OK,  OK,  OK,  OK,  404, OK,  OK),
    # What takes both an account without limits and a place in the project.
    "member":           (404, 403, OK,  403, OK,  OK,  403, OK,  OK),
    "member-within":    (404, 404, OK,  403, OK,  OK,  403, OK,  OK),
    "sharer":           (404, 404, 403, 403, 403, OK,  403, OK,  OK),
    # The rater wrote the comment. The owner holds the token, and put the tree in the library.
    "author":           (404, 404, 403, 403, OK,  403, 403, 403, 403),
    "holder":           (404, 403, 404, 403, 404, 404, 403, OK,  404),
    "librarian":        (403, 403, 403, 403, 403, 403, 403, OK,  OK),
    "librarian-within": (404, 404, 403, 403, 403, 403, 403, OK,  OK),
}  # fmt: skip
# The secrets that open a link's routes, and the answer to every other.
LINKS = {
    "rating-link": (("rating_secret", "shared_secret", "choice_secret"), 404),
    "dashboard-link": (("dashboard_secret",), 404),
    "join-link": (("join_secret",), 404),
    "sign-in-link": (("sign_in_secret",), 401),
}

_PARAMETER = re.compile(r"\{(\w+)(?:=([^}]+))?\}")


@dataclass(frozen=True)
class Line:
    """One route's rule, and a request that the route accepts.

    `status` is given where the route's own answer is not a success.
    """

    rule: str
    method: str
    address: str
    body: dict
    status: int | None

    def __str__(self):
        return f"{self.method} {self.address}"

    @property
    def route(self):
        return self.method, _PARAMETER.sub(r"{\1}", self.address.partition("?")[0])

    @property
    def answers(self):
        nobodies = dict.fromkeys(NOBODIES, OK if self.rule == "anyone" else 401)
        return nobodies | dict(zip(SOMEBODIES, ANSWERS[self.rule], strict=True))

    @property
    def path_keys(self):
        return [given or name for name, given in _PARAMETER.findall(self.address)]

    @property
    def ids(self):
        """The keys of the ids that the request names, those of its path first."""
        keys = [*self.path_keys, *re.findall(r"\$(\w+)", f"{self.address} {self.body}")]
        return [key for key in dict.fromkeys(keys) if key.endswith("_id")]

    def path_values(self, stock):
        found = _PARAMETER.findall(self.address)
        return {
            name: stock.get(given, _filled(given, stock)) if given else stock[name] for name, given in found
        }

    def request(self, stock):
        """The arguments of httpx's `request`."""
        values = {name: quote(str(value)) for name, value in self.path_values(stock).items()}
        query = _filled(parse_qsl(self.address.partition("?")[2]), stock)
        path = self.route[1].format(**values)
        return {"method": self.method, "url": path, "params": query, **_filled(self.body, stock)}


def _filled(value, stock):
    match value:
        case dict():
            return {_filled(key, stock): _filled(item, stock) for key, item in value.items()}
        case list() | tuple():
            return tuple(_filled(item, stock) for item in value)
        case str() if re.fullmatch(r"\$\w+", value):
            return stock[value[1:]]
        case str():
            return Template(value).substitute(stock)
    return value


def _line(text):
    rule, method, address, *rest = text.split(maxsplit=3)
    body = yaml.safe_load(f"{{{''.join(rest)}}}")
    return Line(rule, method, address, body, body.pop("status", None))


LINES = [
    _line(text)
    for file in sorted(Path(__file__).with_name("rules").glob("*.txt"))
    for text in file.read_text(encoding="utf-8").splitlines()
    if text and not text.startswith("#")
]
