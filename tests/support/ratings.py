"""Short calls of the rating services, for one project."""

from dataclasses import dataclass

from agentgauge.access.roles import Caller
from agentgauge.features.journals import journals
from agentgauge.features.ratings import forms, invitations, joining, results
from agentgauge.features.ratings.forms import Reply
from agentgauge.features.ratings.rater_context import RatingSubject
from agentgauge.features.runs import runs, variants
from agentgauge.rating.library import GAME
from agentgauge.store.database import Database

EVENTS = [
    {"time": 0, "agent": "Guard", "kind": "intention", "name": "bar the door"},
    {"time": 2, "agent": "Guard", "kind": "action", "name": "bar the door"},
    {"time": 3, "agent": "Guard", "kind": "message", "to": "Cook", "text": "Nobody gets in."},
    {"time": 9, "agent": "Cook", "kind": "message", "to": "Guard", "text": "Not even the butcher?"},
]


def replies(levels, rubric=GAME):
    return {criterion.key: Reply(level) for criterion, level in zip(rubric.scored, levels, strict=True)}


def guest(secret):
    return Caller(None, "guest", secret)


@dataclass
class Studio:
    db: Database
    caller: Caller
    project: int

    def call(self, service, **arguments):
        return service(self.db, self.caller, project_id=self.project, **arguments)

    def variant(self, name):
        return self.call(variants.put, name=name).id

    def rate(self, variant, levels, *, draft=False, rubric=GAME, **subject):
        subject = RatingSubject(self.variant(variant), rubric=rubric.key, **subject)
        return forms.save(self.db, self.caller, subject=subject, replies=replies(levels, rubric), draft=draft)

    def playtest(self, variant):
        run = self.call(runs.start, variant=variant, name=f"{variant} on Friday")
        journals.record(self.db, self.caller, run_id=run, events=EVENTS)
        return run

    def invite(self, *names, **terms):
        for name in names:
            self.variant(name)
        return self.call(invitations.create, terms=invitations.InvitationTerms(names, **terms))

    def join(self, link, name="", **proof):
        return guest(joining.join(self.db, guest(link.secret), joining.GuestDetails(name, **proof)).secret)

    def summary(self, key="game", **version):
        return self.call(results.get, key=key, **version).summary

    def e(self, key="game", **version):
        return {variant.name: variant.score.e for variant in self.summary(key, **version).variants}
