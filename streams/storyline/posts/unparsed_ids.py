"""Finds the ids in a record that can't be parsed, so that a deletion still reaches what is kept of it."""

import re

_MOST_IDS = 64
_NAMING_FIELD = re.compile(
    r'"(?:\w{0,30}id|id_str|uri|author|handle|acct|screen_name|username|reposted_by|follower|followed)'
    r'\\{0,3}"\s{0,9}:\s{0,9}\\{0,3}"?([^\s"\\,{}\[\]]{1,200})',
    re.IGNORECASE,
)
_ADDRESS_PART = re.compile(r'"(did|collection|rkey)": ?"([^"\s]{1,200})"')
_BETWEEN_CELLS = re.compile(r"""[,;|\t"']""")


def find_ids(text: str) -> list[str]:
    """Returns whatever may be the id of a post or the name of an account, in JSON or in a table's row."""
    if text.lstrip().startswith(("{", "[", '"{')):
        words, parts = _NAMING_FIELD.findall(text), dict(_ADDRESS_PART.findall(text)[::-1])
        if len(parts) == 3:  # a Bluesky event gives its address in pieces
            words.insert(0, "at://{did}/{collection}/{rkey}".format_map(parts))
    else:
        words = [
            cell
            for cell in map(str.strip, _BETWEEN_CELLS.split(text))
            if " " not in cell and len(cell) <= 200
        ]
    return list(dict.fromkeys(filter(None, words)))[:_MOST_IDS]
