import pytest

from agentgauge.errors import BadInput, Conflict
from agentgauge.features.archives import exporting, importing
from agentgauge.features.people import accounts, joining, members
from agentgauge.features.ratings import forms, links, mergers, raters
from agentgauge.features.ratings.rater_context import RatingSubject
from agentgauge.store.paging import Window
from tests.support.people import PASSWORD, add_account, add_member
from tests.support.ratings import Studio, guest, replies


def listed(studio, **which):
    return {rater.name: rater for rater in studio.call(raters.list_raters, window=Window(), **which).items}


def merge(studio, name, into):
    found = listed(studio)
    mergers.merge(studio.db, studio.caller, rater_id=found[name].id, into_id=found[into].id)
    return found[name].id


def moved(studio, settings, tmp_path):
    path = tmp_path / "moved.agentgauge"
    exporting.export(studio.db, studio.caller, settings, project_id=studio.project, path=path)
    with path.open("rb") as content:
        new = importing.import_archive(
            studio.db, studio.caller, settings, content=content, file_name=path.name
        )
    return Studio(studio.db, studio.caller, new.id)


def test_merged_raters_count_once_under_either_name_until_they_are_separated(studio, db, caller):
    link = studio.invite("A")
    for name, level in (("Ana", 1), ("Ana B", 3)):
        own = studio.join(link, name)
        forms.save(db, own, subject=RatingSubject(1), replies=replies([level] * 5))
    merged = merge(studio, "Ana B", "Ana")
    assert (studio.e(), list(listed(studio))) == ({"A": 11.7}, ["Ana"])
    later = studio.join(studio.invite("A"), "Ana B", own_links=[own.link])
    assert links.welcome(db, later).rater == "Ana"
    studio.rate("B", [2] * 5, rater="Ana B")
    assert listed(studio)["Ana"].variants == 2

    mergers.separate(db, caller, rater_id=merged)
    assert studio.e()["A"] == pytest.approx(7.8)
    assert [links.welcome(db, held).rater for held in (own, later)] == ["Ana B", "Ana B"]
    with pytest.raises(Conflict, match="not merged"):
        mergers.separate(db, caller, rater_id=merged)
    with pytest.raises(BadInput, match="two different"):
        merge(studio, "Ana", "Ana")


def test_a_merged_person_is_moved_deleted_restored_and_erased_as_one(studio, db, caller, settings, tmp_path):
    for name, level in (("Ana", 1), ("Ann", 2), ("Anna", 3)):
        studio.rate("A", [level] * 5, rater=name)
    merge(studio, "Ana", "Ann")
    merge(studio, "Ann", "Anna")
    studio = moved(studio, settings, tmp_path)
    (person,) = listed(studio).values()
    assert [each.name for each in person.merged] == ["Ana", "Ann"]
    raters.delete(db, caller, rater_id=person.id)
    assert (listed(studio), list(listed(studio, deleted=True))) == ({}, ["Anna"])
    raters.restore(db, caller, rater_id=person.id)
    mergers.separate(db, caller, rater_id=person.merged[0].id)
    assert studio.e() == {"A": pytest.approx(7.8)}
    raters.delete(db, caller, rater_id=person.id, for_good=True)
    assert (studio.e(), list(listed(studio))) == ({"A": 3.9}, ["Ana"])


def test_a_member_and_a_judge_of_one_name_are_pointed_out_and_can_be_merged(studio, db, caller):
    member = Studio(db, add_member(db, caller, studio.project, "rater"), studio.project)
    subject = RatingSubject(studio.variant("A"))
    forms.save(db, member.caller, subject=subject, replies=replies([1] * 5))
    studio.rate("A", [3] * 5, rater="Rater")
    assert "2 raters are called" in studio.call(raters.doubts)[0]
    merge(studio, "rater", "Rater")
    assert studio.call(raters.doubts) == []
    forms.save(db, member.caller, subject=subject, replies=replies([2] * 5))
    assert studio.e() == {"A": 7.8}


@pytest.mark.parametrize("way", ["by name", "by link"])
def test_a_member_who_rejoins_an_imported_project_counts_once(studio, db, caller, settings, tmp_path, way):
    member = add_member(db, caller, studio.project, "editor")
    Studio(db, member, studio.project).rate("A", [1] * 5)
    studio.rate("A", [1] * 5)
    # On the new server, their account is another one.
    accounts.rename(db, member, name="gone")
    members.remove(db, caller, project_id=studio.project, member_id=member.user_id)
    studio = moved(studio, settings, tmp_path)
    again = add_account(db, "Editor")
    if way == "by name":
        studio.call(members.put, name="Editor", role="editor")
    else:
        link = guest(studio.call(joining.invite, role="editor").secret)
        joining.join_as_known(db, link, name="Editor", password=PASSWORD, address="")
    for person in (again, caller):
        Studio(db, person, studio.project).rate("A", [3] * 5)
    assert (studio.e(), len(listed(studio))) == ({"A": 11.7}, 2)


def test_renaming_an_account_takes_over_no_rater_of_an_import(studio, db, caller, settings, tmp_path):
    member = add_member(db, caller, studio.project, "editor")
    Studio(db, member, studio.project).rate("A", [1] * 5)
    members.remove(db, caller, project_id=studio.project, member_id=member.user_id)
    studio = moved(studio, settings, tmp_path)
    accounts.rename(db, member, name="gone")
    other = add_member(db, caller, studio.project, "rater")
    accounts.rename(db, other, name="editor")
    forms.save(db, other, subject=RatingSubject(studio.variant("A")), replies=replies([3] * 5))
    assert studio.e() == {"A": pytest.approx(7.8)}
