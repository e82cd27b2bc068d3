from agentgauge.features.ratings import invitations, links
from agentgauge.features.ratings.letters import alias
from tests.support.ratings import guest


def letters(studio, *names):
    invitation = studio.invite(*names, hide_names=True).invitation
    return dict(zip(invitation.aliases, invitation.variants, strict=True))


def test_the_same_variants_have_the_same_letters_on_every_link(studio, db, caller):
    first = studio.invite(*"pqrstu", hide_names=True).invitation
    given = dict(zip(first.aliases, first.variants, strict=True))
    renewed = invitations.renew(db, caller, invitation_id=first.id)
    assert [form.variant for form in links.welcome(db, guest(renewed.secret)).forms] == list(given)
    invitations.set_revoked(db, caller, invitation_id=first.id, revoked=True)
    assert letters(studio, *"utsrqp") == given
    some = letters(studio, *"qu")
    assert some.items() < given.items()
    letters(studio, *"quv")
    assert letters(studio, *"qu") == some


def test_a_letter_never_means_a_second_variant_and_does_not_tell_the_newer_one(studio):
    nights = [letters(studio, f"n{night}", f"n{night + 1}") for night in range(30)]
    assert len({letter for night in nights for letter in night}) == 60
    # All thirty fall the same way once in 500 million runs.
    assert {next(iter(given.values())) == f"n{night}" for night, given in enumerate(nights)} == {True, False}


def test_letters_go_on_after_z():
    assert [alias(n).removeprefix("Version ") for n in (1, 26, 27, 52, 703)] == ["A", "Z", "AA", "AZ", "AAA"]


def test_no_letter_is_one_that_a_variant_is_called_by(studio):
    studio.variant("guardD")
    assert list(letters(studio, "A", "Build b", "Arena")) == ["Version C", "Version E", "Version F"]
