"""The word forms that Laravel derives names from."""

import re

_UNCOUNTABLE = """
    advice aircraft amoyese art audio baggage bison borghese bream breeches britches buffalo butter cantus carp cattle
    chassis clippers clothing coal cod coitus compensation congoese contretemps coreopsis corps cotton data debris deer
    diabetes djinn education eland elk emoji equipment evidence faroese feedback fish flounder flour foochowese food
    furniture gallows genevese genoese gilbertese gold headquarters herpes hijinks homework hottentotese impatience
    information innings jackanapes jeans jedi kin kiplingese knowledge kongoese leather love lucchese luggage mackerel
    maltese management metadata mews money moose mumps music nankingese news nexus niasese nutrition offspring oil
    patience pekingese piedmontese pincers pistoiese plankton pliers pokemon police polish portuguese proceedings
    progress rabies rain research rhinoceros rice salmon sand sarawakese scissors series shavese shears sheep siemens
    silk sms soap spam species staff sugar swine talent toothpaste traffic travel trivia trousers trout tuna us
    vermontese vinegar weather wenchowese wheat whiting wildebeest wood wool yengeese
"""
_NO_SINGULAR = "clothes fascia fuchsia galleria mafia militia pants petunia sepia shorts tights utopia"
_NO_PLURAL = "media people recommended related"

# Each rule is plural>singular, or a word whose last letters in brackets are the plural's alone. Those of whole words
# come first. In the endings, the first that fits wins; "!abc/" before one means after any letter but those.
_WHOLE_WORDS = """
    abuse(s) atlas(es) avalanche(s) axe(s) bases>basis blouse(s) cache(s) cafe(s) canvas(es) chateau(x) cookie(s)
    curricula>curriculum curve(s) domino(es) echo(es) emphases>emphasis foe(s) gas(es) geese>goose genera>genus genie(s)
    graffiti>graffito grave(s) hippopotami>hippopotamus hoax(es) human(s) iris(es) larva(e) leaves>leaf lens(es)
    loaves>loaf memoranda>memorandum monies>money motto(es) mythoi>mythos neuroses>neurosis niche(s) niveau(x)
    numina>numen oases>oasis ox(en) passersby>passerby penis(es) plateau(x) runners-up>runner-up safe(s) save(s)
    sieve(s) sons-in-law>son-in-law teeth>tooth thieves>thief tornado(es) trilby(s) turf(s) valve(s) wave(s) zombie(s)
"""
_PLURAL_ENDINGS = """
    status(es) quiz(zes) mice>mouse lice>louse matrices>matrix matrices>matrex vertices>vertix vertices>vertex
    indices>indix indices>index x(es) ch(es) ss(es) sh(es) !aeiouy/ies>y quies>quy gulf(s) !f/ves>fe lves>lf rves>rf
    ses>sis ta>tum ia>ium taxa>taxon criteria>criterion people>person men>man children>child feet>foot buffalo(es)
    hero(es) potato(es) tomato(es) volcano(es) alumni>alumnus bacilli>bacillus cacti>cactus foci>focus fungi>fungus
    nuclei>nucleus radii>radius stimuli>stimulus syllabi>syllabus termini>terminus viri>virus us(es) alias(es)
    axes>axis testes>testis s() (s)
"""
_ENDINGS = """
    status(es) status() campus() quiz(zes) matrices>matrix vertices>vertex indices>index alias(es) alias()
    alumni>alumnus bacilli>bacillus cacti>cactus foci>focus fungi>fungus nuclei>nucleus radii>radius stimuli>stimulus
    syllabi>syllabus termini>terminus virii>virius viri>virus
    analyses>analysis axes>axis crises>crisis testes>testis theses>thesis shoe(s) slave(s) o(es) ouse(s) !a/us(es)
    mice>mouse lice>louse x(es) ch(es) ss(es) sh(es) movie(s) series() !aeiouy/ies>y quies>quy lves>lf rves>rf tive(s)
    hive(s) drive(s) dive(s) olive(s) !fo/ves>fe diagnoses>diagnosis prognoses>prognosis synopses>synopsis
    taxa>taxon criteria>criterion ta>tum ia>ium people>person men>man children>child feet>foot news() (s)
"""


def _forms(rule: str) -> tuple[str, str]:
    stem, bracket, suffix = rule.partition("(")
    many, _, one = rule.partition(">")
    return (stem + suffix[:-1], stem) if bracket else (many, one)


def _rules(listed: str) -> list[tuple[str, str, str]]:
    return [(rule.rpartition("/")[0][1:], *_forms(rule.rpartition("/")[2])) for rule in listed.split()]


_UNCHANGED = frozenset((*_UNCOUNTABLE.split(), "sea bass", "sea-bass", "social media"))
_SINGULARS = dict(map(_forms, _WHOLE_WORDS.split()))
_PLURALS = {one: many for many, one in _SINGULARS.items()}
_TO_SINGULAR = _rules(_ENDINGS)
_TO_PLURAL = [(not_after, one, many) for not_after, many, one in _rules(_PLURAL_ENDINGS)]


def singular(word: str) -> str:
    """`Str::singular`"""
    lowered = word.encode().lower().decode()
    if lowered.endswith("ss") or lowered in _NO_SINGULAR.split():
        return word
    if any(taxes in lowered for taxes in ("faxes", "taxes", "waxes")):
        return re.sub("(?i)(?<=[ftw]ax)es", "", word)  # wherever it stands in the word
    return word[:2] + word[4:] if lowered.startswith("oxen") else _inflected(word, lowered, _SINGULARS, _TO_SINGULAR)


def plural(word: str) -> str:
    """`Str::plural`"""
    lowered = word.encode().lower().decode()
    if not word or (word[-1].isascii() and not word[-1].isalnum()) or lowered in _NO_PLURAL.split():
        return word
    return word if _is_compound(lowered, "ware") else _inflected(word, lowered, _PLURALS, _TO_PLURAL)


def _is_compound(word: str, ending: str) -> bool:
    return word.endswith(ending) and word.removesuffix(ending).replace("_", "a").encode().isalnum()


def _inflected(word: str, lowered: str, whole_words: dict[str, str], endings: list[tuple[str, str, str]]) -> str:
    if lowered in _UNCHANGED or _is_compound(lowered, "media"):
        return word
    for not_after, old, new in [("", lowered, whole_words[lowered])] if lowered in whole_words else endings:
        if lowered.endswith(old) and not (not_after and lowered[: -len(old)][-1:] in not_after):
            result = _respelt(word, old, new)
            return result.lower() if word.lower() == word else result.upper() if word.upper() == word else result
    return word


def _respelt(word: str, old: str, new: str) -> str:
    """The letters that both endings share keep their case."""
    shared = sum(old[: index + 1] == new[: index + 1] for index in range(min(len(old), len(new))))
    return word[: len(word) - len(old) + shared] + new[shared:]


def snake(word: str, delimiter: str = "_") -> str:
    """`Str::snake`"""
    if word.encode().isalpha() and word.islower():
        return word
    joined = "".join(part[:1].encode().upper().decode() + part[1:] for part in word.split())
    return "".join(delimiter + c if index and "A" <= c <= "Z" else c for index, c in enumerate(joined)).lower()
