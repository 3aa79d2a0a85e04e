"""One piece, its writer's edits, and a report on them."""

DRAFT = """\
# Bread

I rather think that sourdough is overrated. The loaf takes two days from start to finish.

It seems to me that yeast does the same job. We utilise a hot oven for both kinds.

Perhaps the crust is the only difference worth the wait. My neighbour bakes hers in a pot.

In summary, bread is a journey.
"""
EDITED = """\
# Bread

Sourdough is overrated. The loaf takes two days from start to finish.

Yeast does the same job. We use a hot oven for both kinds.

The crust is the only difference worth the wait. My neighbour bakes hers in a pot and swears by it.

"""
ANCHOR = "- Never sells, flatters or lectures."
FLAT = "- States an opinion flatly."
PLAIN = "- Prefer the short verb."
NO_ENDING = "- Never write a closing paragraph."


def pattern(name, *quotes, target="registers/personal.md", category="hedging", **more):
    instances = [{"before": before, "after": after} for before, after in quotes]
    return {"pattern": name, "target": target, "category": category, "instances": instances, **more}


def adding(rule, after):
    return {"old_text": after, "new_text": f"{after}\n{rule}"}


def report(**lists):
    return {"summary": "The writer is blunter than the draft.", **lists}


HEDGES = [
    ("I rather think that sourdough", "Sourdough"),
    ("It seems to me that yeast", "Yeast"),
    ("Perhaps the", "The"),
]
SOFTENERS = pattern(
    "Drops softeners", *HEDGES, reason="Each opinion lost its softener.", **adding(FLAT, ANCHOR)
)
VERBS = pattern(
    "Shortens verbs",
    ("utilise", "use"),
    target="rules/writing.md",
    category="register shift",
    dramatic=True,
    **adding(PLAIN, "- Put the actor in the subject and the action in the verb."),
)
ENDING = pattern(
    "Cuts the closing summary",
    ("In summary, bread is a journey.", ""),
    target="rules/review.md",
    category="cut",
    dramatic=True,
    **adding(NO_ENDING, "- A sentence that restates the one before it."),
)
ASIDE = pattern("Adds an aside", ("", "and swears by it"), category="addition")
REPORT = report(apply=[SOFTENERS, VERBS, ENDING], hold=[ASIDE])


def files_in(folder):
    return {
        path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"
    }
