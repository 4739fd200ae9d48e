"""Whether two folded names may be ways of writing one name. Looser than merging, so a user is always told."""

import re
from collections import defaultdict

from storyline.entities import lexicons
from storyline.entities.types import Entity, whole_id
from storyline.posts.names import fold_name

# Given names with the familiar forms that `lexicons.FORMAL_NAMES` lacks, and that are not just their start.
_FAMILIAR = """
    abigail:abby albert:bert,bertie alexander:sandy,sasha alexandra:sandra,sandy,sasha alfred:alf,alfie,fred
    andrew:drew angela:angie anne:ann,annie,nancy anthony:ant antonio:toni,tono,tony barbara:babs
    benjamin:benny,benji bernadette:bernie catherine:cate,kate,katie,kathy,katherine,kathryn charles:chas
    christina:tina christopher:kit cynthia:cindy david:davy deborah:deb,debra donald:donnie
    dorothy:dot,dottie edmund:ed,eddie,ted edward:ned,teddy edwin:ed,eddie eleanor:ellie,nell,nora
    eugene:gene elizabeth:bess,beth,betsy,betty,libby,lisa,lizzie frances:fran,frankie francis:frank
    franklin:frank frederick:freddie geoffrey:jeff gerald:gerry gerard:gerry,jerry harold:hal,harry
    henry:hal,hank,harry jacob:jake jacqueline:jackie james:jamie jennifer:jenny jerome:jerry jerrold:jerry
    jessica:jessie john:jack,johnny,jon joseph:joey judith:judy katherine:kate,katie,kathryn,kitty
    kathleen:kate,kathy,katie kenneth:kenny laurence:larry,laurie leonard:len,lenny louis:lou
    margaret:meg,marge,peggy martin:marty mary:molly,polly michael:mick,mickey,mikey nathaniel:nate
    nathan:nate nicola:nicky nicholas:nicky oliver:ollie patricia:pat,patty,trish patrick:paddy
    philip:phillip rebecca:becca,becky richard:richie,ricky robert:bert,robbie ronald:ronnie samuel:sammy
    sarah:sally,sara stephen:steven steven:steve susan:susie,suzy terence:terry theodore:ted,teddy
    theresa:terri,tess,teresa thomas:thom,tommy victoria:vicky,tori virginia:ginny walter:wally
    william:liam,willie zachary:zack alberto:beto alejandro:alex concepcion:concha dolores:lola
    eduardo:lalo,edu enrique:quique,kike francisco:pancho,curro,chico,fran guadalupe:lupe guillermo:memo
    ignacio:nacho jesus:chucho,chuy jose:ze manuel:manolo,manu roberto:beto rosario:charo
"""
_SHORTEST_START = 3  # letters of a given name that stand for it, and letters left off: Chris, but not Paul(a)
_SHORTEST_SLIP = 5  # letters: Iran is no slip for Iraq
_TWO_SLIPS = 13
_AFFIX = "|".join(sorted(lexicons.HANDLE_AFFIXES, key=lambda word: (-len(word), word)))
_AFFIXED = re.compile(rf"(?:{_AFFIX})?(.{{4,}}?)(?:{_AFFIX})?")


def _formal_names() -> dict[str, set[str]]:
    """Returns the formal names that each given name may stand for, itself included."""
    pairs = list(lexicons.FORMAL_NAMES.items())
    for formal, _, forms in (entry.partition(":") for entry in _FAMILIAR.split()):
        pairs += [(form, formal) for form in forms.split(",")]
    table: dict[str, set[str]] = defaultdict(set)
    for familiar, formal in pairs:
        table[familiar] |= {familiar, formal}
        table[formal].add(formal)
    return dict(table)


_FORMAL = _formal_names()


def surname(name: str) -> str:
    """Returns the last word of a name that is not a Jr or the like."""
    return _parts(name)[0][-1]


def is_same_person_name(first: str, second: str) -> bool:
    """Tells whether two full names differ only as Bill Lee, William J Lee and W Lee do."""
    (ours, our_generation), (theirs, their_generation) = _parts(first), _parts(second)
    if min(len(ours), len(theirs)) < 2 or ours[-1] != theirs[-1] or our_generation != their_generation:
        return False
    middles = zip(ours[1:-1], theirs[1:-1], strict=False)
    return _is_same_given_name(ours[0], theirs[0]) and all(_is_same_given_name(*pair) for pair in middles)


def allowed_slips(name: str) -> int:
    """Returns how many wrong, missing, extra or swapped letters a name of this length can bear."""
    return 0 if name.startswith("@") else (len(name) >= _SHORTEST_SLIP) + (len(name) >= _TWO_SLIPS)


def differ_by_design(first: str, second: str) -> bool:
    """Tells whether two close spellings differ in a number, an initial or a known name, as Jim and Tim do."""
    ours, theirs = set(first.split()) - set(second.split()), set(second.split()) - set(first.split())
    if [char for char in first if char.isdigit()] != [char for char in second if char.isdigit()]:
        return True
    return all(any(map(_is_known_word, words)) for words in (ours, theirs))


def _is_known_word(word: str) -> bool:
    return len(word) == 1 or word in _FORMAL or word in lexicons.COMMON_NAMES or word in lexicons.GENERATIONS


def _parts(name: str) -> tuple[list[str], str]:
    words = name.split() or [""]
    return (words[:-1], words[-1]) if words[1:] and words[-1] in lexicons.GENERATIONS else (words, "")


def _is_same_given_name(first: str, second: str) -> bool:
    shorter, longer = sorted((first, second), key=len)
    clipped = len(shorter) == 1 or min(len(shorter), len(longer) - len(shorter)) >= _SHORTEST_START
    if clipped and longer.startswith(shorter):
        return True
    return not _FORMAL.get(first, {first}).isdisjoint(_FORMAL.get(second, {second}))


def blocking_keys(entity: Entity) -> set[str]:
    """Returns some words, of which any two entities that `may_be_same` accepts share at least one."""
    name, handles = _plain_name(entity), _bare_handles(entity)
    if not name:
        return handles
    first = "" if entity.kind == "person" and " " in name else name.partition(" ")[0]
    return {surname(name), first, name.replace(" ", ""), *handles} - {""}


def may_be_same(first: Entity, second: Entity) -> bool:
    """Tells whether the names and handles of two entities leave it open that they are one."""
    if whole_id(first.id) == whole_id(second.id) or set(first.distinctions) & set(second.distinctions):
        return False
    ours, theirs = _plain_name(first), _plain_name(second)
    if "organisation" not in (first.kind, second.kind) and is_same_person_name(ours, theirs):
        return True
    return _is_short_for(first, ours, second, theirs) or _is_short_for(second, theirs, first, ours)


def _is_short_for(short: Entity, short_name: str, full: Entity, full_name: str) -> bool:
    """Tells whether one's name or handle spells the other's name, a person's surname or a body's start."""
    spelt = {short_name.replace(" ", ""), *_bare_handles(short)} - {""}
    if not spelt.isdisjoint({full_name.replace(" ", ""), *_bare_handles(full)}):
        return True
    if full.kind != "organisation" and " " not in short_name:
        is_surname = surname(full_name) in (_bare_handles(short) if short.kind == "account" else spelt)
        if is_surname or full.kind != "name":
            return is_surname
    if not {short.kind, full.kind} <= {"organisation", "name"}:
        return False
    return full_name.startswith(f"{short_name} ") or (
        " " in short_name and full_name.endswith(f" {short_name}")
    )


def _plain_name(entity: Entity) -> str:
    name = entity.bare_name.removesuffix(f" (@{entity.handle})")
    return "" if name.startswith("@") else fold_name(name)


def _bare_handles(entity: Entity) -> set[str]:
    """Returns the letters of an entity's handle, with and without a title, `real` or the like."""
    letters = (entity.handle or "").partition("@")[0].partition(".")[0].replace("_", "")
    bare = _AFFIXED.fullmatch(letters)
    return {letters, bare[1]} if bare else {letters} - {""}
