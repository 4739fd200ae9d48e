"""Lists users' corrections."""

from storyline.messages.corrections import CorrectionList, CorrectionQuery
from storyline.posts.names import fold_name
from storyline.snapshot.loaded import LoadedSnapshot


def list_corrections(snapshot: LoadedSnapshot, query: CorrectionQuery) -> CorrectionList:
    """Returns one page of the corrections that match, the last on the log first."""
    wanted = fold_name(query.text)
    found = [
        each
        for each in reversed(snapshot.data.corrections)
        if each.id == query.text or any(wanted in fold_name(name) for name in each.names)
    ]
    return CorrectionList(count=len(found), corrections=found[query.offset : query.offset + query.limit])
