"""Filling in and sending a page's form, as a browser without JavaScript does."""

from html.parser import HTMLParser


class Page(HTMLParser):
    """A page as a browser reads it.

    `text` is what the page says. `forms` have their `action`, `fields` and `buttons` by label.
    """

    def __init__(self, client, response):
        super().__init__()
        self.client, self.status, self.url = client, response.status_code, response.url
        self.forms, self.invalid, self.pieces, self.marks = [], [], [], {}
        self.feed(response.text)
        self.text = " ".join("".join(self.pieces).split())

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.marks[tag] = attrs, len(self.pieces)
        if "aria-invalid" in attrs:
            self.invalid.append(attrs["name"])
        if tag == "form":
            self.forms.append({**attrs, "fields": {}, "buttons": {}})
        elif tag == "input" and "name" in attrs and attrs.get("type") != "file" and "disabled" not in attrs:
            if attrs.get("type") not in ("checkbox", "radio") or "checked" in attrs:
                value = attrs.get("value", "on" if attrs.get("type") == "checkbox" else "")
                one_line = value if "type" in attrs and attrs["type"] != "text" else value.replace("\n", "")
                self.forms[-1]["fields"].setdefault(attrs["name"], []).append(one_line)
        elif tag == "option" and "select" in self.marks:
            name, fields = self.marks["select"][0]["name"], self.forms[-1]["fields"]
            if "selected" in attrs or name not in fields:
                fields[name] = [attrs["value"]]

    def handle_endtag(self, tag):
        attrs, start = self.marks.pop(tag, ({}, 0))
        if tag == "textarea":
            self.forms[-1]["fields"][attrs["name"]] = ["".join(self.pieces[start:]).removeprefix("\n")]
        elif tag == "button" and "form" in self.marks:
            label = attrs.get("aria-label") or " ".join("".join(self.pieces[start:]).split())
            self.forms[-1]["buttons"].setdefault(label, attrs)

    def handle_data(self, data):
        if "script" not in self.marks:
            self.pieces.append(data)

    def form_with(self, button):
        found = [form for form in self.forms if button in form["buttons"]]
        assert found, f"No button {button!r} among {[list(form['buttons']) for form in self.forms]}"
        return found[0]

    def value(self, name):
        return next(form["fields"][name][0] for form in self.forms if name in form["fields"])

    def press(self, button, typed=(), **more):
        """Press a button, and return the page that comes back.

        A field that is given None is not sent, like a box that is unticked.
        """
        form = self.form_with(button)
        pressed = form["buttons"][button]
        fields = form["fields"] | dict(typed, **more)
        if "name" in pressed:
            fields[pressed["name"]] = pressed["value"]
        fields = {name: value for name, value in fields.items() if value is not None}
        if form.get("method") == "post":
            return Page(self.client, self.client.post(form["action"], data=fields))
        return Page(self.client, self.client.get(form["action"], params=fields))


def visit(client, path):
    return Page(client, client.get(path))
