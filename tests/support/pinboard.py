"""A dashboard of live pins, made and read through the API."""

import html
import re
from urllib.parse import parse_qsl, urlsplit


class Pinboard:
    def __init__(self, api, project):
        self.api, self.home = api, f"/projects/{project}"
        self.path = f"/dashboards/{api.post(f'{self.home}/dashboards', json={'name': 'Weekly'}).json()['id']}"

    def pin(self, page, chart, **more):
        """Pin a page's chart. `page` follows the project's address."""
        body = {"kind": "chart", "address": self.home + page, "chart": chart, **more}
        self.api.post(f"{self.path}/pins", json=body).raise_for_status()

    def pin_from(self, site, page, title):
        """Pin what the Pin link under the chart of this title asks for."""
        label = re.escape(f'aria-label="Pin {title} to a dashboard"')
        link = re.search(rf'href="([^"]+)" {label}', html.unescape(site.get(self.home + page).text))[1]
        asked = dict(parse_qsl(urlsplit(link).query))
        self.pin(asked["address"].removeprefix(self.home), asked["chart"])

    def panels(self):
        return self.api.get(f"{self.path}/contents").raise_for_status().json()["panels"]

    def shown(self, part="title"):
        """That part of each pin's chart, or None for a pin that says that its subject has gone."""
        return [None if panel["problem"] else panel["chart"][part] for panel in self.panels()]
