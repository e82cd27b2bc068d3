"""The rubrics that every project starts with.

The five criteria, their levels and the weights by game type are those of the game-criteria paper that
docs/ratings.md credits. The guidance is ours.
"""

from agentgauge.rating.rubric import Criterion, GameType, Guidance, Rubric, Scale

_DEGREE = Scale(labels=("Low", "Medium", "High"))

_CRITERIA = (
    Criterion(
        key="impact",
        title="Impact",
        question="How much do the characters change through what they do in the game?",
        scale=Scale(labels=("Bad", "Medium", "Good")),
        guidance=Guidance(
            measure="Note a character's features, such as energy or speed, when it takes up a task and again "
            "when it is done: from 20 to 25 is a change of 5. Do so for several tasks, and watch for "
            "behaviour that you had not seen earlier. A large change is Good, hardly any is Bad.",
            matters="Real-time strategy, team simulations and role games.",
            developer="Which roles suit which characters, and which features are worth tuning.",
            player="Characters who visibly develop give the player something to plan around.",
        ),
    ),
    Criterion(
        key="knowledge",
        title="Knowledge",
        question="Do the characters know what their tasks require?",
        scale=Scale(labels=("Incomplete", "Medium", "Complete")),
        guidance=Guidance(
            measure="For each task, list what a character must know about the world and about the others. "
            "Then count how much of that list it did know when the task came up.",
            matters="Real-time strategy and role games.",
            developer="Who can be given which task or skill, and what gap a new character should fill.",
            player="Well-informed characters are worth asking, and can be relied on.",
        ),
    ),
    Criterion(
        key="success",
        title="Success",
        question="Do the characters manage what they set out to do?",
        scale=Scale(labels=("Difficult", "Sometimes", "Usual")),
        guidance=Guidance(
            measure="Pick situations with a clear aim, such as a guard holding a door. In each, compare what "
            "the character meant to do with what it did next, and see whether its own goal and the "
            "group's were reached.",
            matters="Every kind of game, and least in those that simulate a large population.",
            developer="Whether plans and skills turn intentions into the right actions.",
            player="The player sees characters get things done, or fumble them.",
        ),
    ),
    Criterion(
        key="interaction",
        title="Interaction",
        question="How much do the characters deal with each other, and with the player?",
        scale=_DEGREE,
        guidance=Guidance(
            measure="Time each exchange and name its goal: small talk, settling a conflict, or passing on "
            "information. Add up the time per character and goal, and note whether exchanges are a habit "
            "or an exception. Messages, shared boards and protocols all count.",
            matters="Real-time strategy, team simulations, population simulations and role games.",
            developer="What all the talking costs, and whether a character should rather be able to do "
            "more on its own.",
            player="How much of that attention goes to the player.",
        ),
    ),
    Criterion(
        key="deliberation",
        title="Deliberation",
        question="Do the characters' mental states shape their decisions?",
        scale=_DEGREE,
        guidance=Guidance(
            measure="Follow a character through its choices. Count how often an emotion, an affection or a "
            "belief tipped the choice, and how often it was a fixed reaction.",
            matters="Individual and team simulations, and role games.",
            developer="Whether the model of the mind earns its keep, or could be simpler.",
            player="The player can watch a character make up its mind.",
        ),
    ),
)

_GAME_TYPES = tuple(
    GameType(key=key, name=name, weights=dict(zip((c.key for c in _CRITERIA), weights, strict=True)))
    for key, name, weights in (
        ("rts", "Real-time strategy", (0.5, 0.5, 0.8, 0.7, 0.2)),
        ("global_simulation", "Global simulation (team sports)", (0.8, 0.2, 1.0, 1.0, 0.5)),
        ("local_simulation", "Local simulation (individual sports)", (0.2, 0.2, 1.0, 0.2, 0.5)),
        ("sim", "“Sim” game (a large population)", (0.2, 0.2, 0.2, 0.8, 0.2)),
        ("role", "Role game", (0.8, 0.6, 1.0, 1.0, 0.5)),
    )
)

GAME = Rubric(
    key="game",
    name="Five game criteria",
    description="How well a game's characters work as a multi-agent system, as its designers judge it.",
    criteria=_CRITERIA,
    game_types=_GAME_TYPES,
).for_game_type("role")

_AGREEMENT = Scale(labels=("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"))

PLAYER = Rubric(
    key="player",
    name="How the characters come across",
    description="Think of the characters that you have just met in the game. There are no wrong answers.",
    criteria=(
        *(
            Criterion(key=key, title=title, scale=_AGREEMENT, subscale=subscale, reverse=reverse)
            for subscale, key, title, reverse in (
                ("Body expression", "body_clear", "Posture and gestures told me how they felt", False),
                ("Body expression", "body_odd", "Their movements did not fit the moment", True),
                ("Facial expression", "face_clear", "I could read their mood from their faces", False),
                ("Facial expression", "face_odd", "Their faces were at odds with their words", True),
                ("Roles", "role_clear", "I understood what part each of them played", False),
                ("Roles", "role_broken", "They did things that were out of character", True),
            )
        ),
        Criterion(key="moment", title="Which moment with a character stuck with you, and why?"),
    ),
)

BUILT_IN = {rubric.key: rubric for rubric in (GAME, PLAYER)}
