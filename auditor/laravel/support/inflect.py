"""The word forms that Laravel derives names from."""

import re

_UNCOUNTABLE = """
    advice aircraft amoyese art audio baggage bison borghese bream breeches britches buffalo butter cantus carp cattle
    chassis clippers clothes clothing coal cod coitus compensation congoese contretemps coreopsis corps cotton data
    debris deer diabetes djinn education eland elk emoji equipment evidence faroese fascia feedback fish flounder flour
    foochowese food fuchsia furniture galleria gallows genevese genoese gilbertese gold headquarters herpes hijinks
    homework hottentotese impatience information innings jackanapes jeans jedi kin kiplingese knowledge kongoese leather
    love lucchese luggage mackerel mafia maltese management metadata mews militia money moose mumps music nankingese
    news nexus niasese nutrition offspring oil pants patience pekingese petunia piedmontese pincers pistoiese plankton
    pliers pokemon police polish portuguese proceedings progress rabies rain research rhinoceros rice salmon sand
    sarawakese scissors sepia series shavese shears sheep shorts siemens silk sms soap spam species staff sugar swine
    talent tights toothpaste traffic travel trivia trousers trout tuna us utopia vermontese vinegar weather wenchowese
    wheat whiting wildebeest wood wool yengeese
"""

# Each rule is plural>singular, or a word whose last letters in brackets are the plural's alone. Those of whole words
# come first. In the endings, the first that fits wins; "!abc" before one means after any letter but those.
_WHOLE_WORDS = """
    abuse(s) atlas(es) avalanche(s) axe(s) bases>basis blouse(s) cache(s) canvas(es) chateau(x) cookie(s)
    curricula>curriculum curve(s) emphases>emphasis foe(s) gas(es) geese>goose genera>genus genie(s) graffiti>graffito
    grave(s) hippopotami>hippopotamus hoax(es) iris(es) larva(e) leaves>leaf lens(es) loaves>loaf memoranda>memorandum
    monies>money mythoi>mythos neuroses>neurosis niche(s) niveau(x) numina>numen oases>oasis passersby>passerby
    penis(es) plateau(x) runners-up>runner-up save(s) sieve(s) sons-in-law>son-in-law teeth>tooth thieves>thief
    valve(s) wave(s) zombie(s)
"""
_ENDINGS = """
    status(es) status() campus() quiz(zes) matrices>matrix vertices>vertex indices>index alias(es) alias()
    alumni>alumnus bacilli>bacillus cacti>cactus foci>focus fungi>fungus nuclei>nucleus radii>radius stimuli>stimulus
    syllabi>syllabus termini>terminus virii>virius viri>virus
    *
    analyses>analysis axes>axis crises>crisis testes>testis theses>thesis shoe(s) slave(s) o(es) ouse(s) !a/us(es)
    mice>mouse lice>louse x(es) ch(es) ss(es) sh(es) movie(s) series() !aeiouy/ies>y quies>quy lves>lf rves>rf tive(s)
    hive(s) drive(s) dive(s) olive(s) !fo/ves>fe diagnoses>diagnosis prognoses>prognosis synopses>synopsis
    taxa>taxon criteria>criterion ta>tum ia>ium people>person men>man children>child feet>foot news() (s)
"""


def _forms(rule: str) -> tuple[str, str]:
    stem, bracket, suffix = rule.partition("(")
    plural, _, single = rule.partition(">")
    return (stem + suffix[:-1], stem) if bracket else (plural, single)


_UNCHANGED = frozenset((*_UNCOUNTABLE.split(), "social media"))
_IRREGULAR = dict(map(_forms, _WHOLE_WORDS.split()))
_RULES = [(rule.rpartition("/")[0][1:], *_forms(rule.rpartition("/")[2])) for rule in _ENDINGS.split()]


def singular(word: str) -> str:
    """`Str::singular`"""
    result = _singular(word, word.encode().lower().decode())
    return result.lower() if word.lower() == word else result.upper() if word.upper() == word else result


def _singular(word: str, lowered: str) -> str:
    compound = lowered.endswith("media") and word[:-5].replace("_", "a").isalnum()
    if compound or lowered in _UNCHANGED or lowered.endswith("ss"):
        return word
    if lowered in _IRREGULAR:
        return _respelt(word, lowered, _IRREGULAR[lowered])
    if lowered.startswith("oxen"):
        return word[:2] + word[4:]
    for not_after, plural, single in _RULES:
        if plural == "*" and any(taxes in lowered for taxes in ("faxes", "taxes", "waxes")):
            return re.sub("(?i)(?<=[ftw]ax)es", "", word)  # wherever it stands in the word
        if plural != "*" and lowered.endswith(plural) and not (not_after and lowered[: -len(plural)][-1:] in not_after):
            return _respelt(word, plural, single)
    return word


def _respelt(word: str, plural: str, single: str) -> str:
    """The letters that both endings share keep their case."""
    shared = next((i for i, (a, b) in enumerate(zip(plural, single, strict=False)) if a != b), len(single))
    return word[: len(word) - len(plural) + shared] + single[shared:]


def snake(word: str, delimiter: str = "_") -> str:
    """`Str::snake`"""
    if word.encode().isalpha() and word.islower():
        return word
    joined = "".join(part[:1].encode().upper().decode() + part[1:] for part in word.split())
    return "".join(delimiter + c if index and "A" <= c <= "Z" else c for index, c in enumerate(joined)).lower()
