"""A rating page's form, sent back as a browser without JavaScript would send it."""

from html.parser import HTMLParser


class OpenPage(HTMLParser):
    """A page that stays as it was loaded, whatever happens on the server. `fields` are those of its POST form."""

    def __init__(self, client, response):
        super().__init__()
        self.client, self.response, self.html = client, response, response.text
        self.fields, self.links, self.words = {}, [], []
        self._action = self._textarea = self._select = None
        self._posting = False
        self.feed(response.text)
        self.text = " ".join(" ".join(self.words).split())

    @classmethod
    def at(cls, client, address, **query):
        return cls(client, client.get(address, params=query or None))

    def press(self, button=None, value="", changes=()):
        data = self.fields | dict(changes) | ({button: value} if button else {})
        return OpenPage(self.client, self.client.post(self._action, data=data))

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        if tag == "a":
            self.links.append(given["href"])
        if tag == "form":
            self._posting = given.get("method") == "post" and "/forms/" in given["action"]
            self._action = given["action"] if self._posting else self._action
        if not self._posting:
            return
        if tag == "input" and (given["type"] not in ("radio", "checkbox") or "checked" in given):
            self.fields.setdefault(given["name"], []).append(given["value"])
        if tag == "option" and "selected" in given:
            self.fields[self._select] = [given["value"]]
        self._select = given["name"] if tag == "select" else self._select
        self._textarea = given["name"] if tag == "textarea" else None

    def handle_data(self, data):
        self.words.append(data)
        if self._textarea:
            self.fields[self._textarea], self._textarea = [data.removeprefix("\n")], None


def levels(*chosen, keys=("impact", "knowledge", "success", "interaction", "deliberation")):
    return {f"answer.{key}": level for key, level in zip(keys, chosen, strict=False)}
