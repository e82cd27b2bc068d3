"""A team that imports tables and starts trees from them."""

import numpy as np

from tests.support.forms import visit

RUNS = 8


class Team:
    """A team that works on one project."""

    def __init__(self, api, site, project):
        self.api, self.site, self.here = api, site, f"/projects/{project}"
        self.random, self.files = np.random.default_rng(4), 0

    def add(self, **variants):
        """Import a table. A variant's metric is a list of values, or a level that its runs scatter around."""
        lines = []
        for variant, metrics in variants.items():
            columns = [
                level if isinstance(level, list) else level * self.random.normal(1, 0.002, RUNS)
                for level in metrics.values()
            ]
            lines += [
                ",".join(map(str, (variant, seed, *row)))
                for seed, row in enumerate(zip(*columns, strict=True))
            ]
        self.files += 1
        text = "\n".join([",".join(["variant", "seed", *metrics]), *lines])
        added = self.api.post(f"{self.here}/imports", files={"file": (f"results{self.files}.csv", text)})
        assert added.json()["state"] == "done"
        return added.json()["id"]

    def start(self, **body):
        """The API's first tree, which must also be the page's."""
        made = self.api.post(f"{self.here}/trees/starter", json=body or None).json()
        if not body:
            visit(self.site, f"{self.here}/trees/new").press("See the verdict")
            assert self.tree()["id"] != made["id"] and self.tree()["tree"] == made["tree"]
        return self.tree()

    def tree(self):
        newest = self.api.get(f"{self.here}/trees").json()["items"][0]
        return self.api.get(f"/trees/{newest['id']}").json()

    def leaves(self):
        return {leaf["name"]: leaf for leaf in self.tree()["tree"]["root"]["children"]}

    def verdict(self):
        return self.api.get(f"{self.here}/verdict").json()["verdict"]

    def passes(self, baseline, candidate):
        reply = self.api.post(f"{self.here}/gate", json={"baseline": baseline, "candidate": candidate})
        return reply.json()["passed"]
