"""Cue phrases by weight, written as `cues` spells a turn: lower case, with no accents or apostrophes.

`|` is the edge of a clause, and `^ |` the start of the turn.
"""

from __future__ import annotations


def _phrases(listing: str) -> tuple[str, ...]:
    return tuple(f" {phrase.strip()} " for phrase in listing.split(","))


def _words(listing: str) -> tuple[str, ...]:
    return tuple(listing.split())


# These only look like cues, and are taken out first.
HARMLESS = _phrases(
    """no problem, no worries, no rush, no thanks, no idea, never mind, dont worry, dont know, not sure,
    dont mind, dont understand, as always, why not, why dont we, why dont you, or not, if not, not yet,
    nothing wrong, not bad, whats wrong, what is wrong, went wrong, try again, not only,
    no hay problema, no pasa nada, no te preocupes, no se si, no importa, no entiendo, no gracias,
    como siempre, por que no, no | thanks, no | thank you, no | go ahead, no | thats all, no | thats fine,
    no | its fine, no | all good, nope | all good, no | gracias, no | esta bien, no | adelante, una vez,
    always the same, never seen, never heard, never used, never happened, nunca habia, nunca he,
    siempre lo mismo, siempre el mismo, dont stop, dont hesitate, do not hesitate, dont forget,
    you should have access"""
)

CORRECTION = {
    0.7: _phrases(
        """i told you, i already told, i already said, i said, i asked you, i asked for, i didnt ask,
        i did not ask, i never asked, not what i, thats wrong, that is wrong, this is wrong, youre wrong,
        you are wrong, thats not right, thats not correct, thats incorrect, that is incorrect, thats not how,
        you forgot, you missed, you broke, you ignored, you shouldnt, you should not, you should have,
        you were supposed, you werent supposed, you must not, how many times do i, how many times have i,
        undo that, revert that, put it back, change it back, te dije, te he dicho, ya te lo, te pedi,
        no te pedi, no es lo que, esta mal, eso no, asi no, no es asi, te equivocas, te equivocaste,
        te has equivocado, olvidaste, se te olvido, rompiste, deja de, cuantas veces te, no vuelvas a, deshaz,
        es incorrecto, esta errado, eu disse, cest faux, je tai dit, das ist falsch"""
    ),
    0.55: _phrases(
        """^ | no |, ^ | no no, ^ | nope, ^ | nah, ^ | wrong, ^ | not that, ^ | not like, ^ | not quite,
        ^ | no use, ^ | no i, ^ | no we, ^ | no you, ^ | no the, ^ | no this, ^ | no it, ^ | no dont,
        ^ | dont, ^ | do not, ^ | please dont, ^ | please do not, ^ | stop |, i meant, i didnt mean,
        you didnt, you did not, you havent, you removed, you deleted, why did you, why are you, why would you,
        dont use, do not use, dont do, thats not, that is not, that isnt, i dont want, i dont like,
        project uses, repo uses, we dont use, the wrong, i didnt want, hmm no, sorry | no, ^ | noo, ^ | nooo,
        no modifiques, no ejecutes, no crees, no escribas, no era, ese no, esa no, no lo pedi, equivocado,
        equivocada, aqui se usa, aqui usamos,
        no uses, no hagas, no pongas, no toques, no cambies, no agregues, no anadas, no borres, no quiero,
        no me gusta, me referia, quise decir, no usamos, proyecto usa, repo usa, por que hiciste, no has,
        ^ | no mejor, ^ | mal, ^ | nao |, nao use, ^ | non |, ^ | nein, ^ | нет"""
    ),
    0.4: _phrases(
        """| not, instead, rather than, ^ | actually, ^ | wait, ^ | but, ^ | hold on, | dont, | do not,
        no need, we dont, wrong, incorrect, revert, undo, shouldnt, should not, supposed to, we use,
        not needed, unnecessary, is still, still not, still doesnt, still fails, still failing, still broken,
        still the, still getting, didnt work, did not work, are you sure, this is not, too much, too many,
        too long, too complex, too verbose, we dont need, i dont think, en vez de, en lugar de, | mejor,
        ^ | espera, ^ | pero, en realidad, revierte, no hace falta, no deberia, no deberias, usamos,
        sigue sin, sigue fallando, todavia no, aun no, no funciono, incorrecto, demasiado, sino, em vez de,
        au lieu de, anstatt"""
    ),
    0.2: _phrases(
        """| no, not, still, again, actually, but, should, should be, doesnt, isnt, dont, didnt, only,
        missing, hmm, remove, | use, | usa, sigue, otra vez, de nuevo, pero, deberia, falta, quita, solo"""
    ),
}

RULE = {
    0.75: _phrases(
        """from now on, going forward, | always, | never, please always, please never, should always,
        should never, must always, must never, we always, we never, dont ever, do not ever, always use,
        never use, the convention, our convention, as a rule,
        a partir de ahora, de ahora en adelante, en adelante, | siempre, | nunca, | jamas, siempre usa,
        usa siempre, siempre usamos, la convencion, nuestra convencion, por regla, | sempre,
        desormais, ab jetzt"""
    ),
    0.5: _phrases(
        """i prefer, id prefer, we prefer, | prefer, | remember that, | remember to, | remember |, | recuerda,
        next time, for future, in future, keep in mind, every time you,
        whenever you, prefiero, preferimos, la proxima vez, ten en cuenta, cada vez que hagas"""
    ),
    0.3: _phrases(
        """always, never, in this repo, in this project, in this codebase, in the future, in general, avoid,
        make sure, id rather, convention, siempre, nunca, en este repo, en este proyecto, evita, asegurate"""
    ),
}

EXPLANATION = {
    0.75: _phrases(
        """the reason is, the reason we, the reason for, the reason why, the gotcha, the catch is,
        the trick is, thats because, this is because, its because, the root cause is, la razon es,
        el motivo es, el detalle es, la trampa es, el truco es, es porque, se debe a"""
    ),
    0.5: _phrases(
        "because, the problem is, turns out, thats why, porque, el problema es, ya que, resulta que"
    ),
    0.25: _phrases("otherwise, since, note that, on purpose, de lo contrario, por eso, a proposito"),
}

# Chinese and Japanese have no spaces between words, so these match anywhere.
UNSPACED_CORRECTION = _words("不对 不要 不是 错了 别用 違う 違いま ではなく しないで")
UNSPACED_RULE = _words("以后 总是 永远 记住 今後 必ず 常に")

# These complain of a habit when a word in -ing follows: "stop mocking", "you keep adding".
BEFORE_A_HABIT = frozenset(_words("stop quit keep"))
CHOOSE = frozenset(_words("use uses using usa usar usamos utiliza"))
CONTRAST = frozenset(_words("not instead rather no vez lugar"))

SEQUENCE = _phrases(
    """first, then, | next, after that, afterwards, finally, lastly,
    primero, luego, despues, por ultimo, finalmente"""
)
